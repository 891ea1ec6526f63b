#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# selftest passes on a sound machine.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

checks=(coverage address instruction load/store task physical misses hits books loss memory
	store-misses store-hits hitm filters split estimates nmis unknown-nmis)
case $VM_CPU in
zen* | fam*) ;;
# It has one counter for loads or for stores, and that for loads tracks only some.
ivybridge) checks=("${checks[@]/split/interval}") ;;
*) checks+=(interval merges) ;;
esac

check_output "selftest passes on every CPU" "passed on CPU 0-$(($(nproc) - 1))" addrtrace selftest
cp .output report
for check in "${checks[@]}"; do
	check "it has checked: $check" grep -qE "right:.* $check [1-9]" report
done
check "its block names the kernel" grep -qF "$(uname -r)" report
check "it gives the mean interval" grep -qE 'stores: .* mean interval [1-9]' report

if [[ ${checks[*]} = *merges* ]]; then
	check "it gives the exact interval" grep -qE 'loads: .* each exactly as set' report
	check "it weighs the detail samples" grep -qE 'detail: [1-9]' report
	if in_full_tier "rare merged records are tolerated"; then
		emuctl mode rare-merge
		check "rare merged records are tolerated" addrtrace selftest
		emuctl mode none
		# Haswell's records do not show that they were merged.
		[ "$VM_CPU" = haswell ] || check_between "it has met some" 10 "" \
			"$(grep -oE 'merges [0-9/]+' .output | awk -F '[ /]' '{ n += $3 - $2 } END { print n }')"
	fi
fi
