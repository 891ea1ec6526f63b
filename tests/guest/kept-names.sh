#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names that record keeps: of the kernel, of a rebuilt program, from a container, and under sudo.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly CALLER=65534 AS_CALLER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
readonly BUSIEST='.rows[0].function'
export ADDRTRACE_STORE=$SCRATCH/store

# holds PATH: the recorder has it open, or has ended.
holds() {
	[ ! -e "/proc/$recorder/exe" ] || [ "$(find "/proc/$recorder/fd" -lname "$1")" ]
}

record -q --kernel sh -c "dd if=/dev/zero of=/dev/null bs=1 count=10000 status=none
	dd if='$TOP/build/addrtrace' of=/dev/null bs=1k count=500 status=none"
read -r from to < <(grep -m 1 -A 1 ' T vfs_read$' /proc/kallsyms | cut -d ' ' -f 1 | xargs)
addrtrace report --by function --top all --json >functions.json
check_equal "a kernel function has the samples that lie in it" \
	"$(addrtrace export -f csv | awk -F , -v from="0x$from" -v to="0x$to" \
		'length($5) == 18 && $5 "" >= from "" && $5 "" < to "" { n++ } END { print n }')" \
	"$(jq '.rows[] | select(.function == "vfs_read") | .samples' functions.json)"
check "a module's functions are its own" json_is \
	'any(.rows[]; .binary == "[9pnet]" and (.function | test("^p9")))' functions.json
check_answer "the kernel's variables have names" true 'any(.rows[]; .mapping == "[kernel]")' --by symbol
check_between "which takes little room" 1 1500 "$(print-sideband $TRACE | grep -c ^kernel-symbol)"

restriction=$(sysctl -n kernel.kptr_restrict)
sysctl -q kernel.kptr_restrict=2
check_output "hidden addresses are reported" 'no names for the kernel.*kptr_restrict' \
	record --no-store --kernel dd if=/dev/zero of=/dev/null bs=1 count=2000
sysctl -q kernel.kptr_restrict="$restriction"
check_equal "and give no symbols" 0 "$(print-sideband $TRACE | grep -c ^kernel)"

cp "$(command -v known-array)" program
record -q --no-store ./program 200000 >/dev/null
check "--no-store keeps nothing" test ! -e "store/$(build_id program)"
record -q ./program 200000 >/dev/null
cp "$(command -v planted)" program
check_answer "a trace keeps its names after a rebuild" touch_arrays "$BUSIEST" --by function

# The program and its map are in a /tmp that goes with the container.
mkfifo hold
exec 9<>hold
record_behind -q unshare --mount --pid --fork sh -c "exec <hold 8<'$TOP/build/workloads/generated' &&
	mount -t tmpfs none /tmp && cat <&8 >/tmp/inside && chmod +x /tmp/inside && exec /tmp/inside" 9>&-
wait_until $PATIENCE holds /tmp
exec 9>&-
wait "$recorder"
check_answer "a container's program has names, for its moved text and its generated code" \
	'["generated loop","moved_loop"]' '[.rows[0, 1].function] | sort' --by function

chmod 755 .
install -d -o $CALLER home
install -d -m 700 closed
install "$(command -v planted)" closed/program
install -m 711 "$(command -v known-array)" unreadable
export ADDRTRACE_STORE=$SCRATCH/home/store SUDO_UID=$CALLER SUDO_GID=$CALLER
check_output "under sudo, what the caller cannot read is reported" \
	'no copy of .*closed/program and 1 other file: Permission denied.*sudo -i' \
	record -o home/trace --user root sh -c 'closed/program hot; ./unreadable 1000'
check_equal "and is not kept" "" \
	"$(find home -name "$(build_id closed/program)" -o -name "$(build_id unreadable)")"
check_equal "the rest is the caller's" "$CALLER" \
	"$(stat -c %u home/store "home/store/$(build_id /bin/sh)" | uniq)"

check_output "and by default in the caller's home" 'cannot keep .* in /nonexistent/.cache/addrtrace' \
	env -u ADDRTRACE_STORE addrtrace record -o home/trace true

# An upgrade has deleted a library of the caller's running program.
install -o $CALLER "$(ldd /bin/sleep | awk '/libc\.so/ { print $3 }')" home/libc.so.6
rm home/store/*
LD_LIBRARY_PATH=$SCRATCH/home "${AS_CALLER[@]}" sleep 1000 &
service=$!
wait_until $PATIENCE grep -q '^sleep$' /proc/$service/comm
wait_until $PATIENCE grep -q 'r-xp.*home/libc' /proc/$service/maps
id=$(build_id home/libc.so.6)
rm home/libc.so.6
record -q -o home/trace -p $service --duration 100ms 2>log
check "a deleted library is kept from the running process" test -s "home/store/$id"
end_jobs $service

unset SUDO_UID
check_output "root keeps nothing in another user's store" 'cannot keep.*another user' record true
