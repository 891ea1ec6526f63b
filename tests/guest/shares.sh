#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Estimates stay true when the budget or a full ring lets only some samples through, whatever the
# event and the type of core; and one default recording gives totals and levels.
# shellcheck source=tests/laps.sh
. "$(dirname "$0")/../laps.sh"

# is_true [TRACE]: by the sampling error that its weights leave.
is_true() {
	within_sampling_error "$(addrtrace export --format csv "$@" |
		awk -F , 'NR > 1 { sum += $19; squares += $19 * $19 } END { print squares / sum }')" "$@"
}

was_throttled() {
	addrtrace info --json addrtrace.data | json_is '.cpus[0].throttled_ns > 0'
}

record_laps() {
	addrtrace record --quiet "$@" -- taskset -c 0 laps <loops
}

# IBS counts ops, so what changes there is the budget that the period would need.
{ loop 8 1 12000000 && loop 1 1 1000000 0 20 && loop 8 1 12000000; } >loops
check "dense and sparse phases are traced at the shortest period" record_laps -c "$FLOOR"
check "they are throttled" was_throttled
check "each phase has its true estimate" is_true

is_ibs && options=(-c 20000) || options=()
{ loop 1 300 6000000 1 && loop 1 300 6000000; } >loops
taskset -c 0 bystander slices 0 &
bystander=$!
check "a phase that yields all the time, and one that does not, are traced" \
	record_laps "${options[@]}"
end_jobs $bystander
check "the switches are throttled" was_throttled
check "each phase has its true estimate" is_true

{ loop 2 1 3000000 && loop 2 1 3000000; } >loops
is_ibs && buffer=96k || buffer=768k
addrtrace start -a -C 0 -e mem -c "$FLOOR" --max-overhead 90 --buffer "$buffer"
taskset -c 0 laps <loops
check "a ring fills while nobody reads" status_is '.lost > .written / 2'
addrtrace stop
cat /dev/addrtrace/cpu0 >saved
check "the phase that came meanwhile has its true estimate" is_true saved

readonly ROUNDS=400000 ARRAYS=0x10000000000-0x14000000000

# per_round JQ-FILTER REPORT-OPTION...: hundredths of an access in each round of "accesses levels".
per_round() {
	addrtrace report --by level --json --range $ARRAYS "${@:2}" |
		jq "($1) * 100 / $ROUNDS | round"
}

record_levels() {
	addrtrace record --quiet --max-overhead 90 "${@:2}" -- taskset -c "$1" accesses levels $ROUNDS
}

# Four standard errors: each access of a round gets 200 samples on IBS, and 800 or more on PEBS.
is_ibs && period=2048 low=72 high=128 || period=250 low=86 high=114
for cpu in $(addrtrace list --json | jq -r '.cores[].cpus | scan("^[0-9]+")'); do
	check "CPU $cpu: the default event is recorded" record_levels "$cpu" -c "$period"
	check_between "it finds four loads a round" $((400 + 2 * (low - 100))) $((400 + 2 * (high - 100))) \
		"$(per_round .estimate --op load)"
	check_between "and one store" "$low" "$high" "$(per_round .estimate --op store)"
	for level in l1 l2 l3 dram; do
		check_between "one load is from $level" "$low" "$high" \
			"$(per_round ".rows[] | select(.level == \"$level\").estimate" --op load)"
	done
	check_between "memory's latency is known" 200 450 "$(addrtrace report --by level --json |
		jq '.rows[] | select(.level == "dram").mean_latency | round')"
	for event in loads:4 l1-miss:3 l3-miss:1; do
		check "CPU $cpu: ${event%:*} is recorded" record_levels "$cpu" -c "$period" -e "${event%:*}"
		check_between "its total is true" "$low" "$high" "$(per_round ".estimate / ${event#*:}")"
	done
done
