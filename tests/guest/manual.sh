#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recording commands of the README and the manual, as written and with default periods.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# run_page PAGE: runs its shell blocks, but for the lines that build. The guest is root already.
run_page() {
	awk '/^```/ { inside = /^```sh$/; next } inside && !/^make /' "$TOP/$1" >commands
	bash -e -c 'sudo() { "$@"; }; . ./commands'
}

for page in README.md docs/usage.md docs/validating.md; do
	check_output "the commands of $page work" "samples" run_page $page
done
check "the README's examples of reports work" eval "$(
	# shellcheck disable=SC2016 # Markdown's backticks
	grep '^| ' "$TOP/README.md" | grep -oP '`\Kaddrtrace [^`]*' |
		sed 's/COMMAND/xz -0c \/bin\/ls/; s/FORMAT/csv/; s/$/ \&\&/'
	echo true
)"
