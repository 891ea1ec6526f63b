# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the guest tests of the commands that control a session.
# shellcheck source=tests/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/guest.sh"

sample_densely 4096 509

# trace_is JQ-CONDITION [FILE]: the trace is sound, its books balance, and the condition holds.
trace_is() {
	addrtrace info --json "${2:-$TRACE}" >info.json &&
		jq -c '{taken, written, filtered, invalid, lost}' info.json &&
		json_is ".taken == .written + .filtered + .invalid + .lost and ($1)" info.json
}

# column NAME [FILE]: its distinct values in the samples.
column() {
	addrtrace export --format csv "${2:-$TRACE}" | awk -F, -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
		!seen[$at]++ { print $at }' | sort | xargs
}

# Runs until it is killed.
busy() {
	exec known-array 1000000000000 >/dev/null
}
