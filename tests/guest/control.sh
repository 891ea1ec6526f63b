#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# probe, list, start, pause, resume, stop and status, and loading the module.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

written() {
	addrtrace status --json | jq .written
}

check_output "probe says that the machine can sample" 'can sample' addrtrace probe
check "probe has asked the module" json_is '.module == "loaded"' <(addrtrace probe --json)
addrtrace list --json >list.json
check "list gives loads, with a period, on every type of core" json_is 'all(.cores[].events[] |
	select(.name == "loads"); .available and .default_period > .min_period)' list.json
check_equal "list names the eight events" 8 \
	"$(addrtrace list | grep -oE '^  (mem|loads|stores|(l[123]|tlb)-(hit|miss)) ' | sort -u | wc -l)"
for event in $(jq -r '.cores[0].events[] | select(.available | not) | .name' list.json); do
	[ "$event" != raw ] || event=raw:0x81d0
	check_refused "$event, which list rules out, is refused by name" "--event $event: " \
		addrtrace start -a -e "$event"
done

check "status knows that there is no session" status_is '.state == "none"'
if json_is '.cores[0].events[0].available' list.json; then
	expected="full 0"
else
	expected="loads 1"
fi
addrtrace start -a 2>log
check_equal "the default event is full, or else loads with a word about it" "$expected" \
	"$(addrtrace status --json | jq -r .event) $(grep -c 'sampling loads only' log)"
addrtrace stop
for command in pause resume stop; do
	check_refused "$command without a session says so" 'no session' addrtrace $command
done

# Each refusal comes from the module, by netlink for start and by ioctl for record.
while read -r words; do
	read -ra options <<<"$words"
	for command in start record; do
		check_refused "$command $words is refused, naming the option" \
			"^addrtrace: ${options[*]: -2}: [a-z]" addrtrace $command "${options[@]}"
	done
done <<-END
	-a --period 3
	-a --buffer 1k
	-a --max-overhead 91
	-a --cpu 4000
	-a --min-latency 70000
	--pid 4000000
END

busy &
worker=$!
addrtrace start -a --range 1000- &>log
check_output "status shows an open range" '^Range: +0x1000-$' addrtrace status
addrtrace stop &>log
check "start" addrtrace start "${DENSE[@]}" -p $worker -e LOADS --phys --buffer 6M --paused
check "status shows the settings" status_is ".state == \"paused\" and .event == \"loads\" and
	.pid == $worker and .buffer_size >= 6291456 and .max_overhead == 90 and
	any(.flags[]; . == \"phys\") and all(.cpus[]; .period == $PERIOD) and .written == 0"
check_refused "a second session is refused" 'another session' addrtrace start -a
cat /dev/addrtrace/cpu0 >cpu0 &
cat /dev/addrtrace/cpu1 >cpu1 &
check "resume" addrtrace resume
check "samples come after resume" wait_until $PATIENCE status_is '.written > 100'
check_output "status has a line for each CPU" "^ +1 +$PERIOD .* sampling" addrtrace status
check "pause works from another network namespace" unshare -n addrtrace pause
before=$(written)
sleep 0.3
check_equal "no sample comes during a pause" "$before" "$(written)"
check "stop" addrtrace stop
end_jobs $worker
wait
check "status shows how it ended" status_is '.state == "ended" and .end == "stopped"'
check_equal "cat saved every sample" "$before" "$(addrtrace info --json cpu0 cpu1 | jq .written)"
check_refused "start in another network namespace says why not" 'network namespace' \
	unshare -n addrtrace start -a

rmmod addrtrace
check "probe answers without the module" json_is '.can_sample and .module == "not-loaded"' \
	<(addrtrace probe --json)
check_output "so does status" 'not loaded' addrtrace status
check_refused "and stop" 'not loaded' addrtrace stop
check "none of them loaded it" test ! -d /sys/module/addrtrace
check_refused "a module that is not installed is diagnosed" 'not built for it.*dkms' addrtrace list

# Installs the module in a tree of its own. An overlay supplies /lib/modules to mount it on.
modules=root/lib/modules/$(uname -r)
mkdir -p "$modules"
touch "$modules"/modules.{order,builtin,builtin.modinfo}
mkdir -p above/modules
modprobe overlay
mount -t overlay -o "lowerdir=$PWD/above:/lib/" overlay /lib
mount --bind root/lib/modules /lib/modules
cp "$ADDRTRACE_KO" "$modules/addrtrace.ko"
depmod -b root
# e_machine: as if built for arm64.
printf '\xb7' | dd of="$modules/addrtrace.ko" bs=1 seek=18 conv=notrunc status=none
check_refused "a module for another kernel is diagnosed" 'built for another kernel' addrtrace list
cp "$ADDRTRACE_KO" "$modules/addrtrace.ko"
check "list loads an installed module" addrtrace list
check "and leaves it loaded" test -d /sys/module/addrtrace
umount --lazy /lib
