#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Weights that change, detail samples, unlike streams and margins, in everything that reads a trace.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"
# shellcheck source=tests/manual.sh
. "$TOP/tests/manual.sh"

readonly KEYS=(level function line symbol mapping page hugepage cacheline node thread)
readonly DETAIL=flags=0x4000 WITH_DETAIL=fields=0x3fff BUDGET=causes=1 RING=causes=2

quietly() {
	addrtrace "$@" 2>/dev/null
}

# total JQ-EXPRESSION TRACE [FILTER...]: its sum over the lines of the JSON export.
total() {
	quietly export -f jsonl "${@:2}" | jq -s "map($1) | add"
}

# periods FILE: each event of a perf.data, with the sum of its periods.
periods() {
	perf script -i "$1" -F event,period | awk '{ sum[$2] += $1 } END { for (e in sum) print e, sum[e] }' |
		sort | xargs
}

# The first page has 9 times the samples, and the second 9 times the accesses.
scripted >thinned <<END
stream weight=10
stream weight=10
memory from=0 to=0x100000
mmap from=0x1000 to=0x2000 name=/first
mmap from=0x2000 to=0x3000 name=/second
sample count=450 address=0x1000 paddr=0x1000 level=l1 latency=4
weigh weight=810 $BUDGET
sample count=450 address=0x1000 paddr=0x1000 level=l1 latency=4 cpu=1
sample count=50 address=0x2000 paddr=0x2000 level=dram latency=204
sample count=50 address=0x2000 paddr=0x2000 op=store
weigh weight=10
END
addrtrace export -f raw -o saved thinned
for key in "${KEYS[@]}"; do
	check_answer "a weight holds from its record on, on its CPU: by $key" 90000 .estimate \
		--by "$key" thinned
done
check_answer 'shares go by weight' '[["0x2000",90,100],["0x1000",10,900]]' \
	'[.rows[] | [.address, .percent, .samples]]' --by page thinned
check_answer 'in a file saved by cat too' '[90,10]' '[.rows[].percent]' --by page saved
check_answer 'so do rates and means' '[45,81.8182,167.636]' \
	'.rows[0] | [.store_percent, .l3_miss_percent, .mean_latency]' --by thread thinned
check_answer 'and percentiles' 204 .latency.p50 thinned
check_answer 'a weight from before --time holds within it' '[50,40500]' '[.samples, .estimate]' \
	--time 953us- thinned
check_answer 'and under --cpu' 4500 .estimate --cpu 1 thinned
check_equal 'the export has the same weights' '90000 90000' \
	"$(total .weight thinned) $(total .level_weight thinned)"
addrtrace export -f perf -o perf.data thinned
check_equal 'and perf the same periods' 'mem: 90000' "$(periods perf.data)"
check_output 'a simulator cannot have them, and its user is told' 'thinned.*no weights' \
	addrtrace export -f dinero -o out thinned
check_output 'dump shows the record' '^# +0.000452000 +0 weight: one sample for 810 \(budget\)$' \
	addrtrace dump thinned
addrtrace dump thinned | awk '/start|weight/ { print $2 } !/^#/ { print $1 }' >stamps
check 'in time order' sort -cn stamps
check_output 'info gives the range' '  10 to 810 events$' addrtrace info thinned
check_equal 'and the sums' '[[2,85500],[0,4500]]' \
	"$(addrtrace info --json thinned | jq -c '[.cpus[].weights | [.records, .sum]]')"

addrtrace heatmap --width 98 thinned >map
check_output 'the heat map is of accesses' '^Accesses per cell: 10 .*~ thinned' cat map
check_equal 'and the thinly sampled page is the hotter' 'second' \
	"$(awk '/^[a-z]/ { band = $1 } /^(gaps|working)/ { exit } /@/ { print band }' map | sort -u)"

# The second reader's START, which comes just before the stores.
stores=$((48 * (1 + 450 + 1 + 50)))
{ head -c $stores saved && head -c 48 saved && tail -c +$((stores + 1)) saved; } >resumed
check_answer 'a reader that takes over changes no weight' 90000 .estimate resumed
printf '%s\n' stream 'weigh weight=0x500000000' 'sample count=3 address=1' | scripted >heavy
check_equal 'weights have 64 bits' '64424509440 64424509440' \
	"$(answer .estimate heavy) $(total .weight heavy)"
printf '%s\n' stream 'weigh weight=-1' 'sample count=3 address=1' | scripted >absurd
check_answer 'an absurd one is damage' '[300,1]' '[.estimate, (.problems | length)]' absurd 2>/dev/null
printf '%s\n' stream 'weigh weight=0x800000000000' 'sample count=200000 address=1' | scripted >absurd
check_refused 'and so is a sum that would wrap' 'weights add up' addrtrace heatmap absurd
printf '%s\n' 'stream unit=cycles weight=1' 'sample address=0x1000' 'weigh weight=3' \
	'sample address=0x2000' | scripted >cycles
