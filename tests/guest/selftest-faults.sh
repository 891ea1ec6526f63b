#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# selftest fails, and names the right check, under each misbehaviour of the hardware.
# Arguments, if any, are the modes to try.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# run_selftest MODE: leaves its output in "report". The kernel's report of an unknown NMI would fail
# the whole run, so for that mode the log is kept off the console.
run_selftest() {
	local level status

	read -r level _ </proc/sys/kernel/printk
	[ "$1" != extra-nmi ] || echo 0 >/proc/sys/kernel/printk
	emuctl mode "$1"
	addrtrace selftest >report 2>&1
	status=$?
	emuctl mode none
	[ "$1" != extra-nmi ] || dmesg --clear
	echo "$level" >/proc/sys/kernel/printk
	return $status
}

# failed_in EVENT CHECK: a session for that event has failed it, and the last lines say so.
failed_in() {
	awk -v event="^  $1:" '/^  [^ ]/ { wanted = $0 ~ event } wanted' report |
		grep "FAILED $2" && grep -E "^Selftest FAILED:.* ${2%%:*}[,.]" report
}

backend=$(addrtrace probe --json | jq -r .backend)
last=
# The unit on which the quick tier tries it, the units that have the fault, and what must fail.
while IFS='|' read -r quick_on unit mode event check; do
	name="$mode fails the check of ${check%%:*} with $event"
	[[ $unit = both || $unit = "$backend" ]] || continue
	[[ $# = 0 || " $* " = *" $mode "* ]] || continue
	[ "$quick_on" = "$backend" ] || in_full_tier "$name" || continue
	if [ "$mode" != "$last" ]; then
		check_status "$mode fails selftest" 1 run_selftest "$mode"
		last=$mode
	fi
	check "$name" failed_in "$event" "$check" || grep -v right: report | sed 's/^/# /'
done <<-END
	-|both|wrong-address|mem|address
	ibs|ibs|wrong-phys|mem|physical
	pebs|both|wrong-task|mem|task
	ibs|both|swap-op|mem|load/store
	-|both|hide-misses|loads|misses
	-|both|dead-cpu|mem|coverage
	-|both|wrong-source|full|memory
	-|both|wrong-store-level|stores|store-hits
	-|both|wrong-store-level|full|store-misses
	pebs|both|false-hitm|full|hitm
	-|both|open-filter|l3-miss|filters
	-|pebs|open-filter|loads of at least 129 cycles|filters
	-|both|closed-filter|l3-miss|filters
	-|pebs|closed-filter|loads of at least 129 cycles|filters
	-|pebs|closed-filter|full|coverage: .* 0 detail samples
	ibs|both|shadow|full|split
	-|both|undercount|full|estimates
	pebs|pebs|off-by-one|stores without yields|interval: .* 1 longer than set
	pebs|pebs|off-by-one|full without yields|interval: .* 1 longer than set
	-|pebs|frequent-merge|full|merges
	-|pebs|stuck-counter|mem without yields|loss
	-|both|no-nmi|stores without yields|nmis
	-|both|extra-nmi|full|unknown-nmis
END
