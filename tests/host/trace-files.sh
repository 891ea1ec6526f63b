#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the reading commands make of whole, damaged, cut, piped, many and foreign files.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly DAMAGED=3 RECORD=48

# poke FILE OFFSET BYTES
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# fact JQ FILE...
fact() {
	addrtrace info --json "${@:2}" 2>/dev/null | jq -c "$1"
}

samples_sum() {
	addrtrace dump "$@" | grep -v '^#' | sha256sum
}

# check_damage NAME REGEX SAMPLES FILE...: it is reported, and that many samples are still read.
check_damage() {
	local status=0 count

	addrtrace dump "${@:4}" >out 2>err || status=$?
	count=$(grep -vc '^#' out)
	if [ $status -eq $DAMAGED ] && grep -qE "$2" err && [ "$count" -eq "$3" ]; then
		pass "$1"
	else
		fail "$1" "$(<err)" "exit status $status, $count samples"
	fi
}

synth -o whole --cat cpu --samples 49152 --loss --span 4096
all=$(samples_sum whole)
check "a whole file is sound" addrtrace info whole
check_equal "info has the books" '[74338,49152,24576,490,120]' \
	"$(fact '[.taken, .written, .filtered, .invalid, .lost]' whole)"
check_equal "info has the node without CPUs" '["0-1",""]' "$(fact '[.machine.nodes[].cpus]' whole)"
synth -o plain --samples 49152 --loss --span 4096 --no-compress
check_equal "an uncompressed file reads the same" "$all" "$(samples_sum plain)"
check_equal "a pipe reads the same" "$all" "$(synth -o - -n 49152 --loss --span 4096 | samples_sum -)"
check_equal "redirected input reads the same" "$all" "$(samples_sum - <whole)"
synth -o none --samples 0
check_output "a trace without samples says what to do" 'no samples: record' addrtrace dump none

# A recording of version 1, made on the emulated Zen 4, must read the same for good.
check_equal "format version 1 still gives the same records" dfe8bd579959f97c \
	"$(addrtrace export -f raw "$TOP/tests/data/version-1.data" | sha256sum | cut -c -16)"
check_equal "and the same sideband and machine" '[1,194,"addrtrace 0.1.0"]' \
	"$(fact '[.version, .sideband, .machine.recorder]' "$TOP/tests/data/version-1.data")"
check_output "and the same mappings" 'r-xp 0x4000 build-id=d5108df73bef37f0b600ae6f29266e246246f649 /usr/lib/x86_64-linux-gnu/liblzma' \
	addrtrace dump --sideband "$TOP/tests/data/version-1.data"

# Damage
size=$(stat -c %s whole)
cp whole hit
poke hit $((size * 13 / 24)) 'damage'
check_damage "a damaged chunk costs only itself" 'chunk at byte [0-9]+ is damaged' 45056 hit
check_status "info shows it" $DAMAGED addrtrace info hit
check_status "export shows it" $DAMAGED addrtrace export -f csv hit
check_equal "info --json lists it" true "$(fact '.problems | any(test("damaged"))' hit)"
{ head -c $((size * 13 / 24)) whole && tail -c +$((size * 13 / 24 + 100)) whole; } >short
check_damage "so does one with bytes missing" 'damaged' 45056 short
head -c $((size * 13 / 24)) whole >half
check_damage "a cut file reads up to the cut" 'cut off' 24576 half
check_equal "its books are counted from what is left" '[24576,60]' "$(fact '[.written, .lost]' half)"
cat whole whole >twice
check_damage "a second recording in a file is not ignored" 'what follows is skipped' 49152 twice

