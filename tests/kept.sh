# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of code's names, the store and archives.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly BASE=0x100000
# shellcheck disable=SC2034 # The tests use these.
readonly FUNCTIONS='[.rows[] | "\(.samples) \(.function)"] | join(", ")' \
	PLACES='[.rows[] | "\(.function) \(.source // "" | sub(".*/"; ""))"] | join(", ")'
# shellcheck disable=SC2034
LINE=$(marked_line "$TOP/tests/fixtures/plugin.c" plugin)

# Makes ./trace from the script on stdin, as recorded just now.
trace() {
	cat <(echo "stream realtime=$(date +%s%N)") - | scripted >trace
}

# address_of FILE SYMBOL
address_of() {
	echo "0x$(nm "$1" | awk -v s="$2" '$3 == s { sub(/^0+/, "", $1); print $1; exit }')"
}

# mapped FILE [BASE]: the script that maps a small library as one piece.
mapped() {
	echo "mmap from=${2:-$BASE} to=$((${2:-$BASE} + 0x10000)) prot=rx id=$(build_id "$1")" \
		"name=$PWD/$1"
}

# samples_in FILE SYMBOL [BASE]: that, and one sample at the symbol.
samples_in() {
	mapped "$1" "${3:-}"
	echo "sample address=${3:-$BASE} ip=$((${3:-$BASE} + $(address_of "$1" "$2")))"
}

# with_dwz_file: builds red.so, stripped, with red.debug and common.dwz. Its script is ./script.
with_dwz_file() {
	local colour

	# In DWARF 4 the directory of a relative path is a string, which dwz moves to its file.
	cp "$TOP/tests/fixtures/plugin.c" .
	for colour in red tan; do
		cc -O2 -gdwarf-4 -shared -fPIC -fvisibility=hidden -Dvariable=table -o $colour.so \
			-Dfunction=red_sum plugin.c -include stdio.h -fno-eliminate-unused-debug-types
	done
	dwz -m common.dwz -M "$PWD/common.dwz" red.so tan.so
	samples_in red.so red_sum >script
	objcopy --only-keep-debug red.so red.debug
	objcopy --strip-all --add-gnu-debuglink red.debug red.so
}
