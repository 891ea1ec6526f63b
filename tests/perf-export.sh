# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Compares what stock perf reads in an exported trace with the trace itself.

# count_samples TRACE FILTER...
count_samples() {
	addrtrace dump "${@:2}" "$1" 2>/dev/null | grep -vc '^#'
}

# c2c_count LABEL: a line of the summary in c2c.txt.
c2c_count() {
	awk -F ' *: *' -v label="  $1" '$1 == label { print $2; exit }' c2c.txt
}

# mem_count REGEX: the samples on the matching rows of mem.txt.
mem_count() {
	awk -v row="$1" '!/^#/ && $0 ~ row { sum += $2 } END { print sum + 0 }' mem.txt
}

# check_perf_export TRACE SYMBOL: the trace has levels, and samples in that function.
check_perf_export() {
	local trace=$1 ours theirs total

	total=$(count_samples "$trace")
	check_between "the trace has samples" 100 '' "$total"
	check "export --format perf" addrtrace export --format perf -o perf.data "$trace"

	ours=$(addrtrace export --format csv "$trace" 2>/dev/null | awk -F , 'NR > 1 {
		period = $19 ? $19 : $21 # a detail sample has only a level_weight
		print $3 "/" $4, $2, $1, period, substr($6, 3), $10 + 0, substr($5, 3), $7 ? substr($7, 3) : 0
	}' | sort | sha256sum)
	theirs=$(perf script -i perf.data --ns -F pid,tid,cpu,time,period,addr,weight,ip,phys_addr |
		awk '{ gsub(/[.:]/, "", $3); sub(/^0+/, "", $3); $2 = substr($2, 2) + 0; print }' |
		sort | sha256sum)
	check_equal "perf script has the same samples, field for field" "$ours" "$theirs"
	check_output "perf script has symbols" " $2\$" perf script -i perf.data -F ip,sym

	perf mem report -i perf.data --stdio --sort mem >mem.txt
	check_equal "perf mem report has every sample" "$total" "$(mem_count %)"
	check_equal "perf mem report has the same L1 hits" "$(count_samples "$trace" --level l1)" \
		"$(mem_count 'L1 hit')"
	check_equal "perf mem report has the same DRAM accesses" \
		"$(count_samples "$trace" --level dram)" "$(mem_count RAM)"

	perf c2c report -i perf.data --stdio >c2c.txt 2>c2c.errors
	check_equal "perf c2c report has no complaint" "" "$(<c2c.errors)"
	check_equal "perf c2c report has every sample" "$total" "$(c2c_count 'Total records')"
	check_equal "perf c2c report has the same loads" "$(count_samples "$trace" --op load)" \
		"$(c2c_count 'Load Operations')"
	check_equal "perf c2c report has the same HitMs" \
		"$(addrtrace dump --op load "$trace" | grep -c ' hitm')" \
		$(($(c2c_count 'Load Local HITM') + $(c2c_count 'Load Remote HITM')))
}
