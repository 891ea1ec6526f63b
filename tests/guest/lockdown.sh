#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lockdown is honoured. It cannot be lifted, so this test needs a boot to itself, or to be last.
# shellcheck source=tests/faults.sh
. "$(dirname "$0")/../faults.sh"

lock_down() {
	echo "$1" >/sys/kernel/security/lockdown || fail "the kernel enters $1 mode"
}

lock_down integrity
begin_case "integrity mode"
check "$CASE: allows everything" addrtrace record "${DENSE[@]}" -o trace -C 0 --kernel --phys -- \
	taskset -c 0 known-array 200000 64
check_story 'cpu0 samples end:stopped'

lock_down confidentiality
begin_case "confidentiality mode"
for option in --kernel --phys; do
	check_refused "$CASE: record $option is refused" lockdown addrtrace record $option true
	check_refused "$CASE: start $option is refused" lockdown addrtrace start -a $option
done
check "$CASE: allows user space" addrtrace record "${DENSE[@]}" -o trace -C 0 --raw -- \
	taskset -c 0 known-array 200000 64
check_story 'cpu0 samples end:stopped'
check_equal "$CASE: no word of it is a kernel address" 0 "$(total kernel_words)"
check_hardware
check_output "$CASE: selftest says what it cannot check" 'Not checked.*physical' addrtrace selftest
