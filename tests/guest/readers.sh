#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a machine with several NUMA nodes, each has a reader of its own, which stays there.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

reader_homes() {
	grep -lx reader /proc/"$recorder"/task/*/comm | while read -r comm; do
		awk '/^Cpus_allowed_list/ { print $2 }' "${comm%comm}status"
	done | sort -u | xargs
}

mkfifo go
last=$(($(nproc) - 1))
ulimit -n 16
record_behind sh -c "read -r line <go; for cpu in \$(seq 0 $last); do
	taskset -c \$cpu known-array 50000; done >/dev/null"
nodes=$(cat /sys/devices/system/node/node*/cpulist | sort | xargs)
homes_are_nodes() {
	[ "$(reader_homes)" = "$nodes" ]
}
check "each node's reader runs on that node" wait_until 10 homes_are_nodes
echo >go
check "the recording succeeds, with fewer descriptors allowed than it needs" wait "$recorder"
check "the books balance" trace_is '.lost == 0'
check_equal "every CPU is in the trace" "$(seq 0 $last | sort | xargs)" "$(column cpu)"
