# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of reports, heat maps and the names in them. Source it after lib.sh.

# answer JQ-FILTER REPORT-ARGUMENTS...: prints what the filter picks from the JSON report.
answer() {
	addrtrace report --json "${@:2}" | jq -cr "$1"
}

# check_answer NAME EXPECTED JQ-FILTER REPORT-ARGUMENTS...
check_answer() {
	check_equal "$1" "$2" "$(answer "${@:3}")"
}

# marked_line FILE MARK: prints "FILE:LINE", without the directory, for the comment "planted: MARK".
marked_line() {
	echo "${1##*/}:$(grep -n "planted: $2 " "$1" | cut -d: -f1)"
}

# build_id FILE: prints nothing if it has none.
build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# Turns the lines of a /proc/PID/maps on stdin into lines for scripted.
mmap_lines() {
	local range prot offset name id

	while read -r range prot offset _ _ name; do
		id=
		[ ! -f "$name" ] || id=$(build_id "$name")
		echo "mmap from=0x${range%-*} to=0x${range#*-} prot=$prot offset=0x$offset" \
			"id=$id name='${name:-//anon}'"
	done
}

# plugin COLOUR [FLAG...]: builds COLOUR.so, whose COLOUR_sum() reads its COLOUR_table.
plugin() {
	cc -O2 -g -shared -fPIC -Dvariable="$1_table" -Dfunction="$1_sum" "${@:2}" -o "$1.so" \
		"$TOP/tests/fixtures/plugin.c"
}

# capped MIB SECONDS COMMAND...: prints its output if it needs no more memory and CPU time than that.
# It gets one CPU, so that no machine needs more for its threads, and a minute in case it waits.
capped() (
	ulimit -d $((($1 + 500) << 10)) -t "$2"
	taskset -cp "$(awk '{ print $39 }' /proc/self/stat)" $BASHPID >/dev/null
	export -f answer
	/usr/bin/time -f %M -o .peak timeout 60 bash -c '"$@"' capped "${@:3}" >.capped || exit
	if (($(<.peak) > $1 << 10)); then
		echo "it took $(<.peak) KiB"
		exit 1
	fi
	cat .capped
)
