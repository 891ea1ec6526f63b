# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the guest tests of the commands that control a session.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# The default periods are for silicon, which runs a hundred times as fast.
case $(addrtrace probe --json | jq -r .backend) in
ibs) PERIOD=4096 ;;
*) PERIOD=509 ;;
esac
DENSE=(-c "$PERIOD" --max-overhead 90)

# record ARGUMENT...
record() {
	addrtrace record "${DENSE[@]}" "$@"
}

# status_is JQ-CONDITION
status_is() {
	addrtrace status --json | jq -e "$1" >/dev/null
}

# record_behind ARGUMENT...: sets $recorder, and returns once it is under way. Its messages go to "log".
record_behind() {
	rm -f addrtrace.data
	addrtrace record "${DENSE[@]}" "$@" 2>log &
	# shellcheck disable=SC2034
	recorder=$!
	wait_until 30 test -s addrtrace.data
}

# trace_is JQ-CONDITION [FILE]: the trace is sound, its books balance, and the condition holds.
trace_is() {
	addrtrace info --json "${2:-addrtrace.data}" >info.json &&
		jq -c '{taken, written, filtered, invalid, lost}' info.json &&
		jq -e ".taken == .written + .filtered + .invalid + .lost and ($1)" info.json
}

# column NAME [FILE]: its distinct values in the samples.
column() {
	addrtrace export --format csv "${2:-addrtrace.data}" | awk -F, -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
		!seen[$at]++ { print $at }' | sort | xargs
}

# Runs until it is killed.
busy() {
	exec known-array 1000000000000 >/dev/null
}

# end_job PID
end_job() {
	kill "$1"
	wait "$1" 2>/dev/null
}
