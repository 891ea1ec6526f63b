# shellcheck shell=bash
#
# For the guest tests that hold a report's estimates against the loads that tests/workloads/laps.c
# is known to make. They need --icount, under which the guest's time does not depend on the host's.
# shellcheck source=tests/accuracy.sh
. "$(dirname "${BASH_SOURCE[0]}")/accuracy.sh"

cp "$TOP/build/workloads/laps" $PROGRAMS

# loop LINES LOADS-OF-EACH LOADS-IN-ALL [YIELDS [PADDING]]: prints a line of input for laps.
loop() {
	echo "$1 $2 $((($3 + $1 * $2 - 1) / ($1 * $2))) ${4-0} ${5-0}"
}

# Prints, for each loop in the file "loops": its input, its true number of loads, and the estimate
# for each of its lines.
estimates() {
	addrtrace report --by cacheline --top all --json --range 0x20000000000+1G "$@" |
		jq -r '.rows[] | "\(.address) \(.estimate)"' |
		awk 'FILENAME == "-" { estimate[$1] = $2; next } {
			printf "%s %.0f", $0, $1 * $2 * $3
			for (line = 0; line < $1; line++)
				printf " %.0f", estimate[sprintf("0x20%09x", (FNR - 1) * 4096 + line * 64)]
			print ""
		}' - loops
}

# within_sampling_error WEIGHT [REPORT-OPTION...]: at 20,000 samples, a loop's total is within 3% of
# the truth, and a share of one half within 3 points. Both bounds follow the standard error.
within_sampling_error() {
	estimates "${@:2}" | awk -v weight="$1" '
		function judge(what, error, bound) {
			error = (error < 0 ? -error : error) / bound
			if (error > worst[what])
				worst[what] = error
			if (error > 1)
				print what " is off by " error " times its bound: " $0
		}
		{
			bound = 0.03 * sqrt(20000 * weight / $6)
			for (total = line = 0; line < $1; line++)
				total += $(7 + line)
			judge("total", total / $6 - 1, bound)
			for (line = 0; $1 > 1 && line < $1; line++)
				judge("share", $(7 + line) / (total + !total) - 1 / $1,
					2 * bound * sqrt($1 - 1) / $1)
		}
		END {
			printf "%d loops; the worst total is at %.2f of its bound, and share at %.2f\n",
				NR, worst["total"], worst["share"]
			exit !NR || worst["total"] > 1 || worst["share"] > 1
		}' | tee -a judged
}
