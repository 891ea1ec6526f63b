#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The verdicts of report --by sharing, on scripted traces.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly HITM=0x300 LOCKED=0xc00 DETAIL=0x4000 DETAIL_HITM=0x4300
readonly INEXACT=fields=0x17ff DETAILED=fields=0x3fff AMD=backend=ibs
readonly OTHER='tid=101 cpu=1' PAUSE='halt halted=1 duration=5000000000'
readonly VERDICTS='[.rows[] | "\(if .contended then .kind else "turns" end) \(.address)"] | join(", ")'

# two_cpus [STREAM-SETTINGS]: writes ./trace, with the script's body on stdin.
two_cpus() {
	{
		printf 'stream %s\n' "${1:-}" "${1:-}"
		cat
	} | scripted >trace
}

# verdict NAME EXPECTED [STREAM-SETTINGS [REPORT-OPTION]], with the script's body on stdin.
verdict() {
	two_cpus "${3:-}"
	check_answer "$1" "$2" "$VERDICTS" --by sharing "${@:4}" trace
}

# alternate ROUNDS SAMPLE-SETTINGS...: prints a script in which the samples take turns.
alternate() {
	local round

	for ((round = 0; round < $1; round++)); do
		printf 'sample %s\n' "${@:2}"
	done
}

# side_by_side ROUNDS ADDRESS [SAMPLE-SETTINGS]: two threads write neighbouring words in turn.
side_by_side() {
	alternate "$1" "address=$2 op=store ${3:-}" "address=$(($2 + 8)) op=store $OTHER ${3:-}"
}

# True and false

verdict 'two writers of different words' 'false 0x1000' < <(side_by_side 50 0x1000)
check_answer 'with their offsets and threads' '[[0,100,50],[8,101,50]]' \
	'[.rows[0].accesses[] | [.offset, .tid, .stores]]' --by sharing trace
verdict 'two writers of one word' 'true 0x1000' <<<'sample count=50 threads=2 address=0x1010 op=rmw'
verdict 'a writer and a reader of different words' 'false 0x1000' \
	< <(alternate 50 'address=0x1000 op=store' "address=0x1008 $OTHER")
verdict 'a wide read of a narrow write' 'true 0x1000' \
	< <(alternate 50 'address=0x1008 op=store' "address=0x1000 size=16 $OTHER")
verdict 'without sizes, neighbouring bytes are apart' 'false 0x1000' fields=0x1 \
	< <(alternate 50 'address=0x1000 op=store size=0' "address=0x1001 op=store size=0 $OTHER" \
		"address=0x1001 op=unknown size=0 $OTHER")
verdict 'a locked load is a write' 'true 0x1000' \
	<<<"sample count=50 threads=2 address=0x1000 flags=$LOCKED"
verdict 'a flag that all only read leaves false sharing false' 'false 0x1000' <<END
$(side_by_side 50 0x1000)
sample count=400 threads=2 address=0x1020 flags=$HITM
END
verdict 'and true sharing true' 'true 0x1000' <<'END'
sample count=50 threads=2 address=0x1000 op=store
sample count=400 threads=2 address=0x1020
END
verdict 'one look at the counters leaves false sharing false' 'false 0x1000' <<END
$(side_by_side 25 0x1000)
sample count=2 address=0x1000 step=8 tid=102
$(side_by_side 25 0x1000)
END
verdict 'false sharing stays false over generations of threads' 'false 0x1000' < <(
	for tid in 102 104 106; do
		printf '%s\n' "fork tid=$tid" "fork tid=$((tid + 1))"
		alternate 50 "address=0x1000 op=store tid=$tid" \
			"address=0x1008 op=store tid=$((tid + 1)) cpu=1"
		printf '%s\n' "exit tid=$tid" "exit tid=$((tid + 1))"
	done
	echo 'sample count=900 address=0x1000 size=16'
)

# What is not shared

verdict 'reading is no sharing' '' <<<'sample count=500 threads=2 address=0x1000'
verdict 'nor are lines of their own' '' < <(side_by_side 50 0x1038)
verdict 'nor threads that take turns on one CPU' 'true 0x2000' <<END
$(side_by_side 200 0x1000 cpu=0)
sample count=10 threads=2 address=0x2000 op=store
END
verdict 'nor a thread that moves between CPUs' '' <<END
$(side_by_side 50 0x1000 "tid=100 flags=$HITM")
sample address=0x2000 $OTHER
END
for fields in '' $INEXACT; do
	verdict "nor data that is set up before a thread starts $fields" '' "$fields" <<END
sample count=50 address=0x1000 op=store
fork tid=101
sample count=50 address=0x1000 op=store $OTHER
exit tid=101
END
	verdict "nor a stack that the next thread inherits $fields" '' "$fields" <<END
