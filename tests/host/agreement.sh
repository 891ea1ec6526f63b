#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Traces from the emulator, against two independent witnesses: valgrind's full trace of the same
# program, and perf's reports on the exported samples. Both are too slow to run in the guest.
# The same boot traces a program that loads one library where another was.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

# gzip keeps its tables in its .bss, so its pages are the same wherever it is loaded.
GZIP_PATH=$(realpath "$(command -v gzip)")
readonly GZIP_PATH INPUT=$TOP/COPYING RUNS=12
# Both sides must run the same memset(), and neither one that valgrind counts byte by byte.
readonly TUNABLES=glibc.cpu.hwcaps=-AVX2,-AVX512F,-ERMS:glibc.cpu.x86_rep_stosb_threshold=1000000

readonly AWK_HEX='function hex(text, i, value) {
	sub(/^0x/, "", text)
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}'

# Prints "PAGE LOADS-OR-STORES READ-MODIFY-WRITES", with gzip's pages counted from its first.
full_trace() {
	GLIBC_TUNABLES=$TUNABLES valgrind -v -v --tool=lackey --trace-mem=yes --log-fd=3 \
		"$GZIP_PATH" -9 3>&1 <"$INPUT" >/dev/null | awk -v program="$GZIP_PATH" "$AWK_HEX"'
		/^ [LSM] / { count[substr($2, 1, index($2, ",") - 4), $1 == "M"]++; next }
		/Reading syms from/ { ours = $NF == program }
		ours && $2 == "svma" { base = hex($5) - hex(substr($3, 1, length($3) - 1)); ours = 0 }
		END {
			for (key in count) {
				split(key, part, SUBSEP)
				if (!seen[part[1]]++)
					print hex(part[1]) - base / 4096, count[part[1], 0] + 0, count[part[1], 1] + 0
			}
		}'
}

# sampled_pages TRACE: prints "PAGE SAMPLES PAGES-IN-THE-IMAGE" for each of each run's pages.
sampled_pages() {
	local ours=".rows[] | select(.mapping == \"$GZIP_PATH\")"

	{
		answer "$ours | \"base \(.pid) \(.address) \(.size)\"" --by mapping --top all "$1"
		answer "$ours | \"page \(.pid) \(.address) \(.samples)\"" --by page --top all "$1"
	} | awk "$AWK_HEX"'
		$1 == "base" { base[$2] = hex($3); pages = $4 / 4096; next }
		{ print (hex($3) - base[$2]) / 4096, $4, pages }'
}

# compare SAMPLED EVENTS-PER-RMW: prints the samples, the pages compared, the worst deviation in
# tenths of a standard error, and chi-square per page in tenths. Rare pages are pooled.
compare() {
	awk -v rmw="$2" '
		NR == FNR { got[$1] += $2; samples += $2; pages = $3; next }
		$1 >= 0 && $1 < pages { truth[$1] = $2 + rmw * $3; accesses += truth[$1] }
		END {
			for (page = 0; page < pages; page++) {
				bin = samples * truth[page] / accesses < 10 ? "rare" : page
				expected[bin] += samples * truth[page] / accesses
				observed[bin] += got[page]
			}
			for (bin in expected) {
				square = (observed[bin] - expected[bin]) ^ 2 / (expected[bin] + 1)
				worst = square > worst ? square : worst
				sum += square
				bins++
			}
			printf "%d %d %d %d\n", samples, bins, 10 * sqrt(worst), 10 * sum / bins
		}' "$1" full
}

# against_lackey CPU EVENTS-PER-RMW
against_lackey() {
	local samples pages worst chi

	sampled_pages "$1/gzip" >sampled
	read -r samples pages worst chi < <(compare sampled "$2")
	echo "# $1: $samples samples on $pages pages; in tenths, worst $worst sigma, chi-square $chi"
	check_between "$1: gzip gives enough samples" 3000 '' "$samples"
	check_between "$1: on enough pages" 15 '' "$pages"
	check_between "$1: no page's share is 5 standard errors from lackey's" 0 49 "$worst"
	check_between "$1: and together they fit" 0 29 "$chi"
	awk '{ $1++; print }' sampled >shifted
	read -r _ _ worst _ < <(compare shifted "$2")
	check_between "$1: which a shift of one page does not" 100 '' "$worst"
}

# perf_counts SORT-KEY: prints "SAMPLES NAME" from perf mem report.
perf_counts() {
	perf mem report -i perf.data --stdio -q --sort "$1" 2>perf.log | awk 'NF { $1 = ""; print }' |
		cut -c2-
}

