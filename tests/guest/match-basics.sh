#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The shortest test of a processor: every field of every sample, for a program with
# threads, a fork and an exec, and for two processes that take turns on one CPU.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

for event in "${ACCESSES[@]}"; do
	check "$event: threads, a fork and an exec match the log" \
		traces 200 --tasks accesses --remapping : -e "$event" -- accesses family 50000
	check_equal "$event: both processes are in the trace" 2 "$(distinct pid 'array == "shared"')"
	check_equal "$event: so are their six threads" 6 "$(distinct tid 'array == "shared"')"
done
check "loads from every level match the log" \
	traces 100 --tasks accesses : -e loads --raw -- accesses levels 100000

check "two processes that alternate on one CPU match the log" \
	traces 100 --tasks taskset,accesses : -e "${ACCESSES[0]}" -- \
	taskset -c 1 accesses alternate 1000
read -r parent child <output
check_equal "the parent has every sample of its array" 100 \
	"$(percent "pid == $parent" 'array == "parent"')"
check_equal "the child has every sample of its own" 100 \
	"$(percent "pid == $child" 'array == "child"')"
check_at_rest "the unit is at rest afterwards"
check_busy "but busy during a session" "IBS is enabled|it counts accesses" \
	record -e "${ACCESSES[0]}" --