fork tid=101
sample count=50 address=0x1000 op=store $OTHER
exit tid=101
fork tid=102
sample count=50 address=0x1000 op=store tid=102
END
	verdict "nor a line that one thread leaves before the next comes $fields" 'true 0x2000' \
		"$fields" <<END
sample count=1000 address=0x1000 op=store
$PAUSE
sample count=1000 address=0x1008 op=store $OTHER
sample count=200 threads=2 address=0x2000 op=store
END
	verdict "nor results that are read once their writer has ended $fields" '' "$fields" <<END
sample count=50 address=0x1000 op=store
fork tid=101
sample count=50 address=0x1000 op=store $OTHER
exit tid=101
sample count=50 address=0x1000
END
done

# Phases and fights

for turn in 2 5 1000; do
	verdict "200 turns of $turn samples rank below a short fight" 'false 0x2000, turns 0x1000' <<END
$(side_by_side 100 0x1000 count=$turn)
$(side_by_side 10 0x2000)
END
done
check_answer 'the one has handovers, the other conflicts' '[[18,19],[0,199]]' \
	'[.rows[] | [.conflicts, .handovers]]' --by sharing trace
check_output 'and the text says which' '^2\. .*, in turns only:' addrtrace report --by sharing trace
verdict 'turns of one sample that hit L1 rank below a shorter fight that misses' \
	'false 0x2000, false 0x1000' <<END
$(side_by_side 20 0x1000 level=l1)
$(side_by_side 4 0x2000 level=l1-miss)
END
check_answer 'which is said to rest on little' '[true,false]' '[.rows[].uncertain]' --by sharing trace
verdict 'and a few among many hits are chance' 'turns 0x1000' <<END
$(side_by_side 3 0x1000 'count=4 level=l1')
$(side_by_side 1 0x1000 level=l1)
$(side_by_side 1 0x1000 'count=4 level=l1')
END
verdict 'a line that keeps missing is fought over, though each thread was sampled in one run' \
	'false 0x1000' < <(side_by_side 1 0x1000 'count=3 level=l1-miss')
verdict 'but not if memory serves it' '' < <(side_by_side 1 0x1000 'count=3 level=dram')
verdict 'writing alone and then reading together is no fight' 'true 0x2000, turns 0x1000' <<END
sample count=500 address=0x1000 op=store
sample count=5 address=0x1000
sample count=1000 threads=2 address=0x1000
sample count=10 threads=2 address=0x2000 op=store
END
verdict 'conflicts rank a line, not samples' 'true 0x2000, true 0x1000' <<END
sample count=4500 threads=2 address=0x1000
sample address=0x1000 op=store
sample count=4500 threads=2 address=0x1000 tid=101 cpu=1
sample count=40 threads=2 address=0x2000 op=store
END
verdict 'thousands of lines that change hands more often do not hide it' 'true 0x2000' '' --top=1 < <(
	for ((i = 0; i < 20; i++)); do
		alternate 2 "count=3000 address=0x100000 step=64 op=store tid=$((100 + i % 2)) cpu=$((i % 2))"
	done
	echo 'sample count=10 threads=2 address=0x2000 op=store'
)

# Two threads use a line at once, in a random order. Another line has twenty times the samples, in
# turns of random length with a mean of 20, so that it changes hands twice as often.
wrong=()
for seed in {1..10}; do
	awk -v seed="$seed" 'function sample(count, line, who) {
		printf "sample op=store count=%d address=%d tid=%d cpu=%d\n", count, line + 8 * who,
			100 + who, who
	}
	BEGIN {
		srand(seed)
		for (i = 0; i < 200; i++) {
			sample(1 - 19 * log(1 - rand()), 4096, i % 2)
			sample(1, 8192, rand() < 0.5)
		}
	}' | two_cpus
	[ "$(answer '.rows[0].address' --by sharing trace)" = 0x2000 ] || wrong+=("$seed")
done
check_equal 'a fight in random order comes first, whatever the seed' '' "${wrong[*]}"

# Samples that are timed in batches

verdict 'without exact times, a few long turns rank below many short ones' \
	'true 0x2000, false 0x1000' $INEXACT <<END
sample count=1000 address=0x1000 op=store
$PAUSE
sample count=1000 address=0x1008 op=store $OTHER
$PAUSE
sample count=1000 address=0x1000 op=store
sample count=200 threads=2 address=0x2000 op=store
END
check_answer 'with conflicts only where the line changed hands' '[200,4]' '[.rows[].conflicts]' \
	--by sharing trace
