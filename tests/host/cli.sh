#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command line: help, manual, completion, and mistakes that are caught before any session.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# complete_last WORD...: what bash would offer for the last word.
complete_last() {
	local COMP_WORDS=(addrtrace "$@") COMP_CWORD=$# COMPREPLY=()

	_addrtrace addrtrace "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

# usage_error NAME REGEX ARGUMENT...
usage_error() {
	addrtrace "${@:3}" 2>message
	check_equal "$1" "2 1" "$? $(grep -acE -- "$2" message)" || sed 's/^/# /' message
}

addrtrace help --man >addrtrace.1
addrtrace help --bash >completion.bash
# shellcheck source=/dev/null
. completion.bash
check_equal "groff finds no fault in the manual page" "" "$(groff -man -ww -z addrtrace.1 2>&1)"
groff -man -Tascii -P-cbou -rLL=200n addrtrace.1 >manual

commands=$(addrtrace --help | awk '/^  [a-z]/ { print $1 }' | xargs)
check_equal "the help lists every command, in order" \
	"probe list selftest record start pause resume stop status info dump report heatmap export archive help" \
	"$commands"
check_equal "completion offers the same commands" "$commands" "$(complete_last '')"

for command in $commands; do
	addrtrace "$command" --help >help
	options=$(grep -oP '^  (-., |    )\K--[a-z-]+' help | paste -sd' ')
	check "$command --help has an example" grep -q "addrtrace $command" <(sed 1,/^Example/d help)
	check_equal "$command has the same options in help, manual and completion" "$options $options" \
		"$(sed -n "/^   addrtrace $command\\b/,/Example:/p" manual |
			grep -oP '^ {7}(-., )?\K--[a-z-]+(?=( [A-Z[][^ ]*)?$|  | [A-Z])' |
			paste -sd' ') $(complete_last "$command" --)"
done
check_equal "completion offers events" "l2-hit l2-miss" "$(complete_last record -e l2)"
check_equal "completion leaves file names to bash" "" "$(complete_last record -o '')"

for option in $(complete_last record --); do
	[ "$option" = --help ] || grep -q -- "$option\\b" "$TOP/docs/usage.md" || echo "$option"
done >undocumented
check_equal "docs/usage.md has every option of record" "" "$(<undocumented)"

check_output "--version" '^addrtrace [0-9]+\.[0-9]+' addrtrace --version
check_status "no command is a usage error" 2 addrtrace
check_refused "a full standard output is a failure" 'No space' bash -c 'addrtrace --help >/dev/full'
check_refused "for a command's help too" 'No space' bash -c 'addrtrace record --help >/dev/full'
usage_error "a misspelt command gets a suggestion" "did you mean 'record'" recrod
usage_error "an abbreviation of several options" 'ambiguous.* --max-samples, --max-size$' record --max-s 1
usage_error "a misspelt option gets a suggestion" 'did you mean --duration' record --durration 1
usage_error "an option without its value" '--period needs a value' record -c
usage_error "a flag with a value" '--phys takes no value' record --phys=1 true
usage_error "a bad value is quoted with its option" "--buffer 'lots': expected a size" \
	record --buffer lots true
usage_error "control characters are not echoed" '\\x1b' record -e $'\e[2J' true
usage_error "record without a target" 'say what to sample' record
usage_error "start without a target" 'say what to sample' start
usage_error "start takes no command" "unexpected argument 'ls'" start -a ls
usage_error "two targets" 'one target' record -a -p 1
usage_error "a bare delay is ambiguous" 'add a unit' record --delay 500 true
usage_error "however it is written" 'add a unit' record --delay 1,500 true
usage_error "a duration would run out in a pause" 'use --delay' record --paused --duration 2s true
usage_error "a second range does not replace the first" 'one range' \
	record --range 0-1000 --range 2000-3000 true
usage_error "stores that a latency would drop are spoken of" 'keeps loads only' \
	record -e cpu/mem-loads,ldlat=30/P,cpu/mem-stores/P
usage_error "an unknown cgroup" 'no such cgroup' record -G no/such/group
usage_error "an unknown user" 'no such user' record --user 'no such user' true
check_equal "no mistake left a trace behind" "" "$(find . -name '*.data' -o -name '.addrtrace*')"

addrtrace probe --json >probe.json
status=$?
check_equal "probe exits with 0 only if the machine can sample" "$status" \
	"$(jq 'if .can_sample then 0 else 1 end' probe.json)"
check_equal "probe gives a cause and a remedy unless it can" true \
	"$(jq '.verdict == "ok" or all(.cause, .remedy; length > 0)' probe.json)"
