# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests that run the manual's commands as they are written.

# blocks PAGE [HEADING [LANGUAGE]]: the page's blocks, or one section's; by default those of shell.
blocks() {
	awk -v heading="${2-}" -v language="${3-sh}" '
		/^## / { section = substr($0, 4) }
		/^```/ { inside = $0 == "```" language; next }
		inside && (heading == "" || section == heading)' "$TOP/$1"
}

# Runs the lines of stdin, of which there must be some, until one fails. A guest is root already.
run_lines() {
	local lines

	lines=$(grep .) || return
	# "set -e" overlooks a failure to the left of "&&".
	bash -e -o pipefail -c 'sudo() { "$@"; }'$'\n'"${lines// && /; }" </dev/null
}
