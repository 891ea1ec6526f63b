# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the guest tests that hold a trace against the emulator's log. They go by what
# "addrtrace list" says of the machine, never by the processor's name.
# shellcheck source=tests/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/guest.sh"

# Programs start much faster from the guest's memory than from the checkout.
PROGRAMS=/tmp/accuracy
if mkdir $PROGRAMS 2>/dev/null; then
	type -P addrtrace emuctl match-log accesses known-array | xargs -d '\n' cp -t $PROGRAMS
	ln $PROGRAMS/accesses $PROGRAMS/bystander
fi
PATH=$PROGRAMS:/usr/bin:/usr/sbin:/bin:/sbin

SINCE=$(match-log --now)
declare -A tally

trap 'emuctl mode none; rm -rf "$SCRATCH" "$LOG"' EXIT
# It would move pages, at a time of its own, between an access and its lookup.
KHUGEPAGED=/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
[ ! -e $KHUGEPAGED ] || echo 4000000000 >$KHUGEPAGED

# The events that every type of core has.
EVENTS=$(addrtrace list --json | jq -r '[.cores[].events[]] |
	group_by(.name) | map(select(all(.available))[0].name) | join(" ")')

has_event() {
	[[ " $EVENTS " == *" $1 "* ]]
}

# Between them, these events sample every access. The first has the loads.
# shellcheck disable=SC2034 # The tests use it.
if has_event mem; then ACCESSES=(mem); else ACCESSES=(loads stores); fi

# A sample every few thousand instructions.
sample_densely "$FLOOR" 996
RECORD_OPTIONS=(--quiet --phys)

# logged COMMAND...: runs it with a fresh log and fresh counters.
logged() {
	local status=0

	emuctl log start && emuctl reset || return
	"$@" || status=$?
	emuctl log stop && return $status
}

# matches LEAST MATCH-LOG-ARGUMENT...: the trace is true to the log, and has LEAST samples or
# more. Leaves what match-log counted in tally.
matches() {
	local counts name number status=0

	tally=()
	: >samples.csv
	counts=$(match-log --since "$SINCE" "$LOG" "${@:2}" 2>faults) || status=$?
	while read -r name number; do
		[ -z "$name" ] || tally[$name]=$number
	done <<<"$counts"
	printf '%s\n' "${counts//$'\n'/, }" "$(<faults)"
	[[ $(<faults) =~ log:\ line\ ([0-9]+) ]] && sed -n "1p; ${BASH_REMATCH[1]}{p;q}" "$LOG"
	((status == 0 && ${tally[matched]:-0} >= $1))
}

# traces LEAST [MATCH-LOG-OPTION...] : RECORD-OPTION... -- COMMAND...
traces() {
	local matching=()

	while [ "$1" != : ]; do
		matching+=("$1")
		shift
	done
	logged record "${@:2}" >output && matches "${matching[@]}" addrtrace.data
}

# each_sample AWK-PROGRAM: runs it on the samples of the last trace. For each, "array"
# names the array of tests/workloads/accesses.c that it is in, if any.
each_sample() {
	[ -s samples.csv ] || addrtrace export --format csv >samples.csv
	awk -F, 'BEGIN { split("l1 l2 l3 dram source copy loop parent child shared", arrays, " ") }
		NR == 1 { next }
		{
			time = $1; cpu = $2; pid = $3; tid = $4; vaddr = $6; op = $8; level = $9
			array = length(vaddr) == 13 && vaddr ~ /^0x1/ ? arrays[substr(vaddr, 4, 1) + 1] : ""
		}
		'"$1" samples.csv
}

# count AWK-CONDITION
count() {
	each_sample "$1"' { n++ } END { print n + 0 }'
}

# percent AWK-CONDITION AMONG-CONDITION
percent() {
	each_sample "$2 { all++; n += ($1) }"'
		END { print (all >= 20 ? int(100 * n / all) : "too few: " all + 0) }'
}

# distinct AWK-EXPRESSION [AMONG-CONDITION]
distinct() {
	each_sample "${2-} { n += !seen[$1]++ }"' END { print n + 0 }'
}
