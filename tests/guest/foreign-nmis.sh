#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# NMIs that belong to nobody must reach the kernel's report of them. Since that report
# would fail the run, this test keeps the log off the console and examines it itself.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

REPORT='Uhhuh|Dazed and confused|strange power saving|callbacks suppressed|took too long'

# raise CPU: how many of ten are left unclaimed.
raise() {
	emuctl reset
	for _ in {1..10}; do
		emuctl nmi "$1"
		sleep 0.05
	done
	emuctl counters | awk '$1 == "foreign_nmis" { n += $2 } $1 == "foreign_nmis_claimed" { n -= $2 }
		END { print n }'
}

read -r level _ </proc/sys/kernel/printk
dmesg --clear
echo 0 >/proc/sys/kernel/printk

taskset -c -p 0 $$ >/dev/null
taskset -c 1 accesses loop 0 &
target=$!
check "a session starts" addrtrace start -e loads -c 1000000 -p $target
chrt -f -p 1 $target
sleep 0.5
check_between "none is claimed on a CPU that runs no target" 10 10 "$(raise 0)"
# For a tick or two after a switch, one cannot be told from a late NMI of the unit's.
check_between "most get through on a CPU that is sampling" 5 10 "$(raise 1)"
end_jobs $target
check "it stops" addrtrace stop
check_between "none is claimed afterwards" 10 10 "$(raise 1)"
check_output "the kernel reported them" Uhhuh dmesg

taskset -c -p 0,1 $$ >/dev/null
emuctl mode foreign hostile
check "a trace among foreign NMIs matches the log" \
	traces 100 --tasks accesses : -e "${ACCESSES[0]}" -- accesses alternate 1000
emuctl mode none

echo "$level" >/proc/sys/kernel/printk
check_equal "the kernel logged nothing else" "" \
	"$(dmesg --level emerg,alert,crit,err,warn | grep -vE "$REPORT|RT throttling")"
