#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Time and memory follow the size of the sideband, whatever its shape.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

# trace AWK-STATEMENTS: with n set, and page(i) for an address.
trace() {
	awk -v n="$n" '
		function page(i) { return sprintf("0x%x000", i + 16) }
		function range(verb, from, to, rest) { print verb, "from=" page(from), "to=" page(to), rest }
		function spread(count) { while (count--) range("mmap", 2 * count, 2 * count + 1, "name=[old]") }
		BEGIN { print "stream"; '"$1"' }' | scripted >trace
}

# check_shape NAME MAPPING AWK-STATEMENTS: all samples are in MAPPING.
check_shape() {
	trace "$3"
	check_equal "$1, n = $n" "$2" "$(capped $((20 + n / 120)) $((2 + n / 20000)) \
		answer '[.rows[].mapping] | unique | join(" ")' --by mapping trace)"
}

check_shapes() {
	local n=$1

	check_shape 'n forks of n mappings each change one' '[new]' 'spread(n)
		for (i = 0; i < n; i++) {
			print "fork pid=" 1000 + i
			range("mmap", 2 * i, 2 * i + 1, "name=[new] pid=" 1000 + i)
			print "sample address=" page(2 * i), "pid=" 1000 + i
		}'
	check 'and have a heat map' capped $((20 + n / 120)) $((2 + n / 20000)) addrtrace heatmap trace
	check_shape 'or replace them all' '[new]' 'spread(n)
		for (i = 0; i < n; i++) {
			print "fork pid=" 1000 + i
			range("mmap", 0, 2 * n, "name=[new] pid=" 1000 + i)
		}
		print "sample address=" page(0), "pid=1000"'
	check_shape 'a chain of n forks' '[old]' '
		for (i = 0; i < n; i++) {
			range("mmap", i, i + 1, "name=[old] pid=" 1000 + i)
			print "fork pid=" 1001 + i, "parent=" 1000 + i
			print "sample address=" page(int(i / 2)), "pid=" 1001 + i
		}'
	check_shape '4n mappings in falling order' '[old]' 'spread(4 * n); print "sample address=" page(0)'
	check_shape 'n mappings, n times unmapped' '[old]' 'spread(n)
		for (i = 0; i < n; i++)
			range("unmap", 0, 2 * n)
		print "sample address=" page(2)'
	check_shape 'n mappings, n/20 times remapped' '[old]' 'spread(n)
		for (i = 0; i < n / 20; i++) {
			range("remap", 0, 2 * n, "flags=4")
			range("remapped", 2 * n, 4 * n)
		}
		print "sample address=" page(2 * n + 2)'
	check_shape 'a block that moves n times between n others' '[new]' 'spread(n)
		range("mmap", 1, 2, "name=[new]")
		for (i = 1; i < n; i++) {
			range("remap", 2 * i - 1, 2 * i)
			range("remapped", 2 * i + 1, 2 * i + 2)
			print "sample address=" page(2 * i + 1)
		}'
}

check_shapes 20000
if in_full_tier 'ten times as many'; then
	check_shapes 200000
fi
