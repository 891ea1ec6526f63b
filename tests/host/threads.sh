#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A report is the same on any number of threads, and keeps to its bound on memory.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly KEYS=(level function line symbol mapping page hugepage cacheline node thread sharing)

# agree REPORT-ARGUMENTS...: the report has rows, and they are the same on 1, 3 and 64 threads.
agree() {
	local threads

	for threads in 1 3 64; do
		addrtrace report --json --root / --threads $threads "$@" >"on$threads" || return
	done
	json_is '.rows // .data | length > 0' on1 && cmp on1 on3 && cmp on1 on64
}

synth --model server --cpus 8 --loss -n 200000 -o server
check 'the summary is the same on any number of threads' agree server
for key in function line mapping; do
	check "--by $key is the same on any number of threads" agree --by $key --top 200 server
done
synth=$(command -v synth)
scripted >variables <<END
stream
stream
mmap from=0x400000 to=0x500000 prot=r name=$synth
sample count=100000 threads=2 address=$((0x400000 + 0x$(nm "$synth" | awk '$3 == "_IO_stdin_used" { print $1 }')))
END
check '--by symbol is the same on any number of threads' agree --by symbol variables
check 'a filtered report is the same on any number of threads' agree --op load --cpu 1-5 server

# The squares of these weights add up to more than a double holds, and latencies that never vary
# show any rounding in their margin. Many samples fall in each block, from both CPUs.
{
	printf '%s\n' 'stream weight=100003' 'stream weight=100003' 'memory from=0 to=0x10000000' \
		'mmap from=0x100000 to=0x180000 name=[heap]'
	for round in {1..12}; do
		echo "weigh cpu=$((round % 2)) weight=$((round * 987654321 + 1))"
		echo "sample count=9000 threads=2 address=$((0x100000 + round * 8)) step=200" \
			"paddr=0x1000 level=dram latency=333 op=store"
		echo "sample count=999 threads=2 address=0x100000 level=l1 latency=333 op=store"
	done
} | scripted >thinned
for key in "${KEYS[@]}"; do
	[ "$key" = symbol ] ||
		check "--by $key is the same whatever the weights" agree --by "$key" --top 200 thinned
done

# On 64 threads, 30,000 pages make a part large enough to be merged before the pass ends.
scripted >wide <<'END'
stream
sample count=400000 address=0x10000000 step=4096
sample count=2 address=0x20000000
END
check_answer 'parts that are merged early are counted once' '[400000,400002,["0x20000000",3]]' \
	'[.rows_total, .samples, (.rows[] | [.address, .samples])]' --by page -n 1 --threads 64 wide
check 'a shortlist is the same on any number of threads' agree --by cacheline wide

check_refused 'no threads' 'threads' addrtrace report --threads 0 wide
check_refused 'too many threads' 'the most is 64' addrtrace report --threads 65 wide

# check_lines MILLIONS: so many lines, of which one is fought over.
check_lines() {
	local threads

	scripted >lines <<-END
		stream
		stream
		sample count=${1}000000 threads=2 op=store address=0x10000 step=64
		sample count=1000 threads=2 op=store address=0x8000
	END
	(
		ulimit -v 1000000
		for threads in 1 64; do
			check_answer "$1 million cache lines fit in 1 GB on $threads threads" \
				"[${1}000001,\"0x8000\"]" '[.rows_total, .rows[0].address]' \
				--by cacheline --threads $threads lines
		done
		check_answer "$1 million lines are searched for sharing in 1 GB" '["0x8000"]' \
			'[.rows[].address]' --by sharing lines
	)
}

check_lines 1
if in_full_tier 'more lines than one pass can hold'; then
	check_lines 80
fi
