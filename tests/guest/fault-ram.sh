#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Rings that would not fit are refused: the kernel would kill to make room. Wants little RAM.
# shellcheck source=tests/faults.sh
. "$(dirname "$0")/../faults.sh"

kib() {
	sed -n "s/^$1: *\([0-9]*\).*/\1/p" /proc/meminfo
}

begin_case "too little free memory"
ring=$(($(kib MemTotal) / 2 - 1024))
mkdir ram
mount -t tmpfs -o size=100% tmpfs ram
check "$CASE: a file takes most of it" \
	fallocate -l $(($(kib MemAvailable) - ring / 2))KiB ram/ballast
check_refused "$CASE: the start is refused" 'memory|RAM' addrtrace start -C 0 --buffer ${ring}k
umount ram
check_equal "$CASE: nobody was killed" "oom_kill 0" "$(grep oom_kill /proc/vmstat)"
check_hardware
