#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/guest/aliasing.sh [SEED [PERIOD...]]
#
# No loop, lap or rhythm of context switches falls into step with any period, on any type of core.
# shellcheck source=tests/laps.sh
. "$(dirname "$0")/../laps.sh"

RANDOM=${1-1}

# A period counts ops on IBS, of which a load takes three, and loads on PEBS.
is_ibs && per_load=3 || per_load=1

# The periods, and the loads of each loop. A short period gets 20,000 samples from each.
if in_full_tier "every loop at every period"; then
	lengths=$(seq 64) ratios="1/1 2/1 3/1 1/2 1/3 2/3 3/2 1/4" most_loads=8000000
	is_ibs && periods="2048 4099 10000 65536 default" || periods="64 101 1000 10007 default"
else
	lengths="1 2 3 7 $((8 + RANDOM % 56)) 64" ratios="1/1 2/1 1/2" most_loads=2000000
	is_ibs && periods="2048 10000" || periods="101 10000"
fi
[ $# -le 1 ] || periods=${*:2}

# loops_for PERIOD
loops_for() {
	local loads=$((20000 * $1 < most_loads ? 20000 * $1 : most_loads)) length ratio half

	for length in $lengths; do
		loop "$length" 1 $loads
	done
	# Enough for a hundred samples, whatever the period.
	loads=$((loads < 100 * $1 ? 100 * $1 : loads))
	for ratio in $ratios; do
		half=$(($1 * ${ratio%/*} / ${ratio#*/} / 2 / per_load))
		loop 2 "$half" $loads
		loop 2 $((half + 1 + RANDOM % 3)) $loads
	done
	loop 2 $((500 + RANDOM % 500)) $loads 1
	loop 2 $(($1 / 2 / per_load < 500 ? 500 : $1 / 2 / per_load)) $loads 1
}

# sweep CPU PERIOD [RECORD-OPTION...]
sweep() {
	local option=(-c "$2") period=$2 bystander

	if [ "$2" = default ]; then
		option=()
		period=$(addrtrace list --json |
			jq '.cores[0].events[] | select(.name == "full").default_period')
	fi
	loops_for "$period" >loops
	taskset -c "$1" bystander slices 0 &
	bystander=$!
	addrtrace record --quiet --max-overhead 90 --buffer 32M "${option[@]}" "${@:3}" -- \
		taskset -c "$1" laps <loops
	end_jobs $bystander
	within_sampling_error "$period"
}

# With this, the unit adds no chance of its own.
emuctl mode no-jitter
for cpu in $(addrtrace list --json | jq -r '.cores[].cpus | scan("^[0-9]+")'); do
	for period in $periods; do
		check "CPU $cpu, period $period: every share and total is true" sweep "$cpu" "$period"
		sed 's/^/# /' judged && rm judged
	done
done
