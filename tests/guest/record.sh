#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How a recording begins and ends, and where it goes.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

WORK=(known-array 200000)

check_output "record ends with samples and losses" '^addrtrace: [1-9][0-9]* samples, 0 lost' \
	record -- "${WORK[@]}"
said=$(grep -oP '\d+(?= samples,)' .output)
check "the file holds as many" trace_is ".written == $said"
check_status "it exits as the command did" 7 record sh -c 'exit 7'
check_status "or as a shell would after a signal" 137 record sh -c 'kill -9 $$'
check_equal "the command inherits no descriptor, limit or signal handling of the recorder's" \
	"$(ulimit -Sn 100 && sh -c 'ls /proc/$$/fd; ulimit -n; grep ^Sig[BI] /proc/self/status')" \
	"$(ulimit -Sn 100 && record -q sh -c 'ls /proc/$$/fd; ulimit -n; grep ^Sig[BI] /proc/self/status' 2>log)"
check "a low descriptor limit is no obstacle" bash -c "ulimit -n 12; addrtrace record true"

mkdir out
echo precious >out/old
chmod 644 out/old
check_status "a missing command gives 127" 127 record -o out/old no-such-program
check_status "one that cannot be executed gives 126" 126 record -o out/old out/old
check_status "a refusal gives 1" 1 record -c 3 -o out/old touch ran
record -o out/new no-such-program 2>log
check_equal "these leave the directory as it was" "old precious 644" \
	"$(ls -A out) $(<out/old) $(stat -c %a out/old)"
check_refused "an unwritable output is refused" 'cannot write to none/x' record -o none/x touch ran
check_refused "so is a full device" 'No space' record -o /dev/full touch ran
check "none of them ran the command" test ! -e ran

exec {earlier}<out/old
ln -s out/old link
record -q -o link true 2>log
check_equal "a link is followed, and the file becomes private" "out/old 600" \
	"$(readlink link) $(stat -c %a out/old)"
check "it is the trace" trace_is true out/old
check_equal "whoever had the old file open does not see it" precious "$(cat <&$earlier)"
exec {earlier}<&-
mkfifo -m 644 fifo
cat fifo >from-fifo &
record -q -o fifo "${WORK[@]}" >/dev/null
wait $!
check "a fifo carries the trace" trace_is '.written > 0' from-fifo
record -q -o /dev/null true 2>log
check_equal "fifos and devices stay as they were" "prw-r--r-- crw-rw-rw-" \
	"$(stat -c %A fifo /dev/null | xargs)"
record -o - "${WORK[@]}" 2>log | cat >piped
check "the command's output stays out of a trace on stdout" trace_is '.written > 0' piped
check "and goes to stderr" grep -q '^0x' log

chmod 1777 .
protected=$(</proc/sys/fs/protected_regular)
echo 2 >/proc/sys/fs/protected_regular
rm addrtrace.data # It is root's, so the caller may not replace it.
export SUDO_UID=65534 SUDO_GID=65534
check_equal "under sudo the command runs as the caller, who owns the trace" \
	"uid=65534(nobody) gid=65534(nogroup) groups=65534(nogroup) 65534 600" \
	"$(record -q id 2>log) $(stat -c '%u %a' addrtrace.data)"
check_equal "--user root keeps root, and may replace that trace in a sticky directory" \
	0 "$(record -q --user root id -u 2>log)"
unset SUDO_UID SUDO_GID
echo "$protected" >/proc/sys/fs/protected_regular

taskset -c 0 known-array 1000000000000 >/dev/null &
first=$!
taskset -c 1 known-array 1000000000000 >/dev/null &
second=$!
check "--max-samples ends a recording" record -a --raw --max-samples 777
check "at exactly that count, with the books balanced" trace_is '.written == 777'
check_equal "and with both CPUs in it" "0 1" "$(column cpu)"
end_jobs $second
check "--max-size ends a recording" record -a --max-size 20k
check_between "soon after that size" 20480 1000000 "$(stat -c %s addrtrace.data)"
check "--delay and --duration" record -C 0 --delay 1s --duration 500ms
started=$(addrtrace info --json addrtrace.data | jq .start_ns)
read -ra times < <(addrtrace export --format csv addrtrace.data | sed -n '2p;$p' | cut -d, -f1 | xargs)
check_between "sampling begins after the delay" 1000 2000 $(((times[0] - started) / 1000000))
check_between "and ends after the duration" 1300 2500 $(((times[1] - started) / 1000000))
check_output "throttling is reported with its remedy" 'throttled for .*--max-overhead' \
	record -a --max-overhead 1 --duration 1s

for signal in INT TERM HUP; do
	record_behind -a
	wait_until $PATIENCE status_is '.written > 0'
	kill -$signal "$recorder"
	check "SIG$signal ends a recording" wait "$recorder"
	check "which is complete" trace_is '.written > 0'
done
record_behind sleep 100
kill -TERM "$recorder"
check_status "a signal is passed on to the command" 143 wait "$recorder"
record_behind -a
addrtrace stop
check "addrtrace stop ends a recording" wait "$recorder"
check "which says so" grep -q 'ended from outside' log
check_output "a command outlives its trace" '^survived' \
	record --duration 100ms sh -c 'sleep 1; echo survived'

record_behind -a --buffer 48k
kill -STOP "$recorder"
wait_until $PATIENCE status_is '.lost > 0'
kill -CONT "$recorder"
kill "$recorder"
wait "$recorder"
check "losses are reported with the option to raise" grep -qE 'ring was full: raise --buffer' log

record_behind -a
wait_until $PATIENCE status_is '.written > 100'
addrtrace pause
taken=$(addrtrace status --json | jq .written)
sleep 1
kill -KILL "$recorder"
wait "$recorder" 2>/dev/null
check_equal "what was sampled a second before a kill is in the file" "$taken" \
	"$(addrtrace export --format csv addrtrace.data 2>log | grep -c '^[0-9]')"

mount -t tmpfs -o size=64k tmpfs out
check_refused "a full disk ends a recording" 'No space' record -a --no-compress -o out/trace
umount out
{ record -a -o - 2>log; echo $? >status; } | head -c 1000 >/dev/null
check_equal "so does a closed pipe" "1 1" "$(<status) $(grep -c 'Broken pipe' log)"
check "neither leaves a session behind" status_is '.state != "running"'

check_output "a terminal shows progress" $'samples, 0 lost, in [0-9.]+ s; [^\r]*\e\\[K\r' \
	script -qec "addrtrace record -a --duration 1.2s" /dev/null

press_ctrl_c() {
	rm -f addrtrace.data
	{ wait_until 30 test -s addrtrace.data && printf '\3'; } |
		env --default-signal script -qec "exec addrtrace record sleep 100" /dev/null
}
check_status "Ctrl-C ends the command" 130 press_ctrl_c
check "and completes the trace" trace_is true

record_behind -p $first
wait_until $PATIENCE status_is '.written > 0'
end_jobs $first
check "-p ends when the process does" wait "$recorder"
check_equal "and holds that process alone" "$first" "$(column pid)"
