#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs the KUnit suites, and reports each case.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Loading succeeds whatever the results.
check "the KUnit module loads" insmod "${ADDRTRACE_KO%/*}/kunit/addrtrace_kunit.ko" || exit

for results in /sys/kernel/debug/kunit/*/results; do
	suite=$(basename "$(dirname "$results")")
	sed -nE "s/^    ((not )?ok) [0-9]+ /\1 - $suite: /p" "$results"

	planned=$(sed -n 's/^    1\.\.//p' "$results")
	if [ "$(grep -c '^    ok ' "$results")" != "$planned" ] || ! grep -q '^ok ' "$results"; then
		fail "$suite passes all of its $planned cases"
		dmesg | grep -A4 -E 'FAILED|not ok' | sed 's/^/# /'
	fi
done

check "the KUnit module unloads" rmmod addrtrace_kunit