# against_c2c NAME TRACE, once it has been exported
against_c2c() {
	local line hitm samples loads ours=.samples

	perf c2c report -i perf.data --stdio >c2c.txt 2>perf.log
	check_equal "$1: perf c2c has the same number of samples" "$(answer .samples "$2")" \
		"$(awk '/Total records +:/ { print $NF }' c2c.txt)"
	read -r line hitm samples loads < <(awk '$1 == "0" && $2 ~ /^0x/ { print $2, $6, $9, $10 }' c2c.txt)
	# IBS says what served a store, and perf c2c counts none that was served beyond L1.
	[ "$1" != zen4 ] || samples=$loads ours='[.accesses[].loads] | add'
	# A process that moves to the other CPU leaves a stray HitM or two.
	if [ "$1" != synth ] && ((${hitm:-0} < 5)); then
		skip "$1: and the same first line" 'no HitM: the host hardly ran both CPUs at once'
		return
	fi
	check_equal "$1: and the same first line, HitM and samples" "$line $hitm $samples" \
		"$(answer ".rows[0] | [.address, .hitm, ($ours)] | join(\" \")" --by sharing "$2")"
}

against_perf() {
	local trace=$1/false l1

	addrtrace export --format perf -o perf.data "$trace"
	check_equal "$1: perf script has the same samples on each page" \
		"$(answer '.rows[] | "\(.samples) \(.address)"' --by page --top all "$trace" | sort)" \
		"$(perf script -i perf.data -F addr | sed -E 's/^ *(.*)...$/0x\1000/' | sort | uniq -c |
			awk '{ print $1, $2 }' | sort)"
	check_equal "$1: perf mem report has the same for the busiest function" \
		"$(answer '.rows[0].samples' --by function "$trace")" \
		"$(perf_counts symbol | awk '$3 == "count_side_by_side" { n += $1 } END { print n }')"
	check_equal "$1: and for each thread" \
		"$(answer '.rows[] | "\(.samples) \(.tid):\(.thread)"' --by thread "$trace" | sort)" \
		"$(perf_counts pid | awk '{ n[$2] += $1 } END { for (id in n) print n[id], id }' | sort)"

	trace=$1/loads
	addrtrace export --format perf -o perf.data "$trace"
	l1=$(answer '.rows[] | select(.level == "l1") | .samples' --by level "$trace")
	check_between "$1: some loads hit L1" 1 '' "$l1"
	check_equal "$1: and perf mem report has as many" "$l1" \
		"$(perf_counts mem | awk '$2 == "L1" && $NF == "hit" { n += $1 } END { print n }')"
	# On AMD a HitM proves no write, so it takes the stores to show sharing.
	[ "$1" != zen4 ] || trace=$1/false
	addrtrace export --format perf -o perf.data "$trace"
	against_c2c "$1" "$trace"
}

# The guest's kernel finds no build id in a file that it does not cache, and here it is another inode.
reloaded() {
	check_equal "$1: two plugins were loaded at one address" 1 "$(sort -u "$1/places" | wc -l)"
	check_answer "$1: and each gets its own samples" 'red_table red_sum,tan_table tan_sum' \
		'[.rows[] | select(.samples > 200 and (.variable | endswith("_table"))) |
			"\(.variable) \(.function)"] | sort | join(",")' --by symbol --root / "$1/reload"
}

# record CPU PERIOD
record() {
	mkdir "$1"
	cp reloader red.so tan.so "$1"
	"$TOP/scripts/vm" --cpu "$1" --dir "$PWD/$1" --timeout 600 -- bash -ec "
		cd \$(mktemp -d)
		record='addrtrace record --max-overhead 90 -c $2'
		\$record -o gzip -e mem -- bash -c 'for i in {1..$RUNS}; do
			GLIBC_TUNABLES=$TUNABLES $GZIP_PATH -9 <$INPUT; done >/dev/null'
		\$record -o false -- $TOP/build/workloads/planted false 1000000
		\$record -o loads -e loads -- $TOP/build/workloads/planted false 2000000
		\$record -o reload -- $PWD/$1/reloader $PWD/$1/red.so red_sum \
			$PWD/$1/tan.so tan_sum >places
		tar -c . >\$EMULATOR_DIR/traces.tar" && tar -C "$1" -xf "$1/traces.tar"
}

synth -n 50000 -o made-up
addrtrace export --format perf -o perf.data made-up
against_c2c synth made-up 2>/dev/null

full_trace >full
plugin red
plugin tan
cc -O2 -o reloader "$TOP/tests/fixtures/reloader.c"
while read -r cpu period rmw; do
	check "$cpu: record" record "$cpu" "$period" </dev/null || continue
	against_lackey "$cpu" "$rmw"
	against_perf "$cpu"
	reloaded "$cpu"
done <<'END'
zen4 2048 1
icelake 1008 2
END
