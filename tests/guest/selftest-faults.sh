#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# selftest fails, and names the right check, under each misbehaviour of the hardware.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

backend=$(addrtrace probe --json | jq -r .backend)
while read -r mode check; do
	if [ "$mode $backend" = "wrong-phys pebs" ]; then
		skip "$mode fails the check of $check" "a PEBS record has no physical address to falsify"
		continue
	fi
	emuctl mode "$mode"
	addrtrace selftest >report 2>&1
	check_equal "$mode fails the check of $check" "1 1" \
		"$? $(grep -cE "^Selftest FAILED:.* ${check}[,.]" report)" || sed 's/^/# /' report
	emuctl mode none
done <<-END
	wrong-address address
	wrong-phys physical
	wrong-task task
	swap-op load/store
	hide-misses misses
	dead-cpu coverage
END
