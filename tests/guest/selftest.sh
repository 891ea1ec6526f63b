#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# selftest passes on a sound machine.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

check_output "selftest passes on every CPU" "passed on CPU 0-$(($(nproc) - 1))" addrtrace selftest
cp .output report
for check in coverage address instruction load/store task physical misses hits books; do
	check "it has checked: $check" grep -qE "right:.* $check [1-9]" report
done
check "its block names the kernel" grep -qF "$(uname -r)" report
