#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a task that is not traced pays for the probes on munmap() and mremap().
# It wants --icount and one CPU.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

# The rest of the machine adds some 300,000 instructions at random, which must be little for each call.
declare -A COUNT=([getppid]=400000 [munmap]=20000 [mremap]=20000) alone

# instructions CALL COUNT: the least of three runs, as whatever else runs meanwhile only adds.
instructions() {
	local before

	for _ in 1 2 3; do
		before=$(emuctl counter instructions)
		calls "$@"
		echo $(($(emuctl counter instructions) - before))
	done | sort -n | head -n 1
}

cost() {
	echo $((($(instructions "$1" "${COUNT[$1]}") - $(instructions "$1" 0)) / ${COUNT[$1]}))
}

for call in getppid munmap mremap; do
	alone[$call]=$(cost $call)
done
mkfifo go
record_behind -q sh -c 'read -r line <go'
while read -r call least most; do
	extra=$(($(cost "$call") - alone[$call]))
	check_between "$call takes ${alone[$call]} instructions, and $extra more during a recording" \
		"$least" "$most" $extra
done <<'END'
getppid -5 5
munmap 1 400
mremap 1 600
END
echo >go
wait "$recorder"
