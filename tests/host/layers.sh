#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tool's layers depend one way, and only cli parses options, prints messages, exits or keeps
# a mutable global. The compiler sees to includes; the objects' symbols show the rest.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

unset MAKEFLAGS
export LC_ALL=C

# What each layer may use besides itself, base and the public library. mk/tools.mk must agree.
declare -A uses=(
	[base]='' [lib]='' [heap]='' [record]='' [selftest]='' [names]=''
	[analysis]='names'
	[output]='analysis names'
	[cli]='record selftest'
	[cli/analysis]='cli output analysis names'
)
readonly FORBIDDEN='exit|_Exit|quick_exit|atexit|stderr|perror|v?(err|warn)x?|error|g_printerr|'\
'getopt.*|optarg|optind|g_option_.*'
# These are set once, under g_once_init_enter(), to a fact about the process that never changes.
readonly SET_ONCE='/(clocks\.o: (known|offset)|proc\.o: count)\.[0-9]+$'

# objects_of LAYER
objects_of() {
	(cd "$TOP" && find "tools/$1" -name '*.c' ! -path "tools/$1/analysis/*" ! -name no-analysis.c) |
		sed "s|^|$TOP/build/obj/|; s|c$|o|"
}

# symbols NM-OPTION: the names in the objects that stdin lists.
symbols() {
	xargs -d '\n' nm --extern-only --just-symbols "$1" | sort -u
}

# Prints "OBJECT: SYMBOL" for each breach of the rule in the objects that stdin lists. Constants that
# hold addresses lie in .data.rel.ro. Only the forked child may call _exit().
breaches() {
	xargs -d '\n' nm --print-file-name --format=sysv | awk -F' *[|] *' -v forbidden="^($FORBIDDEN)$" '
		{ object = symbol = $1; sub(/:[^:]*$/, "", object); sub(/.*:/, "", symbol) }
		$3 == "U" && (symbol ~ forbidden || symbol == "_exit" && object !~ /record\/child.o$/) ||
		$7 ~ /^(\.t?(data|bss)|\*COM\*)/ && $7 !~ /^\.data\.rel\.ro/ && $4 != "" {
			sub(/.*obj\/tools\//, "", object)
			print object ": " symbol
		}' | grep -vE "$SET_ONCE"
}

# trespasses LAYER: the project's symbols that the objects on stdin take from where LAYER may not.
trespasses() {
	local layer

	symbols --undefined-only | comm -12 - defined | comm -23 - <({
		nm --dynamic --defined-only --just-symbols "$TOP"/build/libaddrtrace.so.* | sed 's/@.*//'
		for layer in base "$1" ${uses[$1]}; do
			objects_of "$layer" | symbols --defined-only
		done
	} | sort -u)
}

# compile LAYER SOURCE-TEXT: as a new file of that layer, by the project's own rules.
compile() {
	echo "$2" >"tree/tools/$1/trial.c"
	make -s -C tree "build/obj/tools/$1/trial.o" --assume-new "tools/$1/trial.c"
}

# The layers whose headers a file of LAYER can include.
reachable_from() {
	local other probes=''

	for other in "${!uses[@]}"; do
		probes+="#if __has_include(<$other/trial.h>)"$'\n'"#pragma message \"sees $other\""$'\n#endif\n'
	done
	compile "$1" "$probes" 2>&1 | grep -oP 'message: sees \K[a-z]+(?![a-z/])' | sort | xargs
}

mkdir tree
tar -C "$TOP" -c Makefile dkms.conf mk module scripts tools uapi | tar -C tree -x
for layer in "${!uses[@]}"; do
	: >"tree/tools/$layer/trial.h"
	# The preloaded library is linked with nothing else, and its malloc() is not what the rest calls.
	[ "$layer" = heap ] || objects_of "$layer"
done | symbols --defined-only >defined

check_equal "every folder of tools/ is a layer" \
	"$(printf '%s\n' "${!uses[@]}" | sort | xargs)" \
	"$(cd "$TOP/tools" && printf '%s\n' * cli/analysis | grep -vxE 'include|emulator' | sort | xargs)"
check_equal "no include climbs out of its folder" "" "$(grep -rnE --exclude-dir=emulator '#\s*include.*\.\./' tree/tools)"
check "a file of cli can include record" compile cli '#include "record/child.h"'
check_refused "a file of record cannot include cli" 'cli/cli.h: No such file' \
	compile record '#include "cli/cli.h"'

for layer in $(printf '%s\n' "${!uses[@]}" | sort); do
	# shellcheck disable=SC2086 # A list of words.
	check_equal "$layer includes only from the layers below it" \
		"$(printf '%s\n' base "${layer%/*}" ${uses[$layer]} | sort -u | xargs)" \
		"$(reachable_from "$layer")"
	[[ $layer != cli* ]] || continue
	check_equal "$layer calls only those" "" "$(objects_of "$layer" | trespasses "$layer")"
	if [ "$layer" = heap ]; then
		check_equal "heap has no options, messages or exits" "" \
			"$(objects_of heap | symbols --undefined-only | grep -xE "$FORBIDDEN|_exit")"
		continue
	fi
	check_equal "$layer has no options, messages, exits or mutable globals" "" \
		"$(objects_of "$layer" | breaches)"
done

compile record '#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
void cli_warn(const char *format, ...);
const char *const constant[] = { "is", "fine" };
int counter = 1;
static __thread int cache;
int trial(char **argv)
{
	static int calls;

	cli_warn("%d", ++calls + ++cache);
	if (getopt(1, argv, "") < 0)
		exit(1);
	return fputs(argv[0], stderr);
}'
trial=$PWD/tree/build/obj/tools/record/trial.o
check_equal "a file that breaks each rule is found out" "cache calls counter exit getopt stderr" \
	"$(breaches <<<"$trial" | sed -E 's/.*: //; s/\.[0-9]+$//' | sort | xargs)"
check_equal "as is a call upwards without a header" cli_warn "$(trespasses record <<<"$trial")"
