#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each export format, against another view of the same samples or against its reader.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/perf-export.sh
. "$TOP/tests/perf-export.sh"
# shellcheck source=tests/manual.sh
. "$TOP/tests/manual.sh"

quietly() {
	addrtrace "$@" 2>/dev/null
}

# check_same NAME FILE FILE: they are equal, and not empty.
check_same() {
	cat "$2" >expected
	cat "$3" >got
	[ -s expected ] || echo "nothing to compare" >expected
	check "$1" cmp expected got
}

synth -o addrtrace.data --cat cpu --samples 20000 --cpus 3 --loss
synth -o pebs --model pebs
blocks docs/export.md >commands
install -m 644 /dev/null samples.csv
check "the commands in the manual run" bash -eo pipefail commands
check_equal "an export is private, also in place of a file that was not" 600 "$(stat -c %a samples.csv)"

# csv and jsonl
check_output "csv begins with the promised columns" \
	'^time_ns,cpu,pid,tid,ip,vaddr,paddr,op,level,latency,' head -n 1 samples.csv
check_equal "csv has a line for each sample" 20001 "$(wc -l <samples.csv)"
check "csv is in time order" sort -c -s -n -t , -k 1,1 samples.csv
check_output "absent fields are empty cells" \
	'^[0-9]+,0,4242,4242,0x[0-9a-f]+,0x[0-9a-f]+,,load,,,,,,,,,,0,102,synth,102$' \
	addrtrace export -f csv pebs
check_same "jsonl says what csv says" <(tail -n +2 samples.csv) \
	<(quietly export -f jsonl | jq -r --arg keys "$(head -n 1 samples.csv)" \
		'[.[$keys | split(",")[]] | ({"true": 1, "false": 0}[tostring] // .)] | join(",")')
check_same "dump says what csv says" \
	<(awk -F , 'NR > 1 { print $2, $3, $4, $5, $6, $7, $8, $11, $9, $10 ? $10 : "-" }' samples.csv) \
	<(addrtrace dump | awk '!/^#/ { print $2, $3, $4, $5, $6, $7, $8, $9, $10, $11 }')
check_output "loss is mentioned" '30 samples lost' addrtrace export -o again.csv
check "the extension chooses the format" cmp samples.csv again.csv
printf '%s\n' stream 'sample address=1' 'halt halted=2 duration=1000' 'lost count=0' \
	'halt halted=0x10' | scripted >gaps
for format in csv jsonl dinero perf; do
	check_equal "$format mentions throttling, stalls and a missing unit" 3 \
		"$(addrtrace export -f $format -o out gaps 2>&1 |
			grep -cE 'throttled to a halt for|stood still 1 time|CPU 0 had no sampling unit')"
done

