#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report --by sharing on programs whose sharing is known.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

# The lines that the workload's own loop stores to.
readonly LINES='[.rows[] | select(any(.accesses[]; .function == "store"))]'

# record_kind KIND STORES [RECORD-OPTION...]
record_kind() {
	check "record $1" addrtrace record -o "$1" "${@:3}" -- sharers "$1" "$2"
}

record_densely() {
	record_kind "$1" 400000 -c 2048 --max-overhead 90
}

# IBS samples twenty times more sparsely by default, so it needs a longer run for as many samples.
if [[ $VM_CPU != zen* ]]; then
	record_kind turns 1200000
elif in_full_tier 'turns at the default period'; then
	record_kind turns 12000000
else
	record_kind turns 1200000 -c 20000 --max-overhead 90
fi
check_answer 'the line that is fought over comes first' 'false fought true' \
	'.rows[0] | "\(.kind) \(.variable) \(.contended)"' --by sharing turns
check_answer 'though the other has more samples' calm '.rows[0].variable' --by symbol turns
check_answer 'which is seen to change hands nine times' 9 \
	'.rows[] | select(.variable == "calm") | .handovers' --by sharing turns

record_densely one-cpu
check_answer 'threads on one CPU fight over nothing' '[]' "$LINES" --by sharing one-cpu

for kind in sysv file memfd anonymous; do
	record_densely $kind
	addresses=2
	[ $kind != anonymous ] || addresses=1
	check_answer "$kind: two processes share one line" "[[\"false\",2,4096,[0,8],$addresses]]" \
		"$LINES"' | map([.kind, .processes, .file_offset, ([.accesses[].offset] | unique),
			([.accesses[].address[:-1]] | unique | length)])' --by sharing $kind
done
for kind in private copied; do
	record_densely $kind
	check_answer "$kind: two processes have a line each" '[]' "$LINES" --by sharing $kind
	check_answer "$kind: with enough samples to tell" false 'any(.caveats[]; . == "few_samples")' \
		--by sharing $kind
done
