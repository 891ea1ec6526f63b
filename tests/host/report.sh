#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the reports count, on scripted traces whose every answer is known.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly KEYS=(level function line symbol mapping page hugepage cacheline node thread cpu sharing)

scripted >basic <<'END'
stream node=0
stream node=1
memory node=0 from=0 to=0x40000000
memory node=1 from=0x40000000 to=0x80000000
memory node=2 from=0x100000000 to=0x200000000
exec name=app
mmap from=0x10000000 to=0x10400000 name=[heap]
fork tid=101
comm tid=101 name=worker
sample count=50 address=0x10000000 level=l1 latency=4 paddr=0x1000
sample count=30 address=0x10000040 level=l1 op=store paddr=0x1040 cpu=1 tid=101
sample count=15 address=0x10001000 level=l2 latency=14 paddr=0x40000000
sample count=5 address=0x10200000 level=cxl latency=600 paddr=0x100000000 flags=0xf0
END

check_answer 'levels, from near to far' '[["l1",80,8000],["l2",15,1500],["cxl",5,500]]' \
	'[.rows[] | [.level, .samples, .estimate]]' --by level basic
check_answer 'remote and TLB misses by level' '[100,100,null]' \
	'.rows | [.[2].remote_percent, .[2].tlb_miss_percent, .[0].remote_percent]' --by level basic
check_answer 'latency percentiles' '{"p50":4,"p90":14,"p99":600,"p99.9":600,"max":600}' \
	.latency basic
check_answer 'pages' '[["0x10000000",80],["0x10001000",15],["0x10200000",5]]' \
	'[.rows[] | [.address, .percent]]' --by page basic
check_answer 'huge pages' '[95,5]' '[.rows[].samples]' --by hugepage basic
check_answer 'cache lines' '[50,30,15,5]' '[.rows[].samples]' --by cacheline basic
check_answer 'physical pages' '["0x1000","0x40000000","0x100000000"]' '[.rows[].paddr]' \
	--by page --phys basic
check_answer 'misses are counted among loads' '[30,28.5714,7.14286]' \
	'.rows[0] | [.store_percent, .l1_miss_percent, .l3_miss_percent]' --by mapping basic
check_answer 'threads' '[[100,"app",70],[101,"worker",30]]' \
	'[.rows[] | [.tid, .thread, .samples]]' --by thread basic
check_answer 'nodes, one without CPUs' '[[0,"0",80,37.5],[1,"1",15,100],[2,"none",5,100]]' \
	'[.rows[] | [.node, .cpus, .samples, .foreign_percent]]' --by node basic
check_answer 'shares are of what passes the filters' '[20,75]' '[.samples, .rows[0].percent]' \
	--by page --latency 10 basic
check_answer '--top cuts the rows and says how many there are' '[1,3]' \
	'[(.rows | length), .rows_total]' --by page --top 1 basic
check_output 'the table says so too' 'first 1 of 3 pages' addrtrace report --by page -n 1 basic
check_output 'a key as people type it' '0x10000040' addrtrace report --by Cache-Line basic
check_refused 'a slip gets a suggestion' 'sharing' addrtrace report --by shareing basic
check_refused '--phys with a key that it means nothing to' 'goes with' \
	addrtrace report --by function --phys basic
check_equal 'a pipe gives what the file gives' "$(addrtrace report --by sharing basic)" \
	"$(addrtrace report --by sharing - < <(cat basic))"
check_between 'the summary fits a screen' 10 36 "$(addrtrace report basic | wc -l)"

scripted >hybrid <<'END'
stream weight=1000
stream weight=10
sample count=2 address=0x1000
sample count=50 address=0x2000 cpu=1
END
check_answer 'each CPU has its own weight' '[2500,"0x1000",80]' \
	'[.estimate, .rows[0].address, .rows[0].percent]' --by page hybrid
check_answer 'CPUs, ranked by weight' '[[0,2,2000,80],[1,50,500,20]]' \
	'[.rows[] | [.cpu, .samples, .estimate, .percent]]' --by cpu hybrid
printf 'stream event=loads\nstream unit=tracked-loads event=loads\nsample address=1 cpu=1\n' |
	scripted >tracked
check_output 'tracked loads give a lower bound' 'at least 100 loads' addrtrace report tracked
printf 'stream backend=ibs unit=ops weight=2048\nsample address=1\n' | scripted >dense
check_output 'a short IBS period gives an estimate too' 'about 2.05k loads' addrtrace report dense
printf 'stream unit=cycles\nsample address=1\n' | scripted >cycles
check_answer 'cycles give no estimate' '[null,null]' '[.estimate, .rows[0].estimate]' --by page cycles

