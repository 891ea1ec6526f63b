#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: scripts/vm --kernel debug [--cpu NAME] -- tests/guest/soak.sh [SECONDS]
#
# Traces two busy CPUs on hostile hardware for ten minutes, or SECONDS, not counting the time
# that it takes to compare each round with the log. Round N has the seed N.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

DURATION=${1:-600}
ROUND=10
KMEMLEAK=/sys/kernel/debug/kmemleak
# In ten minutes. Together they make five million.
is_ibs && QUOTA=500000 || QUOTA=4500000
is_ibs && PERIOD=4096 || PERIOD=2002

variants=("" "--kernel --raw" "-a" "--buffer 48k --raw" "-a --kernel" "-e loads")

# CPU 0 misses its caches, CPU 1 switches tasks, and threads come and go on both.
work() {
	taskset -c 0 accesses levels 0 &
	taskset -c 1 accesses slices 0 &
	taskset -c 1 accesses loop 0 &
	while [ $SECONDS -lt "$1" ]; do
		accesses family 300000 || return
	done
	# shellcheck disable=SC2046 # One word for each job.
	kill $(jobs -p)
	wait
}
export -f work

check "the kernel has kmemleak" eval "echo scan=off >$KMEMLEAK" || exit
emuctl mode hostile
samples=0
for ((round = 0; round * ROUND < DURATION; round++)); do
	read -ra options <<<"${variants[round % ${#variants[@]}]}"
	emuctl seed $round
	check "round $round matches the log (${options[*]:-a command})" \
		traces 1000 --remapping : "${options[@]}" -- bash -c "work $ROUND"
	check_equal "round $round leaves no NMI unclaimed" 0 "$(emuctl counter pmu_nmis_unclaimed)"
	echo "# ${tally[matched]-0} matched, ${tally[lost]-0} lost, ${tally[invalid]-0} invalid"
	samples=$((samples + ${tally[matched]-0}))
done
check_between "$samples samples matched in $DURATION s" $((QUOTA * DURATION / 600)) "" $samples
check_equal "the unit is at rest" "" "$(emuctl busy)"

check "the module unloads" rmmod addrtrace
# An object is reported once it is five seconds old and unchanged since the scan before.
sleep 6
echo scan >$KMEMLEAK && echo scan >$KMEMLEAK
check_equal "nothing has leaked" "" "$(<$KMEMLEAK)"
