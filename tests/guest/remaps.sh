#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Memory that munmap() and mremap() have moved is one row, under its own name.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

truncate -s 4M file

# move HOW...: runs each, and adds a line of how, pid, name, address and size to "truth".
move() {
	local how

	for how; do
		movers "$how" "$PWD/file" >block &
		wait $!
		echo "$how $! $(<block)"
	done >truth
}
export -f move

# What the loader and the C library touch is in other rows, so only large ones count.
check_blocks() {
	local how pid block

	addrtrace report --json --by mapping --top 0 >report.json
	check "$1: the program ran" test -s truth
	while read -r how pid block; do
		check_equal "$1: $how" "$block" "$(jq -r --argjson pid "$pid" '.rows[] |
			select(.pid == $pid and (.mapping == "[unknown]" or
				(.size >= 1048576 and (.mapping | test("\\.so|bash") | not)))) |
			"\(.mapping) \(.address) \(.size)"' report.json)"
	done <truth
}

record -q bash -c 'move move grow shrink copy fail reuse move-file detach'
check_blocks "a command"

# Sets $member to a process in the cgroup, which moves a block when "go" is written.
start_member() {
	(
		echo $BASHPID >$group/cgroup.procs
		read -r <go
		move move
	) &
	member=$!
}

# check_target NAME OPTION...
check_target() {
	record_behind "${@:2}"
	movers grow "$PWD/file" >/dev/null &
	stranger=$!
	wait $stranger
	echo >go
	wait $member
	end_jobs "$recorder"
	check_blocks "$1"
	check_equal "$1: the calls of a stranger" "$([ "$2" = -a ] && echo 1 || echo 0)" \
		"$(print-sideband "$TRACE" | grep -c "^remapped $stranger ")"
}

group=/sys/fs/cgroup/remaps
mkdir $group
mkfifo go
start_member
check_target "a process" -p $member
start_member
check_target "a cgroup" -G $group
start_member
check_target "everyone" -a
rmdir $group

paranoid=$(</proc/sys/kernel/perf_event_paranoid)
echo 2 >/proc/sys/kernel/perf_event_paranoid
setpriv --bounding-set=-all,+perfmon --inh-caps=-all "$(command -v addrtrace)" record -q \
	"${DENSE[@]}" bash -c 'move move'
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
check_blocks "CAP_PERFMON alone"

check_equal "no probe is left" "" "$(grep -E 'sys_m(un|re)map' /sys/kernel/debug/kprobes/list 2>&1)"
