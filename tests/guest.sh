# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For every guest test that samples. Most get it through the file for their kind of test:
# recording.sh, accuracy.sh, faults.sh or emulator.sh.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Seconds to wait for what must happen. The host may be busy, and otherwise this costs nothing.
readonly PATIENCE=120
TRACE=addrtrace.data
# shellcheck disable=SC2034 # The tests use it.
LOG=$EMULATOR_DIR/samples.log

is_ibs() {
	[ -e /sys/bus/event_source/devices/ibs_op ]
}

# The shortest period.
# shellcheck disable=SC2034 # The tests use it.
if is_ibs; then FLOOR=2048; else FLOOR=64; fi

# sample_densely IBS-PERIOD PEBS-PERIOD: sets PERIOD, and DENSE to the options for it. The default
# periods and budget are for silicon, which runs a hundred times as fast.
sample_densely() {
	if is_ibs; then PERIOD=$1; else PERIOD=$2; fi
	DENSE=(-c "$PERIOD" --max-overhead 90)
}

# record ARGUMENT...: with DENSE and RECORD_OPTIONS, which the arguments outrank.
RECORD_OPTIONS=()
record() {
	addrtrace record "${RECORD_OPTIONS[@]}" "${DENSE[@]}" "$@"
}

# record_behind ARGUMENT...: sets $recorder once it is under way. It writes $TRACE and "log".
record_behind() {
	rm -f "$TRACE"
	addrtrace record "${DENSE[@]}" -o "$TRACE" "$@" 2>log &
	# shellcheck disable=SC2034 # The tests use it.
	recorder=$!
	wait_until $PATIENCE test -s "$TRACE" || fail "record $* begins" "$(<log)"
}

# status_is JQ-CONDITION
status_is() {
	addrtrace status --json | json_is "$1"
}

# book NAME: the session's total so far.
book() {
	addrtrace status --json | jq "[.cpus[].$1] | add"
}

# check_at_rest NAME
check_at_rest() {
	check "$1" emuctl busy
}

# check_busy NAME REGEX [WRAPPER...]: the emulator says so, by its status and for that cause.
check_busy() {
	local said status=0

	said=$("${@:3}" emuctl busy) || status=$?
	check "$1" grep -E "^2 .*cpu [0-9]+ is busy: ($2)" <<<"$status ${said//$'\n'/; }"
}

# wrmsr CPU NUMBER VALUE: writes a register of the emulated CPU, which taints the guest's kernel.
wrmsr() {
	local shift bytes=''

	modprobe msr allow_writes=on
	for ((shift = 0; shift < 64; shift += 8)); do
		printf -v bytes '%s\\x%02x' "$bytes" $(($3 >> shift & 255))
	done
	printf %b "$bytes" | dd of="/dev/cpu/$1/msr" bs=8 seek=$(($2)) oflag=seek_bytes status=none
}

# end_jobs PID...
end_jobs() {
	kill "$@"
	wait "$@" || true
} 2>/dev/null

# Wants the debug kernel. It reports an object that is five seconds old, and the same in two scans.
check_no_leaks() {
	local kmemleak=/sys/kernel/debug/kmemleak

	check "the module unloads" rmmod addrtrace
	sleep 6
	check "kmemleak scans" sh -c "echo scan >$kmemleak && echo scan >$kmemleak"
	check_equal "nothing has leaked" "" "$(head -n 40 $kmemleak)"
}

# The emulator is slow on a CPU that samples, so the test's own commands keep off CPU 0.
keep_off_cpu0() {
	taskset -p 2 $$ >/dev/null
}
