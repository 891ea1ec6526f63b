#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "record --heap" on samples from the unit. tests/host/heap.sh has all that needs none.
# shellcheck source=tests/guest.sh
. "$(dirname "$0")/../guest.sh"

readonly ROUNDS=100000

# Reads what reusers printed, and then a dump. Prints "USER RIGHT WRONG UNKNOWN NONE" for each user.
# Addresses of one length are compared as text, and those on the stack are left out.
# shellcheck disable=SC2016 # This is awk.
readonly JUDGE='
	function close_sample(verdict) { if (user) count[user, verdict]++; user = "" }
	NR == FNR { from[$1] = $2 ""; to[$1] = $3 ""; call[$1] = $4; next }
	$6 == "site" { frames[$7] = $0 " " }
	$4 == "block" && $5 == "unknown" { close_sample("unknown") }
	$4 == "block" && user { close_sample(index(frames[$8 ":"], " " call[user] " ") ? "right" : "wrong") }
	$1 != "#" {
		close_sample("none")
		for (name in from)
			if ($5 "" >= from[name] && $5 "" < to[name] && $6 !~ /^0x7ff/)
				user = name
	}
	END {
		for (name in from)
			print name, count[name, "right"] + 0, count[name, "wrong"] + 0,
				count[name, "unknown"] + 0, count[name, "none"] + 0
	}'

sample_densely 4099 1009
check "a program is recorded with its allocations" \
	sh -c '"$@" >users' - addrtrace record "${DENSE[@]}" --heap -- reusers $ROUNDS || exit
addrtrace info --json $TRACE >facts
check "every call is logged, and the books balance" \
	json_is ".heap.logged > 4 * $ROUNDS and .heap.lost == 0 and .problems == []" facts
addrtrace dump --sideband $TRACE >lines
# It has run a few instructions by the time that it reads the clock.
check_between "its library's own samples are left out" 0 1 "$(awk '
	$6 == "mmap" && $8 == "r-xp" && /heap-x86_64.so$/ { split($7, code, "-") }
	$1 != "#" && 1 in code && $5 "" >= code[1] "" && $5 "" < code[2] "" { own++ }
	END { print 1 in code ? own + 0 : "no library" }' lines)"

while read -r user right wrong unknown none; do
	all=$((right + wrong + unknown + none))
	echo "# $user: $right right, $wrong wrong, $unknown unknown, $none in no block"
	check_between "$user: it is sampled" 500 '' $all
	check_between "$user: at most one name in 200 is wrong" 0 $((right / 200)) "$wrong"
	if [ "$user" = lasting ] || json_is '.cpus[0].fields | index("exact-time")' facts; then
		check_between "$user: 98% of the samples have their site" $((all * 98 / 100)) '' "$right"
	else
		check_equal "$user: without exact times, its samples are in doubt" 0 $((wrong + none))
	fi
done < <(awk "$JUDGE" users lines | sort)
