#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Planted faults are named first, with their variable and source line, and the
# commands of docs/analysis.md find what the page says they do.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly SOURCE=$TOP/tests/workloads/planted.c PAGE=$TOP/docs/analysis.md
readonly FIRST='.rows[0] | [.kind // empty, .variable, (.source | sub(".*/"; ""))] | join(" ")'

for fault in hot false true; do
	check "record planted $fault" \
		addrtrace record -c 2052 --max-overhead 90 -o $fault -- planted $fault 1000000
done
check 'record planted padded' \
	addrtrace record -c 16400 --max-overhead 90 -o padded -- planted padded 3000000
check_answer 'the hot global' "hot_table $(marked_line "$SOURCE" hot)" "$FIRST" --by symbol hot
check_answer 'false sharing' "false counters $(marked_line "$SOURCE" false)" "$FIRST" \
	--by sharing false
check_answer 'at two offsets, from two threads' '[[0,8],2]' \
	'.rows[0] | [([.accesses[].offset] | unique), .threads]' --by sharing false
check_answer 'true sharing' "true total $(marked_line "$SOURCE" true)" "$FIRST" --by sharing true
check_answer 'the padded counters are as hot' padded_counters '.rows[0].variable' --by symbol padded
check_answer 'and not shared' '[]' '[.rows[] | select(.mapping | endswith("/planted"))]' \
	--by sharing padded

# Each of two threads loads its counter 3 million times, and stores it as often.
check_between 'the estimate is near the true count' 10000000 15000000 \
	"$(answer '.rows[0].estimate' --by symbol padded)"
check_output 'the heat map names the large variable' '^cold_table ' addrtrace heatmap hot

# example HEADING REGEX: the section's commands succeed, and both their output and the page match.
example() {
	awk -v heading="## $1" '/^## / { inside = $0 == heading } inside' "$PAGE" >section
	sed -n 's/^\$ //p' section >commands
	check_output "docs: $1" "$2" bash -e commands
	check "docs: $1, as shown" grep -qE "$2" section
}

example 'Hot pages' '^ *[6-9][0-9.]+% .* planted +hot_table'
example 'Which data misses the cache' \
	"^ *(9[0-9]|100)\\.[0-9]% .* cold_table .* $(marked_line "$SOURCE" miss) "
example 'False sharing' '^1\. False sharing of counters'
example 'Feeding a simulator' '^[rw] [0-9a-f]+ [0-9a-f]+$'
