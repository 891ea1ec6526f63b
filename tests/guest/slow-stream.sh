#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A reader gets samples within a second, though they would take minutes to fill a buffer.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# The milliseconds that each of a few reads has to wait, after the one for the START record.
waits() {
	local before

	dd bs=48 count=1 status=none >/dev/null
	for _ in {1..7}; do
		before=${EPOCHREALTIME/./}
		[ "$(timeout 20 dd bs=1M count=1 status=none | wc -c)" -gt 0 ] || return
		echo $(((${EPOCHREALTIME/./} - before) / 1000))
	done
} </dev/addrtrace/cpu1

# At real-time priority nothing switches it out, which would also empty the hardware's buffer.
taskset -c -p 0 $$ >/dev/null
chrt -f 1 taskset -c 1 accesses loop 0 &
target=$!
check "a session with a long period starts" addrtrace start -e loads -c 500000 -C 1 -p $target
check_between "the median wait is under a second" 0 999 "$(waits | sort -n | sed -n 4p)"
check "it stops" addrtrace stop
end_jobs $target
