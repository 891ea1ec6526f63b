#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Hardware that is as awkward as its manuals allow, in all ways at once.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# Starts and stops the unit at every switch, since every other task is a bystander.
switching() {
	local bystander status=0

	taskset -c 1 bystander slices 0 &
	bystander=$!
	traces 100 "$@" -- sh -c 'taskset -c 1 accesses alternate 500 & accesses loop 50000; wait' ||
		status=$?
	end_jobs $bystander
	return $status
}

is_ibs && period=$FLOOR || period=100
emuctl seed 1
emuctl mode hostile
check "hostile: a command matches the log" \
	switching --tasks sh,taskset,accesses : -e "${ACCESSES[0]}" -c "$period"
check_equal "every NMI is claimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
check_between "though some came late" 1 "" "$(emuctl counter nmis_late)"
if is_ibs; then
	check_between "some samples had no valid address" 1 "" "${tally[invalid]-}"
fi
check "hostile: so do threads, with --kernel and --raw" traces 100 --remapping : \
	-e "${ACCESSES[-1]}" --kernel --raw -- accesses family 20000
check_equal "every NMI is claimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
# Before Zen 4 an op of any kind is tagged, and the unit stands still while its NMI is late.
is_ibs && rounds=600000 || rounds=100000
check "hostile: and l3-miss" \
	traces 20 --tasks accesses : -e l3-miss -c "$FLOOR" -- accesses levels "$rounds"
check_at_rest "the unit is at rest afterwards"
