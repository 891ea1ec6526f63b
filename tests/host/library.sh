#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The library as its users meet it: what it exports, its headers, its manual and an example.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly FLAGS=(-Wall -Werror "-I$TOP/uapi" "-I$TOP/tools/include")
library=$(echo "$TOP"/build/libaddrtrace.so.*)

# Fragments define functions that nothing calls. Linking shows that the library has what they use.
builds() {
	gcc "${FLAGS[@]}" -include addrtrace/addrtrace.h -include stdio.h -fPIC -shared \
		-Wl,--no-undefined -Wno-unused-function -fkeep-static-functions -o fragment.so "$1" "$library"
}

gcc "${FLAGS[@]}" -fsyntax-only -aux-info declarations -xc "$TOP/tools/include/addrtrace/addrtrace.h"
declared=$(grep 'include/addrtrace.* extern ' declarations | grep -oP ' extern [^(]*?\K\w+(?= \()' | sort)
check_between "the headers declare functions" 60 '' "$(wc -l <<<"$declared")"
check_equal "the library exports those, each with a version, and nothing else" "$declared" \
	"$(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' |
		sed -E 's/^[^@]*$/unversioned &/; s/@@ADDRTRACE_[0-9.]+$//' | sort)"

for header in "$TOP"/tools/include/addrtrace/*.h; do
	name=${header##*/}
	check "$name stands alone in C" gcc "${FLAGS[@]}" -std=c11 -fsyntax-only -xc "$header"
	check "and in C++" g++ "${FLAGS[@]}" -fsyntax-only -xc++ "$header"
	[ "$name" = addrtrace.h ] ||
		check "and addrtrace.h has it" grep -q "\"$name\"" "${header%/*}/addrtrace.h"
done

awk '/^```/ { file = $0 == "```c" ? "fragment-" ++count ".c" : ""; next } file { print >file }' \
	"$TOP/docs/library.md"
for fragment in fragment-*.c; do
	check "$fragment of the manual builds" builds "$fragment"
done
unknown=$(grep -oiP '\baddrtrace_\w+' "$TOP/docs/library.md" | sort -u |
	while read -r name; do grep -rqw "$name" "$TOP"/{uapi,tools/include} || echo "$name"; done)
check_equal "every name in the manual is in a header" "" "$unknown"

scripted >known <<EOF
stream weight=100
stream cpu=1 weight=7
sample count=30000 level=l1 address=4096
sample count=20000 level=dram address=4096
sample cpu=1 count=50000 level=dram address=4096
EOF
for threads in 1 5; do
	check_equal "levels adds up the weights on $threads threads" "l1 3000000 dram 2350000" \
		"$(levels known $threads | xargs)"
done
head -c -1 known >short
check_refused "and gives a problem's code" '^levels: cut-off: ' levels short 2

# Under 1 MB that would unpack to 300 MB of thread names.
awk 'BEGIN { print "stream"; for (name = "A"; length(name) < 30000;) name = name name
	for (i = 0; i < 9000; i++) print "comm name=" i name; print "sample address=1" }' | scripted >bomb
check_refused "a file that unpacks out of all proportion is refused" 'unpacks to more.*--no-compress' \
	prlimit --as=$((512 << 20)) --cpu=5 addrtrace report bomb
