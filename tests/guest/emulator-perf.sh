#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The emulated PMU is right when the kernel's own drivers and perf work on it,
# and report what its log says.
# shellcheck source=tests/emulator.sh
. "$(dirname "$0")/../emulator.sh"

check "cmpxchg16b leaves the other flags alone" exchange

# Without an L2Miss bit, perf calls every miss an L2 hit.
[[ $VM_CPU = fam1[05]h ]] && far=l2 || far=dram

# examine NAME CPU ROUNDS PERF-OPTION...
examine() {
	check "$1: perf mem record runs" record "${@:4}" -- taskset -c "$2" known-array "$3" || return
	check_equal "$1: loads are in the cold array" 100 "$(share load 'cold()')"
	check_between "$1: most miss the caches" 50 100 "$(share load "\$6 == \"$far\"")"
	check_equal "$1: stores are in the hot array" 100 "$(share store 'hot()')"
	check_equal "$1: each sample is in the log" "" "$(unlogged)"
	check_equal "$1: each has its physical address" 0 "$(grep -c '^\S* \S* \S* 0 ' seen)"
	check_nmis_claimed "$1: the NMIs were claimed"
}

watchdog_ticks() {
	[ "$(emuctl counter cycle_overflows 0)" -gt 0 ] && [ "$(emuctl counter pmu_nmis 0)" -gt 0 ]
}

is_ibs || examine "fixed rate" 0 3000000 -F 1000
[ "$VM_CPU" != alderlake ] || examine "small core" 1 400000 "${FIXED[@]}"
examine "fixed period" 0 800000 "${FIXED[@]}"
check_output "perf mem report finds the misses" "(RAM|${far^^}) hit +\[\.\] touch_arrays" \
	perf mem report -i perf.data --stdio --sort mem,symbol
check_at_rest "sampling is off afterwards"

if ! is_ibs; then
	emuctl reset
	check "the watchdog ticks" wait_until 10 watchdog_ticks
	check_equal "and its NMIs are claimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
fi

# check_interval NAME CPU PMU COUNTER INTERVAL: the loop has 14 loads, so an interval of 140 meets
# one of them, and one of 141 meets all. perf gives out the counters from the lowest up.
check_interval() {
	local events=$3/event=0xd0,umask=0x81,period=140/upp loads=14

	[ "$4" = 0 ] || events="{$3/event=0xd0,umask=0x82,period=1000000/upp,$events}"
	[ "$5" = 141 ] || loads=1
	emuctl log start
	perf record "${PERF_LEAN[@]}" -qd -e "$events" -- taskset -c "$2" accesses loop 2000 2>errors
	emuctl log stop
	check_equal "$1: a period of 140 on counter $4 is an interval of $5" $loads \
		"$(awk '$8 ~ /^0x1600000000.$/ && !seen[$8]++' "$LOG" | wc -l)"
}

case $VM_CPU in
haswell | skylake | kabylake | icelake)
	check_interval "no precise distribution" 0 cpu 0 141
	;;
sapphirerapids)
	check_interval "Golden Cove" 0 cpu 0 140
	check_interval "Golden Cove" 0 cpu 1 141
	;;
alderlake)
	check_interval "Golden Cove" 0 cpu_core 0 140
	check_interval "Gracemont" 1 cpu_atom 0 140
	check_interval "Gracemont" 1 cpu_atom 1 141
	;;
esac
