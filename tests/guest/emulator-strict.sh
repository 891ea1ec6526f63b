#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The emulator catches a wrong driver, played here through the guest's msr device.
# That taints the guest's kernel, so this test wants a boot of its own, with pti=on.
# shellcheck source=tests/emulator.sh
. "$(dirname "$0")/../emulator.sh"

cpu=$(($(nproc) - 1))
violations=$EMULATOR_DIR/violations

check_faults() {
	check_refused "$1" "Input/output error" wrmsr "$cpu" "$2" "$3"
}

check_violation() {
	check "$1" grep -q "$2" "$violations"
	rm -f "$violations"
}

ibs_faults() {
	check "a stopped unit takes a period" wrmsr "$cpu" 0xc0011033 0x100
	check_faults "a reserved control bit faults" 0xc0011033 0x8000000
	check_faults "so does the L3 filter before Zen 4" 0xc0011033 0x10000
	check_faults "and the second control register before Zen 6" 0xc001103e 0

	# On a dead CPU no sample comes, whose NMI nobody would claim.
	emuctl mode dead-cpu
	wrmsr "$cpu" 0xc0011033 0x2ffff
	wrmsr "$cpu" 0xc0011033 0
	check_violation "stopping family 10h in one write is a violation" "erratum 420"
}

pebs_faults() {
	local ds_area

	check_faults "the status is read-only" 0x38e 0
	check_faults "a reserved select bit faults" 0x186 $((1 << 40))
	check_faults "so does a DS area that is not canonical" 0x600 $((1 << 60))

	# The direct map is there for the kernel, but not under user space's page tables.
	ds_area=$(emuctl registers | awk -v cpu="$cpu" '$1 == cpu && $2 == "ds_area" { print $3 }')
	wrmsr "$cpu" 0x600 0xffff888000100000
	wrmsr "$cpu" 0x3f1 1
	wrmsr "$cpu" 0x4c1 $(((1 << 48) - 1000))
	wrmsr "$cpu" 0x186 0x4181d0
	taskset -c "$cpu" known-array 10000 16 >/dev/null
	check_violation "a DS area that isolation hides is a violation" "ring 3 .* DS area is not mapped"

	wrmsr "$cpu" 0x186 0x0281d0
	wrmsr "$cpu" 0x4c1 0
	wrmsr "$cpu" 0x186 0x4281d0
	wrmsr "$cpu" 0x4c1 0
	check_violation "so is a write to a running PEBS counter" "0x4c1 of a running"
	wrmsr "$cpu" 0x186 0x0281d0
	wrmsr "$cpu" 0x3f1 0
	wrmsr "$cpu" 0x600 "$ds_area"
}

if is_ibs; then ibs_faults; else pebs_faults; fi
