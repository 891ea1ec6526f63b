#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ordinary programs, and two whose traces anyone can predict.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

seq 4000 | rev >numbers
for event in "${ACCESSES[@]}"; do
	check "$event: xz matches the log" traces 200 --tasks xz : -e "$event" -- xz -0 -T1 -c numbers
	check "$event: sort matches the log" \
		traces 200 --tasks sort : -e "$event" -- sort --parallel=1 numbers
done

check "l3-miss on a hot and a cold array matches the log" \
	traces 100 --tasks known-array : -e l3-miss -c "$FLOOR" -- known-array 500000
read -r from to hot_from hot_to <output
within() {
	echo "length(vaddr) == ${#1} && vaddr \"\" >= \"$1\" && vaddr \"\" < \"$2\""
}
check_between "the misses are in the cold array" 90 100 "$(percent "$(within "$from" "$to")" 1)"
check_between "hardly any is in the hot one" 0 1 "$(percent "$(within "$hot_from" "$hot_to")" 1)"

# What happens in order, from the samples in the two arrays. Haswell may not know an op.
phases() {
	each_sample '(array == "source" || array == "copy") && op != "" {
		what = op " " array
		if (!seen[what]++)
			first[what] = NR
		last[what] = NR
	} END {
		filled = last["store source"]
		for (what in seen)
			print what (seen[what] < 20 ? " rarely" : filled && first[what] > filled ? " later" : "")
	}' | sort | paste -sd,
}

declare -A expected=(
	[mem]="load source later,store copy later,store source"
	[loads]="load source"
	[stores]="store copy later,store source"
)
for event in "${ACCESSES[@]}"; do
	check "$event: filling and copying 400 KB matches the log" \
		traces 100 --tasks accesses : -e "$event" -- accesses copy 1
	check_equal "$event: the first array is written, then read as the second is written" \
		"${expected[$event]}" "$(phases)"
done
