#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Faults of particular processors and kernels that the module has to step around.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# Erratum 1215: an interval that ends as the core falls asleep gives an NMI without a sample.
sleeps_without_nmis() {
	emuctl reset
	check "a machine that mostly sleeps is traced" \
		addrtrace record --quiet -a --kernel -c 1000000 -- sleep 3
	check_equal "every NMI is claimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
}

# Before Zen 4, the state of a line in another node's cache is noise. Needs two nodes.
claims_no_remote_hitm() {
	check "threads on two nodes that share a line match the log" traces 100 --tasks accesses \
		--remapping : -e loads -c "$FLOOR" -- accesses family 100000
	check_between "some loads come from the other node" 1 "" "${tally[remote]-}"
}

# A perf that knows Zen 6 looks for a sample at every NMI, whether its event runs or not.
keeps_samples_from_perf() {
	check "short intervals that end inside the NMI match the log" \
		traces 100 : -e mem --kernel -c "$FLOOR" -- accesses loop 100000
	emuctl mode late skid
	check "so do NMIs that come in the middle of a switch" traces 100 : -e mem --kernel \
		-c "$FLOOR" -- taskset -c 1 accesses alternate 1000
	emuctl mode none
}

# perf makes every TSX transaction abort while it uses counter 3.
leaves_tsx_alone() {
	addrtrace record --quiet -- emuctl registers >shown
	check_equal "transactions are not made to abort" "0x0 0x0" \
		"$(awk '$2 == "tsx_force_abort" { print $3 }' shown | xargs)"
}

# Older KVM hosts leave bits in PEBS_ENABLE for counters that have long stopped.
ignores_stale_enable_bits() {
	wrmsr 0 0x3f1 4
	check "a stale bit in PEBS_ENABLE is not taken for perf" \
		traces 20 --tasks taskset,accesses : -e mem -- taskset -c 0 accesses loop 20000
	wrmsr 0 0x3f1 0
}

case $VM_CPU in
zen2)
	sleeps_without_nmis
	claims_no_remote_hitm
	;;
zen6)
	keeps_samples_from_perf
	;;
kabylake)
	leaves_tsx_alone
	ignores_stale_enable_bits
	;;
esac
check_at_rest "the unit is at rest afterwards"
