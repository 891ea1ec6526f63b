#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: scripts/vm --kernel debug [--cpu NAME] -- tests/guest/soak.sh [SECONDS]
#
# Traces two busy CPUs on hostile hardware for ten minutes, or SECONDS, not counting the time
# that it takes to compare each round with the log. On a slow host it goes on, up to three
# times as long, until it has its quota of samples. Round N has the seed N.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

DURATION=${1:-600}
ROUND=$((DURATION < 120 ? (DURATION + 1) / 2 : 60))
GROUP=/sys/fs/cgroup/soak

# For ten minutes. An NMI for each sample makes IBS far slower on this kernel.
if is_ibs; then
	QUOTA=20000 SHORT=8192 LONG=16384
else
	QUOTA=5000000 SHORT=100 LONG=4002
fi
QUOTA=$((QUOTA * DURATION / 600))
variants=("-G $GROUP" "-a --kernel" "-G $GROUP --buffer 48k --raw" "-a -e loads"
	"-G $GROUP --kernel --raw" "-a")

# in_group NICENESS CPUS COMMAND...
in_group() {
	echo 0 >$GROUP/cgroup.procs
	exec nice -n "$1" taskset -c "${@:2}"
}

# The workloads stand still while a round is checked.
run_round() {
	local status=0

	echo 0 >$GROUP/cgroup.freeze
	logged record --duration ${ROUND}s "$@" || status=$?
	echo 1 >$GROUP/cgroup.freeze
	((status == 0)) && matches 1 --remapping addrtrace.data
}

check "the kernel has kmemleak" test -e /sys/kernel/debug/kmemleak || exit
mkdir $GROUP
in_group 0 0 accesses levels 0 &
in_group 0 1 accesses loop 0 &
# These two are mostly in the kernel, and so bring few samples for their time.
in_group 5 1 accesses slices 0 &
in_group 5 0,1 sh -c 'while accesses family 20000; do :; done' &
# Or else the recorder takes longer than a round to start.
renice -n -20 -p $$ >/dev/null

emuctl mode hostile
samples=0
for ((round = 0, spent = 0; spent < DURATION || (samples < QUOTA && spent < 3 * DURATION); round++)); do
	variant=${variants[round % ${#variants[@]}]}
	read -ra options <<<"$variant"
	# The log takes 200 bytes a sample, so take no more than the quota needs.
	period=$SHORT
	if [[ $variant == *--kernel* ]] || ((samples * DURATION > QUOTA * (spent + ROUND))); then
		period=$LONG
	fi
	began=$SECONDS
	emuctl seed $round
	check "round $round matches the log: $variant" run_round -c "$period" "${options[@]}"
	check_equal "round $round leaves no NMI unclaimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
	echo "# period $period: ${tally[matched]-0} matched, ${tally[lost]-0} lost," \
		"${tally[invalid]-0} invalid, in $((SECONDS - began)) s"
	samples=$((samples + ${tally[matched]-0}))
	spent=$((spent + ROUND))
done
check_between "$samples samples matched in $spent s" "$QUOTA" "" $samples
check_equal "the workloads lasted" 4 "$(jobs -rp | wc -l)"
check_at_rest "the unit is at rest"
{
	echo 1 >$GROUP/cgroup.kill
	wait
} 2>/dev/null

check_no_leaks
