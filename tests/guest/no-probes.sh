#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The debug kernel has no kprobes, so munmap() and mremap() cannot be followed there.
# shellcheck source=tests/guest.sh
. "$(dirname "$0")/../guest.sh"

check_output "a recorder that cannot follow the calls says so" 'cannot follow munmap and mremap' \
	addrtrace record -c 65536 --max-overhead 90 accesses loop 200000
check_output "and so does the report" 'did not follow munmap and mremap' addrtrace report
