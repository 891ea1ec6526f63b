#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On the debug kernel, leaving an NMI takes more ops than IBS's shortest period. The next is then
# always due already, though the handler's own share of the time is within the budget.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

keep_off_cpu0
taskset -c 0 accesses loop 0 &
target=$!
check "a trace whose NMIs leave no time between them ends, and matches the log" \
	traces 0 : -C 0 -p $target -c "$FLOOR" --duration 1s
check_between "it says for how long it was throttled" 1 "" \
	"$(addrtrace info --json addrtrace.data | jq '.cpus[0].throttled_ns')"
end_jobs $target
check_at_rest "the unit is at rest afterwards"
