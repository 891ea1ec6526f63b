#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A reader gets samples within a second, though they are too few to fill any buffer.
# Needs a unit that dates its samples exactly.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

taskset -c -p 0 $$ >/dev/null
taskset -c 1 accesses loop 0 &
target=$!
check "a session with a long period starts" \
	addrtrace start -e loads -c 100000 --max-overhead 90 -C 1 -p $target
# Now nothing switches it out, which would also empty the hardware's buffer.
chrt -f -p 1 $target
timeout 100 "$TOP/build/support/stream-age" 10 </dev/addrtrace/cpu1 >ages
end_jobs $target
check "it stops" addrtrace stop

# The host may hold up some of the ten.
check_between "small batches arrive less than a second old" 3 10 \
	"$(awk '$1 < 1000 && $2 < 200' ages | wc -l)"