scripted >gaps <<'END'
stream
sample count=300 address=0x1000
lost count=100 duration=100000
lost count=0
halt halted=2 duration=500000
halt halted=1 duration=100000
END
check_answer 'loss, stalls, throttling and pauses' '[100,25,1,50,100000]' \
	'[.lost, .lost_percent, .stalls, .throttled_percent, .paused_ns]' gaps
check_output 'loss in words' '100 samples lost \(25.0%\)' addrtrace report gaps
check_output 'a whole trace has no gaps' '^Gaps: +nothing lost or throttled$' addrtrace report basic

scripted >unitless <<'END'
stream
stream
stream
halt cpu=1 halted=0x10 duration=500000
sample count=9 threads=3 address=0x1000
END
check_output 'a CPU that lacked its unit for a while is named' '^Gaps: +CPU 1 had no sampling unit' \
	addrtrace report unitless
check_output 'by info too' '^Gaps +CPU 1 had no sampling unit' addrtrace info unitless
check_equal 'and in its JSON' '[false,true,false]' \
	"$(addrtrace info --json unitless | jq -c '[.cpus[].unavailable]')"
check_answer 'that is no pause, and the estimate admits it' '[[1],0,true]' \
	'[.unavailable_cpus, .paused_ns, (.estimate_means | test("gaps"))]' -C 1 unitless
check_answer 'it is no gap of the other CPUs' '[]' .unavailable_cpus -C 0,2 unitless

# More blocks than get a full row, so that two passes are needed.
scripted >wide <<'END'
stream
sample count=7 address=0x10005000 op=store
sample count=100000 address=0x10000000 step=4096
sample count=3 address=0x10009000
END
check_answer 'many lines' '[100000,["0x10005000",8,87.5],["0x10009000",4,0],["0x10000000",1,0]]' \
	'[.rows_total, (.rows[] | [.address, .samples, .store_percent])]' --by cacheline -n 3 wide
check_answer 'all of many pages' 100010 '[.rows[].samples] | add' --by page --top all wide
check_equal 'all of many pages, as a table' 100000 \
	"$(addrtrace report --by page --top all wide | grep -c 0x)"

# A variable of synth's, on the least sampled page. It is read-only, so its address is its offset.
synth=$(command -v synth)
offset=0x$(nm "$synth" | awk '$3 == "_IO_stdin_used" { print $1 }')
scripted >late <<END
stream
mmap from=0x400000 to=0x500000 prot=r name=$synth
sample count=4000 address=0x10000000 step=2048
sample address=$((0x400000 + offset))
END
check_output 'a column that only a late row fills is still there' 'synth +[.a-zA-Z_]' \
	addrtrace report --by page --top all late

scripted >wider <<'END'
stream
sample count=5 address=0x10000140
sample count=18000000 address=0x10000000 step=64
sample count=3 address=0x50000000
END
(
	ulimit -v 1000000
	check_answer 'more lines than fit in memory at once' '[18000000,["0x10000140",6],["0x50000000",4]]' \
		'[.rows_total, (.rows[] | [.address, .samples])]' --by cacheline -n 2 wider
)

scripted >remapped <<'END'
stream
exec name=shell
mmap from=0x10000 to=0x20000 name=/data/first
sample count=1 address=0x18000
mmap from=0x18000 to=0x19000 name=/data/second
sample count=2 address=0x18000
sample count=4 address=0x19000
fork pid=200
mmap from=0x18000 to=0x19000 name=/data/third
sample count=8 address=0x18000 pid=200
exec pid=200 name=child
sample count=16 address=0x18000 pid=200
exit pid=200
fork pid=200
sample count=32 address=0x18000 pid=200
sample count=64 address=0xffffffff81000000
END
check_answer 'mappings follow remapping, fork, exec and the reuse of a pid' \
	'64 [kernel] [kernel];32 shell /data/third;16 child [unknown];8 shell /data/second;5 shell /data/first;2 shell /data/second' \
	'[.rows[] | "\(.samples) \(.process) \(.mapping)"] | join(";")' --by mapping remapped
check_answer 'a page that is mapped again is another page' 7 .rows_total --by page remapped