cp whole newer
poke newer 8 '\x03'
check_refused "a newer format is refused by name" 'version 3.*newer addrtrace' addrtrace info newer
: >empty
check_refused "an empty file" 'is empty' addrtrace dump empty
check_refused "a missing file" 'cannot open absent: No such file' addrtrace dump absent
check_refused "no file at all" 'no addrtrace.data here' addrtrace dump
check_refused "a directory" 'Is a directory' addrtrace dump .
check_refused "another kind of file" 'not a trace' addrtrace dump "$TOP/Makefile"
check_refused "an endless pipe of something else" 'not a trace' timeout 20 addrtrace dump <(yes)
check_refused "two recordings" 'name it alone' addrtrace dump whole plain

# Files saved by cat
check_equal "cat's files merge to the same samples" "$all" "$(samples_sum cpu1 empty cpu0)"
check_equal "also end to end in a pipe" "$all" "$(cat cpu0 cpu1 | samples_sum -)"
head -c $((RECORD * 1001)) cpu0 >first
{ head -c $RECORD cpu0 && tail -c +$((RECORD * 1001 + 1)) cpu0; } >second
check "one CPU's stream from two readers balances" addrtrace info second cpu1 first
check_equal "and is put in order" "$all" "$(samples_sum second cpu1 first)"
check_damage "a stream without totals" 'CPU 0 is cut off' 25576 first cpu1
{ head -c $((RECORD * 1001 + 17)) cpu0 && cat cpu1; } >torn
check_damage "a stream that follows half a record" 'within a record' 25576 torn
{ head -c $RECORD cpu0 && tail -c +$((RECORD * 11 + 1)) cpu0; } >gap
check_damage "samples that have gone missing" 'wrote 24576 samples.*holds 24566' 24566 gap
cp cpu0 cooked
poke cooked $(($(stat -c %s cpu0) - 40)) '\x01\x01\x01'
check_damage "books that do not balance" 'do not balance' 24576 cooked
cp cpu0 backwards
poke backwards $((RECORD * 5 + 14)) '\x01'
check_damage "time that runs backwards" 'not in time order' 24576 backwards
synth --cat other --seed 2
check_refused "streams of two sessions" 'different sessions' addrtrace dump cpu0 other1
check_refused "a stream named twice" 'same stream' addrtrace dump cpu0 cpu1 cpu0
cp cpu0 newer
poke newer 1 '\x02'
check_refused "newer records are refused by name" 'version 2' addrtrace dump newer
cp cpu0 huge
poke huge 16 '\x00\x20'
check_refused "a CPU past the limit" 'CPU 8192.*end at 8191' addrtrace dump huge

# Scale
mkdir many
synth -o many.data --cat many/cpu --cpus 1024 --samples 102400
check_equal "1,024 files are read under a limit of 10 descriptors" "$(samples_sum many.data)" \
	"$(ulimit -n 10 && samples_sum many/*)"
check_equal "and all are there" '[1024,102400]' "$(fact '[(.cpus | length), .samples]' many/*)"

# 4 million records are 192 MB, and as many sideband entries as this take 100 MB.
synth -o big --model pebs --cpus 1024 --samples 4096000 --tasks 1000000
for command in 'dump --sideband' 'export -f perf'; do
	read -ra words <<<"$command"
	/usr/bin/time -f %M -o memory addrtrace "${words[@]}" big >/dev/null
	check_between "$command of a large trace takes under 100 MB" 1 97656 "$(<memory)"
done

# Size, in hundredths of a byte
for case in pebs:450 ibs:1200; do
	synth -o sized --model "${case%:*}" --samples 200000
	check_between "a sample of ${case%:*} random updates is small" 1 "${case#*:}" \
		"$(fact '100 * .bytes / .samples | floor' sized)"
done

# Ctrl-C reaches both ends of a pipeline, and is meant for the recorder.
mkfifo pipe
env --default-signal=INT addrtrace dump - <pipe >interrupted &
{
	# More than a pipe holds, so the reader has begun.
	cat whole
	kill -INT $!
} >pipe
wait $!
check_equal "an interrupted reader of a pipe still prints" "$all" \
	"$(grep -v '^#' interrupted | sha256sum)"
