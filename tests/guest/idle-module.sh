#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Without a session none of the module's code runs, as the function tracer shows.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

TRACING=/sys/kernel/debug/tracing

# The module's functions that run during switches, forks, execs, page faults and an NMI.
functions_run() {
	echo >$TRACING/trace
	taskset -c 0 accesses alternate 20 >/dev/null
	echo l >/proc/sysrq-trigger
	awk '!/^#/ && !seen[$(NF - 1)]++ { print $(NF - 1) }' $TRACING/trace | sort | xargs
}

check "the tracer can watch the module" \
	eval "echo ':mod:addrtrace' >$TRACING/set_ftrace_filter" || exit
echo function >$TRACING/current_tracer

check_equal "nothing runs once the module is loaded" "" "$(functions_run)"
check "a session starts" addrtrace start -a -e loads --phys --paused
check_output "the tracer then sees its NMI handler and its hooks" 'on_fork.*on_nmi.*on_switch' \
	functions_run
check "it stops" addrtrace stop
check_equal "nothing runs after a session" "" "$(functions_run)"

echo nop >$TRACING/current_tracer
echo >$TRACING/set_ftrace_filter