batches="sample count=300 address=0x1000 op=store
halt halted=1 duration=100000000
sample count=300 address=0x1008 op=store $OTHER
sample count=200 threads=2 address=0x2000 op=store"
verdict 'batches lose no conflicts' 'false 0x1000, true 0x2000' $INEXACT <<<"$batches"
check_answer 'at all' '[600,200]' '[.rows[].conflicts]' --by sharing trace
verdict 'exact times get no such allowance' 'true 0x2000' <<<"$batches"
verdict 'nor do rare samples that alternate lose any' 'false 0x1000' $INEXACT < <(for _ in 1 2 3; do
	printf '%s\n' 'sample address=0x1000 op=store' "$PAUSE" \
		"sample address=0x1008 op=store $OTHER" "$PAUSE"
done)
check_answer 'of theirs' '[6]' '[.rows[].conflicts]' --by sharing trace

# HitM, detail samples and weights

loads="$(alternate 50 "address=0x1000 flags=$HITM" "address=0x1008 flags=$HITM $OTHER")
sample count=20 threads=2 address=0x2000 flags=$HITM
sample count=900 threads=2 address=0x3000"
verdict "Intel's loads alone are judged by HitM" 'false 0x1000, true 0x2000' event=loads <<<"$loads"
verdict "AMD's HitM proves no write" '' $AMD <<<"$loads"
verdict 'and does not lift a line that was written once' 'true 0x2000, turns 0x1000' $AMD <<END
sample address=0x1000 op=store
sample count=1000 threads=2 address=0x1000 flags=$HITM
sample count=10 threads=2 address=0x2000 op=store
END

fight() {
	echo 'weigh weight=100 detail=10'
	echo 'weigh weight=100 detail=10 cpu=1'
	alternate 20 'address=0x1000 op=store' "address=0x1008 $OTHER" "$@"
}
readonly COUNTS='.rows[0] | [.samples, .conflicts, .hitm, ([.accesses[].loads] | add)]'
fight | two_cpus $DETAILED
check_answer 'a fight without detail samples' '[40,38,0,20]' "$COUNTS" --by sharing trace
fight "count=3 address=0x1008 $OTHER flags=$DETAIL level=l1" \
	"address=0x1008 $OTHER flags=$DETAIL_HITM level=l3" | two_cpus $DETAILED
check_answer 'they add HitM, and no loads or conflicts' '[40,38,20,20]' "$COUNTS" --by sharing trace
for case in '10 false 0x1000, true 0x2000' '1000 true 0x2000, false 0x1000'; do
	verdict "their HitM rank by their own weight, ${case%% *}" "${case#* }" $DETAILED <<END
$(fight)
weigh weight=100 detail=${case%% *}
weigh weight=100 detail=${case%% *} cpu=1
sample count=100 threads=2 address=0x2000 flags=$DETAIL_HITM level=l3
END
done
thinned="sample count=6000 threads=2 address=0x1000 op=store
weigh weight=100000 causes=1
weigh weight=100000 causes=1 cpu=1
sample count=20 threads=2 address=0x2000 op=store"
for fields in '' $INEXACT; do
	verdict "a fight that was sampled sparsely ranks by its weight $fields" \
		'true 0x2000, true 0x1000' "$fields" <<<"$thinned"
done

# Processes

# mapped NAME EXPECTED MMAP-SETTINGS MMAP-SETTINGS: two processes write 0x11000 and 0x7f0002008.
mapped() {
	verdict "$1" "$2" <<END
mmap from=0x10000 to=0x14000 offset=0x1000 name=/file device=1 inode=7 prot=rws $3
mmap from=0x7f0000000 to=0x7f0004000 pid=200 name=/file device=1 inode=7 prot=rws $4
$(alternate 150 'address=0x11000 op=store' 'address=0x7f0002008 op=store pid=200 cpu=1')
END
}
mapped 'a file at two addresses and offsets' 'false 0x11000' '' ''
check_answer 'with each process and its address' '[2,8192,[[100,"0x11000"],[200,"0x7f0002008"]]]' \
	'.rows[0] | [.processes, .file_offset, [.accesses[] | [.pid, .address]]]' --by sharing trace
mapped 'under two names' 'false 0x11000' '' name=/link
mapped 'System V segment 0' 'false 0x11000' 'name=/SYSV0 inode=0' 'name=/SYSV0 inode=0'
mapped 'but not another offset' '' '' offset=0x1000
mapped 'nor another file of that name' '' '' inode=8
mapped "nor the kernel's rings, which all have one inode" '' name=anon_inode:ring name=anon_inode:ring
mapped 'nor private copies' '' prot=rw prot=rw
mapped 'nor a private copy of a shared file' '' '' prot=rw

