#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# match-log itself: it must object when the hardware lies, or the log and the trace differ.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# objects REGEX COMMAND...
objects() {
	! "${@:2}" && grep -E "$1" faults
}

levels() {
	traces 20 --tasks accesses : -e loads "$@" -- accesses levels 20000
}

# with_log SED-SCRIPT: edits the third user-mode load that was sampled from the array l2.
with_log() {
	sed -E "$line$1" whole.log >"$LOG"
	matches 20 --tasks accesses addrtrace.data
}

sample_densely "$FLOOR" 100
emuctl mode wrong-address
check "a wrong address" objects 'wrong vaddr' levels
emuctl mode hide-misses
check "a wrong level or latency" objects 'wrong (level|latency|tlb)' levels
emuctl mode none
check "an honest trace passes" levels

cp "$LOG" whole.log
line=$(grep -nP '\tload\t0x11000' whole.log | sed -n '3s/:.*//p')
column() {
	printf %s "s/^(([^\t]*\t){$(($1 - 1))})[^\t]*/\1$2/"
}
check "a sample that the trace lacks" objects 'wrong (vaddr|ip)' with_log p
check "a sample that the hardware never took" objects 'wrong (vaddr|ip)' with_log d
check "a wrong thread" objects 'wrong task' with_log "$(column 3 1)"
check "a wrong physical address" objects 'wrong.*paddr' with_log "$(column 9 0x1000)"
check "a wrong lock" objects 'wrong locked' with_log "$(column 17 1)"
# A stall can make IBS date a sample late, and PEBS early, but never the reverse.
is_ibs && tsc=$((1 << 60)) || tsc=1
check "a wrong time" objects 'wrong time' with_log "$(column 22 "$tsc")"
check "a stranger's sample" objects 'not a target' with_log "$(column 24 other)"
check "a sample that is not in the books" objects 'the books say .* taken' \
	with_log "{p; $(column 8 0xffff888000000000)}"