# Reports take the CPUs in turns, and not sample by sample.
scripted >turns <<'END'
stream
stream
stream
mmap from=0x10000 to=0x20000 name=/data/first
sample count=30000 threads=3 address=0x18000
mmap from=0x18000 to=0x19000 name=/data/second
sample address=0x18000 cpu=2
mmap from=0x18000 to=0x19000 name=/data/third
sample count=20000 threads=2 address=0x18000 cpu=1
sample address=0x30000 paddr=0x5000 pid=300 cpu=2
sample address=0x40000 paddr=0x5000 pid=200 cpu=1
sample address=0x50000 paddr=0x5000 pid=400 cpu=0
END
check_answer 'every CPU sees a mapping change at its time' '[30000,20000,1]' \
	'[.rows[] | select(.pid == 100) | .samples]' --by mapping turns
check_answer 'a physical page is named after its earliest sample' '[300,"0x30000",3]' \
	'.rows[0] | [.pid, .address, .samples]' --by page --phys turns
check_answer '--range works where a report needs no addresses' 2 .samples \
	--by thread --range 0x30000-0x40001 turns

scripted >merged <<'END'
stream
mmap from=0x300000 to=0x400000
mmap from=0x100000 to=0x400000
sample count=2 address=0x100000
sample count=1 address=0x300000
END
check_answer 'allocations that the kernel merged stay apart' \
	'[["0x100000",2097152],["0x300000",1048576]]' '[.rows[] | [.address, .size]]' \
	--by mapping merged
scripted >unnamed-heap <<'END'
stream
exec name=app
mmap from=0x400000 to=0x402000 name=/data/app
mmap from=0x402000 to=0x404000
mmap from=0x7f0000000000 to=0x7f0000001000
mmap from=0x900000 to=0x921000
mmap from=0x800000 to=0x801000
sample count=3 address=0x900000
sample count=2 address=0x7f0000000000
sample count=1 address=0x800000
END
check_answer 'the heap is known before the kernel names it' '["[heap]","[anon]","[anon]"]' \
	'[.rows[].mapping]' --by mapping unnamed-heap
printf 'stream\nforget count=3\nsample address=1\n' | scripted >forgetful
check_output 'lost sideband is reported' '3 notes of mappings' addrtrace report forgetful

printf 'stream fields=0x1\nsample address=1\n' | scripted >bare
check_refused 'no levels: says which event' 'record with the default event' \
	addrtrace report --by level bare
check_refused 'no physical addresses: says which option' '--phys' addrtrace report --by node bare
check_output 'the summary says what is missing' 'no level or latency.*default event' addrtrace report bare

printf 'stream\nmemory from=0 to=4096\n' | scripted >empty
for key in "${KEYS[@]}"; do
	check_output "empty trace by $key: a sentence" 'no samples' addrtrace report --by "$key" empty
	check_answer "empty trace by $key: JSON" '[0,[]]' '[.samples, .rows]' --by "$key" empty \
		2>/dev/null
done

addrtrace export --format raw -C 0 -o saved basic
check_output 'a file saved by cat has no names, and the report says so' 'saved by cat' \
	addrtrace report saved
check_answer 'it has pages all the same' '[50,15,5]' '[.rows[].samples]' --by page saved
check_refused 'and no nodes' 'memory map' addrtrace report --by node saved
{ head -c 60 basic && printf damage && tail -c +67 basic; } >faceless
check_answer 'a recording whose machine is damaged is not taken for one' '["[heap]",[]]' \
	'[.rows[0].mapping, .notes]' --by mapping faceless 2>/dev/null
head -c -40 basic >short
check_status 'a cut file is reported by the exit status' 3 addrtrace report short
synth -n 100000 -o long
head -c 300000 long >half
addrtrace report --by thread half >text 2>/dev/null
check 'and among the gaps' grep -q '^Gaps: .*cut off' text
check_answer 'and in JSON' true '.problems | any(test("cut off"))' --by thread half 2>/dev/null
check_answer 'a sound file has no problems' '[]' .problems basic

scripted >hostile <<'END'
stream
stream
exec name='\033]0;x\a"\n\377'
mmap from=0x1000 to=0x2000 prot=rx name='/\033[2J/"\r\233\342\200\256'
sample count=9 threads=2 address=0x1000 ip=0x1000 op=store
END
for key in function line mapping page hugepage thread sharing; do
	addrtrace report --by "$key" hostile >text 2>&1
	check "names stay text by $key" grep -q '\\x[0-9a-f][0-9a-f]' text
	check_equal "and nothing but text by $key" 0 "$(LC_ALL=C grep -c '[^ -~]' text)"
	check_answer "and JSON by $key" 9 '[.rows[].samples] | add' --by "$key" hostile 2>/dev/null
done
