# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of the emulator itself, which drive it with stock perf.
# shellcheck source=tests/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/guest.sh"
# shellcheck source=tests/perf.sh
. "$TOP/tests/perf.sh"

tune_perf
trap 'emuctl mode none; untune_perf; rm -rf "$SCRATCH"' EXIT

# A fixed period that gives a few hundred samples for 400,000 rounds of known-array.
# shellcheck disable=SC2034 # the tests use it
if is_ibs; then
	FIXED=(-a -c 4096)
else
	FIXED=(-c 503)
fi

# record PERF-OPTION... -- COMMAND...
# Leaves the command's output in "bounds", and in "seen" perf's samples of its loop:
# tid, ip, address, physical address, load or store, level, and hitm or "-".
record() {
	emuctl reset && emuctl log start || return
	perf mem record "${PERF_LEAN[@]}" --phys-data "$@" \
		>bounds 2>errors || { cat errors && return 1; }
	emuctl log stop || return
	perf script -i perf.data -F tid,ip,sym,addr,phys_addr,data_src 2>errors |
		awk '/ (touch_arrays|take_lines) / && /OP (LOAD|STORE)/ && $2 != 0 {
			level = /LVL L1/ ? "l1" : /LVL L2/ ? "l2" : /LVL (Remote )?L3/ ? "l3" : \
				/RAM/ ? "dram" : "other"
			print $1, $(NF - 2), $2, $NF, (/OP STORE/ ? "store" : "load"), level,
				(/HitM/ ? "hitm" : "-")
		}' >seen
}

# share OP AWK-CONDITION: the percentage of perf's samples of OP that meet it. The
# condition may ask whether the address is in cold() or in hot().
share() {
	awk -v op="$1" -v bounds="$(<bounds)" '
		function within(i) { return "0x" $3 >= edge[i] "" && "0x" $3 < edge[i + 1] "" }
		function cold() { return within(1) }
		function hot() { return within(3) }
		BEGIN { split(bounds, edge) }
		$5 == op { all++; met += ('"$2"') }
		END { print (all >= 20 ? int(100 * met / all) : "too few: " all + 0) }' seen
}

# A handler that serves a sample and the watchdog at once leaves the second NMI nothing to claim.
# The kernel then drops that one in silence. Any other it reports, which fails the run.
check_nmis_claimed() {
	check_between "$1" 0 "$(emuctl counter cycle_overflows)" "$(emuctl counter pmu_nmis_unclaimed)"
}

# perf's samples that the log lacks. Without an eventing IP, perf has the next one.
unlogged() {
	awk 'NR == FNR {
		ip = $19 ~ /^ip/ ? $5 : $6
		op = $7 == "rmw" ? "load" : $7
		logged[$3, ip, $8, $9, op]
		logged[$3, ip, $8, "0x0", op]
		next
	} !(($1, "0x" $2, "0x" $3, "0x" $4, $5) in logged)' "$LOG" seen
}
