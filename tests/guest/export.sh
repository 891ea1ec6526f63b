#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A real recording through a pipe, and as stock perf reads it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/perf-export.sh
. "$TOP/tests/perf-export.sh"

addrtrace record -e loads -c 4096 --max-overhead 90 --phys -o - \
	-- sh -c 'known-array 2000000 >/dev/null' |
	tee trace | addrtrace dump - >piped
check_equal "record and dump work through a pipe" "0 0 0" "${PIPESTATUS[*]}"
check "and give what the file gives" cmp piped <(addrtrace dump trace)
check_perf_export trace touch_arrays

addrtrace record --kernel -o kernel -- dd if=/dev/zero of=/dev/null bs=1 count=100000 status=none
addrtrace export --format perf -o kernel.perf kernel
# perf looks here first. The kernel's headers come with such a file, which has no functions.
ln -s "$VM_KERNEL_DIR/build/vmlinux" .
check_output "perf names kernel functions" ' vfs_read$' perf script -i kernel.perf -F ip,sym
