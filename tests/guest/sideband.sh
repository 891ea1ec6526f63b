#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A trace holds the mappings, names and build ids of its target, and of no other process.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

# Each copy of the workload has a name of its own.
for name in early late last stranger; do
	cp "$(command -v known-array)" $name
done
id=$(build_id early)

# maps_are NAME EXPECTED: which of the copies the trace maps, with the right build id.
maps_are() {
	check_equal "$1" "$2" "$(print-sideband addrtrace.data | awk -v id="$id" '
		$1 == "mmap" && $5 ~ /\/(early|late|last|stranger)$/ {
			sub(/.*\//, "", $5)
			print $5 ($4 == id ? "" : "-without-build-id")
		}' | sort -u | xargs)"
}

# A target with one child that runs already, and another to come when "go" is written.
start_family() {
	(
		[ -z "${1-}" ] || echo $BASHPID >"$1/cgroup.procs"
		./early 1000000000000 &
		read -r <go
		./late 1
		kill $!
	) >/dev/null &
	family=$!
	wait_until 30 pgrep -x -P $family early >/dev/null
}

# /proc is read once the recording is under way, and tells nothing of a process that has ended.
early_is_described() {
	print-sideband addrtrace.data 2>/dev/null | grep -a '/early$' >/dev/null
}

finish_family() {
	wait_until 30 early_is_described
	./stranger 1 >/dev/null
	echo >go
	wait $family
}

mkfifo go
record_behind sh -c 'read -r line <go; (./late 1 >/dev/null); true'
./stranger 1 >/dev/null
echo >go
wait "$recorder"
maps_are "a command's descendants, and no stranger" late
check_output "execs have names" '^exec [0-9]+ [0-9]+ - late$' print-sideband addrtrace.data

start_family
record_behind -p $family
finish_family
wait "$recorder"
maps_are "a process's descendants, old and new, and no stranger" "early late"
check_output "running threads have names" '^comm [0-9]+ [0-9]+ - early$' \
	print-sideband addrtrace.data

# check_cgroup HOW
check_cgroup() {
	mkdir -p $group/inner
	start_family $group/inner
	record_behind -G sideband
	finish_family
	end_jobs "$recorder"
	maps_are "a cgroup's processes, and no stranger, $1" "early late"
	./early 1000000000000 >/dev/null &
	mover=$!
	record_behind -G $group
	echo $mover >$group/cgroup.procs
	end_jobs "$recorder"
	end_jobs $mover
	maps_are "a process that moves into the cgroup, $1" early
}

group=/sys/fs/cgroup/sideband
check_cgroup "as booted"
# Enabling any controller, as systemd does, makes cgroups known to perf.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
check_cgroup "with controllers"
record -q -G $group sh -c "echo \$\$ >$group/cgroup.procs; exec ./late 1" &>log
maps_are "a process that moves in and is gone at once" late
rmdir $group/inner $group
echo -pids >/sys/fs/cgroup/cgroup.subtree_control

start_family
record_behind -a
finish_family
end_jobs "$recorder"
maps_are "with -a, everyone" "early late stranger"

online=/sys/devices/system/cpu/cpu1/online
record -q sh -c "echo 0 >$online; echo 1 >$online; taskset -c 1 ./late 100000" >/dev/null
maps_are "a CPU that went offline and came back" late
echo 0 >$online
record -q sh -c "echo 1 >$online; taskset -c 1 ./late 100000" >/dev/null
maps_are "a CPU that was offline at the start" late
check_output "which is sampled too" 1 column cpu

# Debian's perf_event_paranoid of 3 keeps even a dummy event from CAP_PERFMON.
perfmon_only() {
	setpriv --bounding-set=-all,+perfmon --inh-caps=-all "$(command -v addrtrace)" record "$@"
}

# /proc is polled more rarely the longer that takes, so no fixed time would be enough.
run_until_seen() {
	"./$1" 1000000000000 &
	until [ $SECONDS -ge 90 ] || print-sideband addrtrace.data 2>&1 | grep -q "^mmap.*/$1"; do
		sleep 1
	done
	kill $!
	wait $! || true
}

# Between polls, a stranger is given the pid of a member that has died.
lend_a_pid() {
	local gone

	run_until_seen early
	gone=$!
	run_until_seen late
	echo $gone >pid-to-take
	read -r _ <pid-taken
	run_until_seen last
}
export -f run_until_seen lend_a_pid

take_the_pid() {
	read -r gone <pid-to-take
	echo $((gone - 1)) >/proc/sys/kernel/ns_last_pid
	./stranger 1000000000000 &
	echo "$gone $!" >pids
	echo >pid-taken
	wait
}

paranoid=$(</proc/sys/kernel/perf_event_paranoid)
if [ "$paranoid" -ge 3 ]; then
	mkfifo pid-to-take pid-taken
	take_the_pid >/dev/null &
	check_output "CAP_PERFMON alone is told what is missing, and the remedy" \
		'mappings and names .* missing.*perf_event_paranoid=2' \
		perfmon_only bash -c lend_a_pid
	read -r gone taken <pids
	kill "$taken"
	check_equal "a stranger got a dead member's pid meanwhile" "$gone" "$taken"
	maps_are "the trace has what /proc shows of members alone" "early last late"
else
	skip "CAP_PERFMON alone is told what is missing" "this kernel does not restrict perf"
fi
echo 2 >/proc/sys/kernel/perf_event_paranoid
perfmon_only -q ./late 1 &>log
maps_are "the remedy works" late
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
