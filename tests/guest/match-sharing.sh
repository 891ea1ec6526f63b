#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lines that move between CPUs, and memory of other nodes: HitM, remote and CXL.
# Needs two nodes with a CPU each, and a third without.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

check "threads that share a line match the log" \
	traces 100 --tasks accesses --remapping : -e loads -c "$FLOOR" -- accesses family 100000
check_between "some loads find it modified elsewhere" 1 "" "${tally[hitm]-}"

# on_node NODE RECORD-OPTION...: CPU 0 loads from that node's memory.
on_node() {
	echo "$1" >$GROUP/cpuset.mems
	traces 50 : "${@:2}" -- sh -c "echo 0 >$GROUP/cgroup.procs; exec accesses levels 300000"
}

GROUP=/sys/fs/cgroup/match-sharing
echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
mkdir $GROUP
echo 0 >$GROUP/cpuset.cpus
check "loads from another node match the log" on_node 1 -e loads
check_between "some are called remote" 10 "" "${tally[remote]-}"
check "l3-miss on a node without CPUs matches the log" on_node 2 -e l3-miss -c "$FLOOR"
rmdir $GROUP