check_answer 'weights that estimate nothing still give the shares' '[null,75]' \
	'[.estimate, .rows[0].percent]' --by page cycles

printf '%s\n' 'stream weight=1' 'sample count=10000 address=0 spread=0x10000000' 'weigh weight=1000' \
	'sample count=40000 address=0 spread=0x10000000' | scripted >damaged
printf damage | dd of=damaged bs=1 seek=$(($(stat -c %s damaged) * 6 / 10)) conv=notrunc status=none
check_answer 'the last weight that was read outlasts damage' '[true,true]' \
	'[.samples < 50000, .estimate == 10000 + (.samples - 10000) * 1000]' damaged 2>/dev/null

# 60,000 loads and 40,000 stores. The detail samples, a tenth from DRAM, come to 50,000.
scripted >detailed <<END
stream $WITH_DETAIL
memory from=0 to=0x100000
mmap from=0x1000 to=0x4000 name=[heap]
weigh weight=100 detail=250
sample count=600 address=0x1000 paddr=0x1000
sample count=400 address=0x2000 paddr=0x2000 op=store level=l1
sample count=180 address=0x1000 paddr=0x1000 level=l1 latency=4 $DETAIL
sample count=20 address=0x3000 paddr=0x3000 level=dram latency=304 $DETAIL
END
for key in function mapping page hugepage cacheline node thread; do
	check_answer "detail samples add to no total: by $key" '[100000,100000,1200,1200,200]' \
		'[.estimate, ([.rows[].estimate] | add), .samples, ([.rows[].samples] | add), .detail_samples]' \
		--by "$key" detailed
done
check_answer 'stores come from the counting samples, misses and latency from the others' '[40,10,34]' \
	'.rows[0] | [.store_percent, .l3_miss_percent, .mean_latency]' --by mapping detailed
check_answer 'levels add up to the true total' '[["l1",94000,42.5532],["dram",6000,0]]' \
	'[.rows[] | [.level, .estimate, .store_percent]]' --by level detailed
check_answer 'on the first screen too' '[94,6]' '[.levels[].percent]' detailed
check_answer 'loads without any detail sample are still counted' '[["unknown",60000]]' \
	'[.rows[] | [.level, .estimate]]' --by level --time -601us detailed
check_answer '--level counts by detail samples' '[5000,"0x3000",100]' \
	'[.estimate, .rows[0].address, .rows[0].percent]' --by page --level dram detailed
check_answer 'and stores by their own' 85000 .estimate --level l1 detailed
check_answer 'so does --latency' 5000 .estimate --latency 100 detailed
check_equal 'the counting loads are not missed there' '' \
	"$(addrtrace report --level dram detailed 2>&1 >/dev/null)"
check_equal 'nor are they of unknown level' 0 "$(answer .samples --level unknown detailed 2>/dev/null)"
check_equal 'the export counts nothing twice' '100000 90000 5000' \
	"$(total .weight detailed) $(total .level_weight detailed) $(total .weight detailed --level dram)"
check_equal 'simulators get no detail samples' 1000 "$(quietly export -f dinero detailed | wc -l)"
check_equal 'unless a filter leaves only those' 20 \
	"$(quietly export -f dinero --level dram detailed | wc -l)"
addrtrace export -f raw --level l1 -o hits detailed
check_answer 'a raw export weighs what the filter left' '[85000,[]]' '[.estimate, .problems]' hits
for trace in thinned detailed; do
	addrtrace export -f raw -o samples.raw $trace
	check_equal "the manual's numpy has the weights of $trace" "$(answer .estimate $trace)" \
		"$({ blocks docs/export.md '' python && echo 'print(weights.sum())'; } | /usr/bin/python3)"
done
addrtrace export -f perf -o perf.data detailed
check_equal 'perf gets an event for them' 'load-detail: 50000 mem: 100000' "$(periods perf.data)"
check_equal 'from a pipe too' 'load-detail: 50000 mem: 100000' \
	"$(addrtrace export -f perf detailed | periods -)"
check_output 'and perf mem report reads it' 'RAM' perf mem report -i perf.data --stdio --sort mem
check_equal 'dump marks them' 200 "$(addrtrace dump detailed | grep -c ' detail$')"
check_output 'the heat map leaves them out' '^\[heap\] +8 KiB +100%' addrtrace heatmap detailed
check_output 'and says so if that leaves nothing' 'only detail samples' \
	addrtrace heatmap --range 0x3000+4k detailed

scripted >hybrid <<'END'
stream event=l1-miss unit=tracked-loads weight=7
stream event=l1-miss
stream event=l1-miss unit=weighed-loads
sample count=5 address=0x1000
sample count=20 address=0x2000 cpu=1
sample count=10 address=0x2000 cpu=2
END
check_answer 'a lower bound is not added to counts' '[3000,[0],["0x2000"]]' \
	'[.estimate, .left_out_cpus, [.rows[].address]]' --by page hybrid
