#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "emuctl busy" knows each of its causes when it stands alone. On AMD this wants the processor
# whose IBS has no interrupt, so that a sample can lie unread.
# shellcheck source=tests/guest.sh
. "$(dirname "$0")/../guest.sh"

readonly OP_CTL=0xc0011033 ENABLE=0x20000 VALID=0x40000
readonly SELECT0=0x186 PEBS_ENABLE=0x3f1

has_sampled() {
	[ "$(emuctl counter samples 0)" -gt 0 ]
}

ibs_causes() {
	emuctl reset
	wrmsr 0 $OP_CTL $((ENABLE | 0x100))
	check_busy "an enabled unit is busy" "IBS is enabled"
	check "it takes a sample" wait_until $PATIENCE has_sampled
	wrmsr 0 $OP_CTL $VALID
	check_busy "so is a stopped one that holds it" "nobody has read"
	wrmsr 0 $OP_CTL 0
}

pebs_causes() {
	wrmsr 0 $SELECT0 0x4181d0
	check_busy "a counter of loads is busy" "it counts accesses"
	wrmsr 0 $SELECT0 0
	check_at_rest "until it is stopped"
	wrmsr 0 $PEBS_ENABLE 1
	check_busy "so is PEBS without a counter" "PEBS is enabled"
	wrmsr 0 $PEBS_ENABLE 0
}

check_at_rest "the unit starts at rest"
if [ "$VM_CPU" = badlvt ]; then ibs_causes; else pebs_causes; fi
check_at_rest "and ends so"
