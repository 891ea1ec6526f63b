#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each filter, against awk on the unfiltered samples.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly START=1000000000001

synth -o addrtrace.data --samples 20000 --cpus 4
synth -o pebs --model pebs
addrtrace export -o all.csv

# check_filter CONDITION OPTION...: the options keep some samples, and just those.
check_filter() {
	awk -F , -v start=$START "NR == 1 { print; next }
		{ time = \$1 - start; cpu = \$2; tid = \$4; vaddr = \$6 \"\"; op = \$8; level = \$9; latency = \$10 }
		$1" all.csv >expected
	addrtrace export -f csv "${@:2}" >got
	if [ "$(wc -l <expected)" -gt 1 ] && cmp -s expected got; then
		pass "${*:2}"
	else
		fail "${*:2}" "$(wc -l expected got)"
	fi
}

# count DUMP-ARGUMENT...: how many samples pass.
count() {
	addrtrace dump "$@" | grep -vc '^#'
}

check_filter 1 --pid 7,4242
check_filter 'tid == 4243 || tid == 4245' --tid 4243 -t 4245
check_filter 'cpu != 2' --cpu 0-1,3
check_filter 'time >= 1e7 && time <= 2e7' --time 10ms-0.02s
check_filter 'time >= 1e7 && time <= 2e7' --time '10 - 20 MS'
check_filter 'time >= 4e7' --time 40ms-
check_filter 'time <= 5e5' --time -500us
check_filter 'vaddr ~ /^0x7ffc89ab2/' --range 7ffc89ab2000-0x7FFC89AB3000
check_filter 'vaddr ~ /^0x7ffc89ab[23]/' --range 0x7ffc89ab2000+8k
check_filter 'op != "load"' --op Stores
check_filter 'op != "store"' --op load
check_filter 'op == "rmw"' --op rmw
check_filter 'level == "l2" || level == "dram"' --level L2,DRAM
check_filter 'level != "l1"' --level l1-miss
check_filter 'level == "l3" || level == "dram"' --level l2_miss
check_filter 'latency != "" && latency >= 60' --latency 60
check_filter 'latency != "" && latency <= 12' --latency -12
check_filter 'latency >= 10 && latency <= 50' --latency 10-50
check_filter 'cpu == 1 && op != "store" && level == "l3"' -C 1 --op load --level l3

synth -o raw --raw
stores=$(count --op store raw)
check_between "a trace with RAW records has stores" 1 '' "$stores"
check_equal "a RAW record goes with its sample" "$stores" \
	"$(addrtrace dump --op store raw | grep -c '^#.* raw ')"

check_output "filters that leave nothing say so" 'none of the 20000 samples' addrtrace dump --pid 1
check_refused "a field that was not recorded is named, with its remedy" \
	'latencies.*record with the default event' addrtrace dump --latency 10 pebs

# As most Intel cores give loads and stores together: only the stores have a level.
printf '%s\n' 'stream fields=0x9' 'sample count=5 address=1' \
	'sample count=3 address=1 op=store level=l1' 'sample count=2 address=1 op=store level=l1-miss' |
	scripted >halved
check_refused "levels of stores do not pass for those of loads" 'levels of loads.*record with the default event' \
	addrtrace dump --level dram halved
check_equal "they serve where stores are asked for" 3 "$(count --op store --level l1 halved)"
printf '%s\n' 'stream fields=0x9 event=stores' 'sample address=1 op=store level=l1' | scripted >stores
check_equal "and in a trace of stores" 1 "$(count --level l1 stores)"
check_output "a miss that may have gone that far is not dropped in silence" '^addrtrace: 2 samples were left out' \
	addrtrace dump --op store --level dram halved
check_equal "one that is known to be no hit is" "" "$(addrtrace dump --op store --level l1 halved 2>&1 >/dev/null)"
printf '%s\n' stream 'sample count=4 address=1 op=unknown' 'sample address=1' | scripted >undirected
check_output "nor is an access of unknown direction" '^addrtrace: 4 samples were left out' \
	addrtrace report --by page --op load undirected
printf '%s\n' stream 'stream fields=0x1' 'stream fields=0x1' \
	'sample count=4 threads=2 address=1 latency=9' | scripted >hybrid
check_refused "a field that one kind of core lacks" 'none from CPU 1: .*--cpu' addrtrace dump --latency 5 hybrid
check_equal "serves on the other kind" 2 "$(count --latency 5 --cpu 0 hybrid)"

check_refused "an instant is no window" 'FROM-TO' addrtrace dump --time 2s
check_refused "a window cannot run backwards" 'ends before' addrtrace dump --time 2s-1s
check_refused "a second window is not ignored" 'only one' addrtrace dump --time 1-2 --time 3-4
check_refused "a misspelt level gets a suggestion" 'dram' addrtrace dump --level drma
check_refused "a name is no pid" 'expected ids' addrtrace dump --pid firefox