check_output 'the head says how to see it' '^Left out: CPU 0, .*--cpu 0$' addrtrace report hybrid
check_output 'which works' 'at least 35 loads' addrtrace report --cpu 0 hybrid
check_output 'weighed loads are an estimate' 'about 1k loads' addrtrace report --cpu 2 hybrid
check_output 'the heat map says so' 'left out: CPU 0' addrtrace heatmap hybrid
check_output 'so does a report that is left with nothing' 'left out: CPU 0' \
	addrtrace report --range 0x1000+4k hybrid
check_output 'and the export warns' 'CPU 0 .*do not add' addrtrace export -f csv -o out hybrid
printf '%s\n' 'stream unit=tracked-loads' stream 'sample count=9 address=1' 'sample address=1 cpu=1' |
	scripted >mostly-tracked
check_answer 'the kind with more samples is shown' '[900,[1]]' '[.estimate, .left_out_cpus]' \
	mostly-tracked

# Wilson's interval is 39.7% to 89.2% for 7 of 10, and 0 to 27.8% for none of 10.
printf '%s\n' stream 'sample count=7 address=0x1000 level=l1 latency=4' \
	'sample count=3 address=0x2000 level=l1 latency=4' | scripted >few
check_answer 'the margin of a share' 303 '.rows[0].percent_margin * 10 | round' --by page few
check_answer 'of a rate of zero' 278 '.rows[0].l1_miss_percent_margin * 10 | round' --by thread few
check_output 'few samples do not look exact' '^ *70.0% +30 +7 +700 +~0% ' addrtrace report --by page few
check_output 'nor does their latency' ' ~4 ' addrtrace report --by function --range 0x2000+4k few
printf '%s\n' stream 'sample count=50000 address=0x1000 latency=10' \
	'sample count=50000 address=0x2000 latency=30' | scripted >many
check_answer 'the margin of a mean' 62 '.rows[0].mean_latency_margin * 1000 | round' --by thread many
check_equal 'many samples need no margin in text' 0 "$(addrtrace report many | grep -cE '~|\+/-')"
printf '%s\n' 'stream weight=1' 'sample count=100000 address=0x1000' 'weigh weight=25000' \
	'sample count=4 address=0x2000' | scripted >lumpy
check_between 'a few heavy samples make it wide' 20 40 \
	"$(answer '.rows[0].percent_margin | round' --by page lumpy)"
check_between 'levels are only as sure as the detail samples' 3 4 \
	"$(answer '.rows[1].percent_margin | round' --by level detailed)"

scripted >crowded <<END
stream
sample count=100 address=0x1000
weigh weight=400 $RING
sample count=100 address=0x1000
lost count=300 duration=100000
weigh weight=200 $BUDGET
sample count=100 address=0x1000
END
addrtrace report crowded >text
check_output 'thinning is no gap' '^Gaps: +none$' cat text
check_output 'and the estimate needs no excuse' '^Estimate: about 70k loads and stores$' cat text
check_equal 'both causes are named' 2 \
	"$(grep -cE 'for 25.0% of the run.*--max-overhead|by 300 samples \(50.0%\).*--buffer' text)"
check_output 'by info too' '^Thinned +for 25.0%' addrtrace info crowded
check_answer 'and in JSON' '[300,300,25,0]' \
	'[.lost, .thinned_samples, .throttled_percent, .halted_percent]' crowded
check_equal 'the heat map shows no loss' 0 "$(addrtrace heatmap crowded | grep -c '!')"
check_equal 'nor does the export' '' "$(addrtrace export -f csv -o out crowded 2>&1)"
printf '%s\n' stream "weigh weight=200 $BUDGET" 'sample count=300 address=1' 'weigh weight=200' \
	'halt halted=2 duration=100000' | scripted >halted
check_answer 'a halt is told from thinning, and stays a gap' '[100,25,true]' \
	'[.throttled_percent, .halted_percent, (.estimate_means | test("not counting"))]' halted
printf '%s\n' stream 'sample address=1' 'lost count=1 causes=4' | scripted >robbed
check_output '--buffer is not advised for what perf took' '1 sample lost \(50.0%\)$' \
	addrtrace report robbed
printf '%s\n' stream 'sample count=4 address=1' 'lost count=1' 'lost count=5 causes=4' | scripted >both
check_equal 'nor when the ring lost some too' \
	'1 sample lost (10.0%); raise --buffer|5 other samples lost (50.0%)' \
	"$(addrtrace info both | grep ' lost (' | cut -c12- | paste -sd '|')"
printf '%s\n' stream "weigh weight=200 $RING" 'lost count=2' 'lost count=3 causes=5' \
	'sample count=9 address=1' | scripted >merged
check_answer 'what perf took is not thinning, even in a record that the ring shares' '[5,2]' \
	'[.lost, .thinned_samples]' merged
check_answer 'or before --time' '[5,2]' '[.lost, .thinned_samples]' --time 5us- merged
