#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a machine that cannot sample, the user learns why.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# The verdict for each emulated machine, words from its cause, and the verdict by CPUID alone.
declare -A expected=(
	[vm]="hypervisor:hypervisor hides:hypervisor"
	[zen1]="firmware:firmware setting:firmware"
	[k8]="no-ibs:processor has no IBS:no-ibs"
	[badlvt]="kernel:kernel's perf driver:ok"
)
IFS=: read -r verdict cause by_cpuid <<<"${expected[$VM_CPU]}"

said() {
	addrtrace probe --json | jq -r .verdict
}

emuctl reset
check_equal "the verdict is $verdict" "$verdict" "$(said)"
check_status "probe fails" 1 addrtrace probe
check "it gives the cause and a remedy" grep -qzP "Cause: .*$cause.*\nRemedy: \w" <(addrtrace probe)
check_refused "record is refused with that cause" "$cause" addrtrace record -- touch started
check "before the command starts or a file is made" test ! -e started -a ! -e addrtrace.data
check_refused "so is start" "$cause" addrtrace start -a

rmmod addrtrace
check_equal "without the module, the verdict is $by_cpuid" "$by_cpuid" "$(said)"
check_equal "no register that the machine lacks was touched" 0 "$(emuctl counter msr_faults)"