# forked NAME EXPECTED MMAP-SETTINGS
forked() {
	verdict "$1" "$2" <<END
mmap from=0x1000 to=0x2000 $3
fork pid=200
$(alternate 150 'address=0x1000 op=store' 'address=0x1008 op=store pid=200 cpu=1')
END
}
forked 'shared memory that a child inherits' 'false 0x1000' 'prot=rws name=/dev/zero device=1 inode=3'
forked 'even if the trace does not identify it' 'false 0x1000' 'prot=rws name=/dev/zero'
forked 'but not memory that is copied on write' '' ''

processes=$(alternate 50 'address=0x1000 op=store paddr=0x5000' \
	'address=0x1008 op=store paddr=0x5008 pid=200 cpu=1')
verdict 'nor one address in two processes' '' <<<"$processes"
verdict 'unless --phys shows it to be one line' 'false 0x1000' '' --phys <<<"$processes"

# As in files saved by cat, no sideband introduces these processes.
verdict 'unknown processes are the same in both passes' 'true 0x2000' <<'END'
sample count=100 address=0x1000 pid=200
sample count=100 address=0x1000 pid=300 cpu=1
sample count=50 threads=2 address=0x2000 op=store pid=400
sample count=100 address=0x1000 pid=500 cpu=1
END

# The all-clear

# caveat NAME CAVEATS REGEX REPORT-ARGUMENTS...: JSON and text both withhold the all-clear.
caveat() {
	local text

	text=$(addrtrace report --by sharing "${@:4}")
	check_answer "$1" "false $2" '"\(.conclusive) \(.caveats | join(" "))"' --by sharing "${@:4}"
	check "$1: the text says why" grep -qzE -- "$3.*cannot show" <<<"$text"
	check_status "$1: and gives no all-clear" 1 grep -q 'No cache line' <<<"$text"
}

apart=$(side_by_side 150 0x1038)
two_cpus <<<"$apart"
check_answer 'a sound trace gets the all-clear' '[true,[],[]]' '[.conclusive, .caveats, .rows]' \
	--by sharing trace
check_output 'in the text too' '^No cache line' addrtrace report --by sharing trace
caveat 'but not with --range' filtered 'filters' --range 0x1000+0x100 trace
caveat 'nor with --time' filtered 'filters' --time 0-1s trace

reading='sample count=400 threads=2 address=0x1000'
two_cpus <<<"$reading"
caveat 'nor with --op load' filtered 'filters' --op load trace
two_cpus 'event=l3-miss fields=0x5' <<<"$reading"
caveat 'nor without stores and HitM' no_writes 'no stores' trace
two_cpus "event=loads $AMD" <<<"$reading"
caveat "nor with AMD's loads" no_writes 'no HitM that proves' trace
two_cpus event=loads <<<"$reading"
caveat "nor with Intel's" no_stores 'no stores' trace
for event in stores tlb-miss; do
	two_cpus event=$event <<<"$apart"
	caveat "nor with -e $event" partial_event 'default event' trace
done
side_by_side 150 0x1000 cpu=0 | two_cpus
caveat 'nor from one CPU' one_cpu 'one CPU' trace
side_by_side 150 0x1000 tid=100 | two_cpus
caveat 'nor from one thread' one_thread 'one thread' trace
two_cpus <<<"$(side_by_side 5 0x1038)
sample count=9000 address=0x1038 op=store"
caveat 'nor from a few samples of the second' few_samples 'Too few' trace
two_cpus </dev/null
check_answer 'nor from none' '[false,["few_samples"]]' '[.conclusive, .caveats]' \
	--by sharing trace 2>/dev/null

mapped 'an old trace does not join files by name' '' device=0 device=0
caveat 'and says so' unknown_files 'which files' trace
mapped 'a trace that can join them' 'false 0x11000' '' ''
addrtrace export --format raw -o raw trace
caveat 'cannot once it is as cat saves it' no_mappings 'lacks mappings' raw

# Size

two_cpus <<<'sample count=120000 threads=60000 address=0x1000 op=store'
check_equal '60,000 threads on a line take under 5 s of CPU time' '[60000,119998]' \
	"$(ulimit -t 5 && answer '.rows[0] | [.threads, .conflicts]' --by sharing trace)"

# So many lines that --by cacheline starts again with a shortlist.
two_cpus <<END
sample count=7 threads=2 address=0x1000 op=store
$(seq -f 'sample address=0x1000 paddr=%.0f' 64 64 2200000)
sample count=5 address=0x2000
END
for key in sharing cacheline page hugepage; do
	check_output "--by $key --phys counts the samples that it cannot place" \
		'leave out 12 samples without a physical address' \
		addrtrace report --by $key --phys trace
done
check_answer 'which are in the rows without --phys' '[]' .notes --by page trace
