#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every event, and every option that selects samples or adds to them.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# levels LEAST RECORD-OPTION...: each round loads from the arrays l1, l2, l3 and dram,
# and stores to l1.
is_ibs && period=$FLOOR || period=210

levels() {
	traces "$1" --tasks accesses : "${@:2}" -- accesses levels "${ROUNDS-150000}"
}

# The arrays that hold a tenth of the samples or more, and what is done to them.
main_arrays() {
	each_sample 'array && op { all++; n[op == "load" ? array : op]++ }
		END { for (what in n) if (n[what] >= all / 10) print what }' | sort | xargs
}

# From docs/hardware.md, so that an event which the module wrongly drops is missed.
declare -A LACKS=([fam10h]=l2-hit [fam15h]=l2-hit [ivybridge]='full mem')

while read -r event arrays; do
	if [[ " ${LACKS[$VM_CPU]-} " != *" $event "* ]]; then
		check "$event matches the log" levels 25 -e "$event" -c "$period"
		check_equal "$event finds what the cache model says" "$arrays" "$(main_arrays)"
	else
		check_refused "$event is refused by name" "$event" record -e "$event" -- touch started
		check "before the command starts" test ! -e started
	fi
done <<-END
	full dram l1 l2 l3 store
	mem dram l1 l2 l3 store
	loads dram l1 l2 l3
	stores store
	l1-miss dram l2 l3
	l2-hit l2
	l2-miss dram l3
	l3-miss dram
	tlb-miss dram
END

# L3 takes under 100 cycles and memory 200 or more. A hardware filter has steps of 128.
check "--min-latency 150 matches the log" levels 25 -e loads --min-latency 150 -c "$period"
check_equal "it leaves the loads from memory" dram "$(main_arrays)"
ROUNDS=500000 check "--min-latency 290 with l3-miss matches the log" \
	levels 10 -e l3-miss --min-latency 290 -c "$period"

# IBS leaves the filtering to the hardware only at a longer period.
if is_ibs; then
	check "l3-miss with --min-latency matches the log at a long period" \
		traces 10 : -e l3-miss --min-latency 150 -c 16384 -- accesses levels 600000
	check_equal "it finds the loads from memory" dram "$(main_arrays)"
fi

ROUNDS=300000 check "--range matches the log" \
	levels 25 -e loads --range 0x11000000400-0x11000008000 -c "$period"
check_equal "it leaves that part of one array" 100 "$(percent 'array == "l2"' 1)"

for event in "${ACCESSES[@]}"; do
	check "$event with --kernel and --raw matches the log" levels 200 -e "$event" --kernel --raw
	check_between "some samples are the kernel's" 20 "" "${tally[kernel]-}"
done

defaults() {
	logged addrtrace record -- accesses loop 1000000 && matches 20 --tasks accesses addrtrace.data
}
check "the default settings match the log" defaults

if has_event raw; then
	# All loads; or, on a core whose plain events have no address, its precise stores.
	has_event mem && code=0x81d0 || code=0x02cd
	check "raw:$code matches the log" levels 25 -e "raw:$code" --raw
	check_equal "it finds the arrays" "$(has_event mem && echo 4 || echo 1)" \
		"$(distinct array array)"
else
	check_refused "a raw code is refused" 'no event codes' record -e raw:0x81d0 -- true
fi