synth -o named --samples 2 --comm $'=a,"\e[2J\xff'
check_equal "a name is no formula in csv" '"'\''=a,""\x1b[2J\xff"' \
	"$(addrtrace export -f csv named | tail -n 1 | cut -d , -f 20,21)"
check_equal "a name is text in jsonl" '=a,"\x1b[2J\xff' \
	"$(addrtrace export -f jsonl named | tail -n 1 | jq -r .comm)"
check_equal "a name sends nothing to the terminal" 0 \
	"$({ addrtrace dump --sideband named && addrtrace info named; } | LC_ALL=C grep -c '[^ -~]')"
scripted >strangers <<'END'
stream
exec name=app
fork tid=101
comm tid=101 name=worker
exec pid=200 name=other
sample address=1 tid=101
sample address=1 pid=200 tid=101
sample address=1 tid=102
comm name=renamed
sample address=1
sample address=1 tid=102
sample address=1 tid=103
END
check_same "threads that the sideband missed have the names that the report gives" \
	<(addrtrace report --json --by thread strangers | jq -r '.rows[] | "\(.pid),\(.tid),\(.thread)"' | sort) \
	<(addrtrace export -f csv strangers | tail -n +2 | cut -d , -f 3,4,20 | sort -u)

# raw
check_same "raw is what cat would have saved" <(cat cpu0 cpu1 cpu2) samples.raw
{
	blocks docs/export.md '' python
	echo 'for c, s in zip(cpus, samples):
    print("%d,%d,%d,%d,%#x,%#x,%#x,%s,%d,%d,%d" % (s["time"], c, s["pid"], s["tid"], s["ip"],
          s["vaddr"], s["paddr"], ("", "load", "store", "rmw")[s["flags"] & 3], s["latency"],
          s["size"], 1 << int(s["page_shift"])))'
} >snippet
check_same "numpy reads raw with the manual's dtype" \
	<(awk -F , -v OFS=, 'NR > 1 { print $1, $2, $3, $4, $5, $6, $7, $8, $10 + 0, $11, $12 }' samples.csv | sort) \
	<(/usr/bin/python3 snippet | sort)
addrtrace export -f raw --op store --time 1ms-20ms --cpu 0,2 -o some.raw
check "a filtered raw export balances" addrtrace info some.raw
check_same "and holds what passed" <(addrtrace dump some.raw | grep -v '^#') \
	<(addrtrace dump --op store --time 1ms-20ms --cpu 0,2 | grep -v '^#')

# perf
check_perf_export addrtrace.data sample_program
check_output "perf has the losses" 'Total Lost Samples: 30$' cat mem.txt
check_output "perf has the node without CPUs" '^# +1 \[4G\]: 1$' \
	perf report -i perf.data --header-only -I
check_same "perf reads the same from a pipe" <(perf script -i perf.data -F comm,event,time,ip,sym) \
	<(addrtrace export -f perf | perf script -i - -F comm,event,time,ip,sym)
# Intel's default event, at one of the instructions of synth's trace.
ip=ip=0x$(perf script -i perf.data -F ip,sym | awk '$2 == "sample_program" { ip = $1 } END { print ip }')
range=$(addrtrace dump --sideband | awk '$8 == "r-xp" { print $7 }')
scripted >detailed <<END
stream fields=0x3fff
memory from=0 to=0x100000
exec name=synth
mmap from=${range%-*} to=${range#*-} prot=rx name='$TOP/build/support/synth'
mmap from=0x1000 to=0x4000 name=[heap]
weigh weight=100 detail=250
sample count=600 $ip address=0x1000 paddr=0x1000
sample count=400 $ip address=0x2000 paddr=0x2000 op=store level=l1
sample count=180 $ip address=0x1000 paddr=0x1000 level=l1 latency=4 flags=0x4100
sample count=20 $ip address=0x3000 paddr=0x3000 level=dram latency=304 flags=0x4100
sample count=7 $ip address=0x3000 paddr=0x3000 level=l3 latency=90 flags=0x4300
END
check_perf_export detailed sample_program
synth --cat plain --model pebs
addrtrace export -f perf plain0 plain1 >plain.data
check_equal "perf c2c reads what cat saved, without complaint" \
	"  Total records                     :       1000" \
	"$(perf c2c report -i plain.data --stdio 2>&1 | sed -n 4p)"
# A stream whose START is lost comes out of a raw export with one that says nothing.
printf '%s\n' stream stream 'sample count=4 threads=2 address=1' | scripted |
	addrtrace export -f raw -o headless -
dd if=/dev/zero of=headless bs=1 seek=20 count=28 conv=notrunc status=none
check_equal "a stream without settings takes another's weight in report, csv and perf" "400 100 100" \
	"$({
		quietly report --json headless | jq .estimate
		quietly export -f jsonl headless | jq .weight | sort -u
		quietly export -f perf headless | perf script -i - -F period | sort -u
	} | xargs)"

# Simulators. check_lines FORMAT COLUMN LOAD STORE [OPTION]: printf formats of address, size, time.
check_lines() {
	check_same "$1 ${5:-}" <(awk -F , -v column="$2" -v load="$3\n" -v store="$4\n" 'NR > 1 {
		first = first ? first : $1
		if ($8 != "store") printf load, substr($column, 3), $11, $1 - first
		if ($8 != "load") printf store, substr($column, 3), $11, $1 - first
	}' samples.csv) <(quietly export -f "$1" "${@:5}")
}
check_lines dinero 6 'r %s %x' 'w %s %x'
check_lines dinero 7 'r %s %x' 'w %s %x' --phys
check_lines ramulator 6 '0x%s R' '0x%s W'
check_lines ramulator2 6 'LD 0x%s' 'ST 0x%s'
check_lines dramsim3 7 '0x%s READ %.0s%d' '0x%s WRITE %.0s%d' --phys
check_same "lackey" <(awk -F , 'NR > 1 {
	printf " %s %s,%d\n", $8 == "load" ? "L" : $8 == "store" ? "S" : "M", substr($6, 3), $11
}' samples.csv) <(quietly export -f lackey)
shapes() {
	sed -E '/^(I|==)/d; s/[0-9a-f]{8,},[0-9]+$/ADDRESS,SIZE/' | sort -u
}
check_same "lackey's lines have the shapes of valgrind's" \
	<(valgrind --tool=lackey --trace-mem=yes --log-fd=1 true | shapes) \
	<(quietly export -f lackey --phys | shapes)
check_equal "a simulator's user is told once that these are samples" 1 \
	"$(addrtrace export -f dinero 2>&1 | grep -c 'not every access')"

# Refusals
cp samples.csv kept.csv
check_refused "--phys needs physical addresses" 'record with --phys' \
	addrtrace export -f dinero --phys -o kept.csv pebs
check "a refusal leaves the output alone" cmp samples.csv kept.csv
check_refused "a format must be chosen" 'csv, jsonl, raw' addrtrace export
check_refused "a slip gets a suggestion" 'jsonl' addrtrace export -f json
ln pebs link
check_refused "the trace is not overwritten" 'would overwrite' addrtrace export -f csv -o link pebs
check "and is still sound" addrtrace info pebs
check_refused "a full disk is an error" 'No space left' addrtrace export -f csv -o /dev/full
