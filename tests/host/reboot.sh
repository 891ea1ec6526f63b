#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest reboots while tracing. It cannot report afterwards, so a real-time reader keeps the
# rebooting task off its CPU from the end of the stream until it has told the console what it saw.
# Linux 6.1 lets it, where later kernels keep a share for ordinary tasks.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >guest.sh <<'END'
. tests/faults.sh
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
echo on >/proc/sys/kernel/printk_devkmsg
taskset -p 1 $$ >/dev/null

witness() {
	chrt -f -p 50 $BASHPID
	save 0
	{
		check_story 'cpu0 samples end:shutdown' cpu0
		check_hardware
	} | while read -r line; do echo "<2>witness: $line" >/dev/kmsg; done
}

begin_case "reboot on $VM_CPU"
start -a -C 0
witness &
wait_until $PATIENCE test -s cpu0
work 0
reboot -f
END

cpus=(icelake)
! in_full_tier "reboot on zen4" || cpus+=(zen4)
for cpu in "${cpus[@]}"; do
	"$TOP/scripts/vm" --cpu "$cpu" --kernel 6.1 --root memory --dir "$cpu" <guest.sh &>log
	sed -n 's/\r//; s/.*witness: //p' "$cpu/console" | tee said
	check_equal "reboot on $cpu: the witness has had its say" 3 "$(grep -c 'ok - ' said)"
	check "reboot on $cpu: the machine restarts" grep -a 'reboot: Restarting system' "$cpu/console"
	check "reboot on $cpu: no fault is reported" grep "did not finish (QEMU's exit status was 0)" log
done
