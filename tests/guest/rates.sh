#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often samples come, and what they cost. Needs --icount, under which the guest's
# time does not depend on the host's load.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

ROUNDS=1000000
LOADS_PER_ROUND=14
LOADS_PER_SLICE=$((16 * LOADS_PER_ROUND))

info() {
	addrtrace info --json addrtrace.data | jq "$1"
}

# estimate ARRAY TRUTH: the sum of the weights, in thousandths of the truth.
estimate() {
	# shellcheck disable=SC2016 # For awk.
	each_sample "array == \"$1\""' { sum += $19 } END { printf "%d\n", sum * 1000 / '"$2"' }'
}

# The commonest distance from one sample's byte to the next one's, as a percentage.
commonest_step() {
	each_sample 'array == "loop" {
		byte = index("0123456789abcdef", substr(vaddr, 13))
		if (++steps[(byte - previous + 16) % 16] > most)
			most++
		previous = byte
		all++
	} END { print (all >= 200 ? int(100 * most / all) : "too few") }'
}

on_cpu0() {
	traces "$1" : -C 0 "${@:3}" -- taskset -c 0 sh -c "$2"
}

# On IBS, 5% is four standard errors. PEBS keeps its count within 32 records of the truth.
if is_ibs; then
	check "a loop of known length matches the log" on_cpu0 500 "accesses loop $ROUNDS" -c 2048
	check_between "samples times weight is the number of loads" 950 1050 \
		"$(estimate loop $((ROUNDS * LOADS_PER_ROUND)))"
else
	check "a loop of known length matches the log" on_cpu0 500 "accesses loop 250000" -e mem -c 100
	check_between "samples times weight is the number of loads" 998 1001 \
		"$(estimate loop $((250000 * LOADS_PER_ROUND)))"
fi

emuctl mode no-jitter
if is_ibs; then
	check "a period that is a multiple of the loop matches the log" \
		on_cpu0 500 "accesses loop 300000" -c 4096
	check_between "successive samples are no fixed distance apart" 0 20 "$(commonest_step)"
else
	check "the default period matches the log" \
		eval "logged addrtrace record -- accesses loop $ROUNDS && matches 500 addrtrace.data"
fi
check_equal "every load of the loop is sampled" $LOADS_PER_ROUND "$(distinct vaddr 'array == "loop"')"
emuctl mode none

taskset -c 0 bystander slices 0 &
bystander=$!
is_ibs && period=16384 || period=4000
check "slices far shorter than the period match the log" \
	on_cpu0 100 "accesses slices 20000" -c "$period"
check_between "they get their share of samples" 750 1150 \
	"$(estimate parent $((20000 * LOADS_PER_SLICE)))"
check "slices that bring hardly a sample are traced" \
	addrtrace record --quiet -c 1000000 --max-overhead 1 -- accesses slices 5000
check_between "their switches are held to the budget" 1 "" "$(info '.cpus[0].throttled_ns')"
end_jobs $bystander

if is_ibs; then
	check "a loop without accesses matches the log" \
		on_cpu0 0 "accesses no-memory 16000000" -c 131072
	samples=$(emuctl counter samples)
	check_between "dropping an op takes two MSR reads" 200 215 \
		$((100 * $(emuctl counter msr_reads) / samples))
	check_between "and one write" 100 110 $((100 * $(emuctl counter msr_writes) / samples))
fi

# IBS would take minutes of emulation to fill the default ring. A far smaller one is a harder test.
if is_ibs; then
	ring=1024 rounds=$((4 * ROUNDS)) options=(--buffer $((ring * 48)))
else
	ring=65536 rounds=$((32 * ROUNDS)) options=()
fi
emuctl reset
check "the shortest period runs under the default budget" \
	addrtrace record --quiet -c "$FLOOR" "${options[@]}" -- accesses loop $rounds
# An instruction takes a nanosecond. The budget allows a first burst of 5% of 10 ms.
check_between "NMIs take under 5% of the time" 1 $((($(info .duration_ns) + 10000000) / 20)) \
	"$(emuctl counter nmi_instructions)"
check_between "the trace tells of the throttling" 1 "" "$(info '.cpus[0].throttled_ns')"
check_between "there are more samples than the ring holds" $((ring + 1)) "" "$(info .written)"
check_equal "none is lost" 0 "$(info .lost)"
