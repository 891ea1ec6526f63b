#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whose samples are taken, where and when, and the way through cat.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

EVENT=(-e "${ACCESSES[0]}")
GROUP=/sys/fs/cgroup/match-targets

start() {
	addrtrace start "${EVENT[@]}" --phys --max-overhead 90 -c "$PERIOD" "$@" >/dev/null
}

check "-C 1 matches the log, so CPU 0 takes nothing" \
	traces 100 --remapping : "${EVENT[@]}" -C 1 -- \
	sh -c 'taskset -c 0 accesses loop 80000; taskset -c 1 accesses loop 80000'

# It competes for CPU 0 with whatever is traced there.
taskset -c 0 bystander slices 0 &
bystander=$!

check "a command matches the log, and a bystander is never sampled" \
	traces 100 --tasks taskset,accesses : "${EVENT[@]}" -- taskset -c 0 accesses slices 2000
check "-a matches the log" \
	traces 200 --remapping : "${EVENT[@]}" -a -- taskset -c 1 accesses loop 80000
check_between "-a has the command" 50 "" "$(count 'array == "loop"')"
check_between "and the bystander" 1 "" "$(count "pid == $bystander")"

# The target waits, so that its work is a fixed amount however slow the tool is.
mkfifo go finished
work_on_request() {
	taskset -c 1 sh -c 'while read -r _ <go; do accesses loop 80000; echo >finished; done' &
	target=$!
}
REQUEST=(sh -c 'echo >go; read -r _ <finished')

work_on_request
echo >go && read -r _ <finished
check "-p matches the log" traces 100 --tasks sh,accesses : "${EVENT[@]}" -p $target -- "${REQUEST[@]}"
check_between "-p has the process's child" 100 "" "$(count 'array == "loop"')"
check_equal "a CPU that runs no target takes no sample" 0 "$(emuctl counter samples 0)"
# One of those may be under way as counting starts or ends.
check_between "and no NMI but the watchdog's" -1 1 \
	"$(emuctl counters | awk '{ n[$1] = $3 } END { print n["nmis"] - n["cycle_overflows"] }')"

mkdir -p $GROUP/below
echo $target >$GROUP/below/cgroup.procs
check "-G matches the log" traces 100 --tasks sh,accesses : "${EVENT[@]}" -G $GROUP -- "${REQUEST[@]}"
end_jobs $bystander

with_cat() {
	local readers=()

	start "$@" || return
	for cpu in 0 1; do
		cat /dev/addrtrace/cpu$cpu >cpu$cpu &
		readers+=($!)
	done
	"${REQUEST[@]}" && addrtrace pause && paused=$(emuctl counter samples) &&
		"${REQUEST[@]}" && resumed=$(emuctl counter samples) &&
		addrtrace resume && "${REQUEST[@]}"
	addrtrace stop && wait "${readers[@]}"
}
check "start, cat, pause, resume and stop" logged with_cat -p $target
check "what cat saved matches the log" matches 200 --tasks sh,accesses cpu0 cpu1
check_equal "the hardware takes nothing during the pause" "${paused-}" "${resumed-none}"
check_between "each stream tells of the pause" 2 "" "${tally[halts]-}"
check_between "dump shows every sample" "${tally[matched]-}" "" "$(addrtrace dump cpu0 cpu1 | wc -l)"

# Nobody reads while the ring fills, twice, so a loss has samples on both sides.
overflow() {
	start -C 1 -p $target -c "$FLOOR" --buffer 48k --raw || return
	exec 3</dev/addrtrace/cpu1
	"${REQUEST[@]}" && "${REQUEST[@]}" && dd bs=48k count=2 <&3 >cpu1 &&
		"${REQUEST[@]}" && "${REQUEST[@]}"
	addrtrace stop && cat <&3 >>cpu1
	exec 3<&-
}
check "a ring overflows" logged overflow
check "exactly the samples that are called lost are missing" matches 800 cpu1
check_between "there are some" 100 "" "${tally[lost]-}"

end_jobs $target
rmdir $GROUP/below $GROUP
