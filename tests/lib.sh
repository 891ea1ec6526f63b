# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by every shell test, on the host and in the guest. It moves the test to
# an empty scratch directory; $TOP is the checkout. Each check prints one TAP line.

set -uo pipefail
# Under sudo the tool would take the rights of the caller, to whom the scratch directory is closed.
unset SUDO_UID
# No test uses the real home's store, and one that wants a store names its own.
export ADDRTRACE_STORE=
unset COLUMNS

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
PATH=$TOP/build:$TOP/build/workloads:$TOP/build/support:$TOP/build/examples:$PATH
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH" || exit

pass() {
	echo "ok - $1"
}

# fail NAME [DETAIL...]
fail() {
	echo "not ok - $1"
	shift
	[ $# -eq 0 ] || printf '%s\n' "$@" | tail -n 40 | sed 's/^/# /'
	return 1
}

# skip NAME WHY
skip() {
	echo "ok - $1 # SKIP $2"
}

# in_full_tier NAME: whether to run something slow, which is otherwise reported as skipped.
in_full_tier() {
	[ "${TEST_TIER-full}" != full ] || return 0
	skip "$1" "only in the full tier"
	return 1
}

# check NAME COMMAND...: it succeeds. It runs in this shell, so it may be a function.
check() {
	check_status "$1" 0 "${@:2}"
}

# check_status NAME STATUS COMMAND...: it exits with STATUS.
check_status() {
	local _status=0

	"${@:3}" >"$SCRATCH/.output" 2>&1 || _status=$?
	if [ $_status -eq "$2" ]; then
		pass "$1"
	else
		fail "$1" "$(<"$SCRATCH/.output")" "exit status $_status, not $2: ${*:3}"
	fi
}

# check_output NAME REGEX COMMAND...: it succeeds, and a line of its stdout or stderr matches.
check_output() {
	if "${@:3}" >"$SCRATCH/.output" 2>&1 && grep -aqE -- "$2" "$SCRATCH/.output"; then
		pass "$1"
	else
		fail "$1" "$(<"$SCRATCH/.output")" "expected success and /$2/ from: ${*:3}"
	fi
}

# check_refused NAME REGEX COMMAND...: it fails without crashing, and its stderr matches.
check_refused() {
	local _status=0

	"${@:3}" >/dev/null 2>"$SCRATCH/.output" || _status=$?
	if ((_status > 0 && _status < 128)) && grep -aqE -- "$2" "$SCRATCH/.output"; then
		pass "$1"
	else
		fail "$1" "$(<"$SCRATCH/.output")" \
			"exit status $_status; expected a refusal with /$2/ from: ${*:3}"
	fi
}

# check_equal NAME EXPECTED ACTUAL
check_equal() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "expected: $2" "got:      $3"
	fi
}

# check_between NAME LOW HIGH ACTUAL: for integers, inclusive; an empty bound is open.
check_between() {
	if [[ $4 =~ ^-?[0-9]+$ ]] && (($4 >= ${2:-$4} && $4 <= ${3:-$4})); then
		pass "$1"
	else
		fail "$1" "expected $2..$3, got '$4'"
	fi
}

# json_is JQ-CONDITION [FILE]. By itself, "jq -e" succeeds on empty input.
json_is() {
	jq -en "input | $1" "${@:2}" >/dev/null
}

# wait_until SECONDS COMMAND...: retries until it succeeds.
wait_until() {
	local _deadline=$((SECONDS + $1))

	until "${@:2}"; do
		[ $SECONDS -le $_deadline ] || return 1
		sleep 0.1
	done
}
