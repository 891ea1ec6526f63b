#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The ioctls, the netlink family and the devices, as the uapi header describes them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

for program in abi abi32; do
	for suite in settings requests devices mapping; do
		$program $suite || fail "$program $suite runs to its end"
	done
done
