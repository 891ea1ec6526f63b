#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whatever lies at the paths that a trace or a binary names, a report is prompt and stays small.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly PLACE='.rows[0] | "\(.function) \(.source // "" | sub(".*/"; ""))"'
LINE=$(marked_line "$TOP/tests/fixtures/plugin.c" plugin)

# samples_in FILE SYMBOL [BASE]: the script for one sample at a symbol of the unstripped library.
samples_in() {
	local base=${3:-0x100000}

	echo "mmap from=$base to=$((base + 0x10000)) prot=rx id=$(build_id "$1") name=$PWD/$1"
	echo "sample address=$base ip=$((base + 0x$(nm "$1" | awk -v s="$2" '$3 == s { print $1 }')))"
}

trace() {
	cat <(echo stream) - | scripted >trace
}

# check_place NAME EXPECTED: the function and the line of the trace's sample.
check_place() {
	check_equal "$1" "$2" "$(capped 40 3 answer "$PLACE" --by line trace 2>errors)"
}

# Without a build id, so that every way to look for a debugging file is by name.
plugin red -Wl,--build-id=none
samples_in red.so red_sum | trace
cp red.so whole.so
head -c 64M /dev/zero >zeros

for packer in gzip xz; do
	$packer -1 <zeros >red.so
	check_place "a mapped $packer file is not unpacked" '[unknown] '
	$packer <whole.so >red.so
	check_place 'even if it holds a library' '[unknown] '
done

# check_special NAME EXPECTED PATH: with a FIFO, and then a device without end, at PATH.
check_special() {
	mkdir -p "$(dirname "$3")"
	rm -f "$3"
	mkfifo "$3"
	check_place "$1 is a FIFO" "$2"
	ln -sf /dev/zero "$3"
	check_place "$1 is a device" "$2"
	rm "$3"
}

check_special 'the mapped file' '[unknown] ' red.so

objcopy --only-keep-debug whole.so red.debug
objcopy --strip-all --add-gnu-debuglink red.debug whole.so red.so
mkdir .debug
mv red.debug .debug
check_special 'before the right debugging file, one' "red_sum $LINE" red.debug
echo >>.debug/red.debug
check_place 'a debugging file with another checksum is not used' 'red_sum '
gzip -1 <zeros >red.debug
check_place 'a packed debugging file is not unpacked' 'red_sum '

# In DWARF 4 the directory of a relative source path is a string, which dwz moves to the shared file.
cp "$TOP/tests/fixtures/plugin.c" .
for colour in red tan; do
	cc -O2 -gdwarf-4 -shared -fPIC -Dvariable=table -Dfunction=red_sum -o $colour.so plugin.c \
		-include stdio.h -fno-eliminate-unused-debug-types
done
dwz -m common.dwz -M "$PWD/common.dwz" red.so tan.so
samples_in red.so red_sum | trace
check_answer "dwz's shared file is read" "$PWD/$LINE" '.rows[0].source' --by line trace
check_special "dwz's shared file" "red_sum $LINE" common.dwz

for version in 4 5; do
	plugin red -gsplit-dwarf -gdwarf-$version
	samples_in red.so red_sum | trace
	check_special "the .dwo file of DWARF $version" "red_sum $LINE" "$(echo ./*.dwo)"
done

plugin red
samples_in red.so red_sum | trace
cp red.so whole.so
objcopy --update-section .debug_str=zeros whole.so huge.so
for method in zlib zlib-gnu; do
	objcopy --compress-debug-sections=$method whole.so red.so
	check_place "sections compressed by $method are read" "red_sum $LINE"
	objcopy --compress-debug-sections=$method huge.so red.so
	check_place 'unless they are out of all proportion' '[unknown] '
	check 'which is reported' grep -q 'red.so: it would expand.*objcopy' errors
done
objcopy --only-keep-debug --compress-debug-sections huge.so red.debug
objcopy --strip-all --add-gnu-debuglink red.debug whole.so red.so
check_place 'such a debugging file leaves the dynamic symbols' 'red_sum '
check 'and is reported' grep -q 'red.so: its debugging file would expand' errors

plugin red -fvisibility=hidden
samples_in red.so red_sum | trace
objcopy --only-keep-debug red.so mini
objcopy --strip-all red.so bare.so
xz -0 mini zeros
objcopy --add-section .gnu_debugdata=mini.xz bare.so red.so
check_place 'MiniDebugInfo is read' 'red_sum '
objcopy --add-section .gnu_debugdata=zeros.xz bare.so red.so
check_place 'unless it is out of all proportion' '[unknown] '

# check_name NAME SYMBOL [EXPECTED]
check_name() {
	plugin red -Ufunction -Dfunction="$2"
	samples_in red.so "$2" | trace
	check_place "$1" "${3:-$2} $LINE"
}

# Each type is a pair of the one before.
pairs=
for previous in {0..9} {A..Z}; do
	pairs+=S_IS${previous}_S${previous}_E
done
check_name 'C++ is demangled' _Z1f1AIiiES_IS0_S0_E 'f(A<int, int>, A<A<int, int>, A<int, int>>)'
check_name 'and Rust' _RNvC5crate4main crate::main
check_name 'a name that doubles 36 times stays mangled' "_Z1f1AIiiE$pairs"
check_name 'and so does one that is searched for ever without output' "_Z1f1AIiiEDpFv${pairs}E"

plugin red
samples_in red.so red_sum >script
sed 's/id=[0-9a-f]*//' script | cat - script | trace
check_answer 'a build id that comes late holds for the earlier mapping too' '[2]' '[.rows[].samples]' \
	--by function trace

for i in {1..100}; do
	cp red.so "$i.so"
	sed "s/red\\.so/$i.so/" script
done | trace
check_equal 'more binaries than descriptors' 100 \
	"$(ulimit -n 40 && answer "[.rows[] | select(.source)] | length" --by line --top all trace)"

seq -f 'int function_%.0f;' 50000 | cc -shared -fPIC -xc - -o many.so
mmap="mmap from=0x100000 to=0x4000000 prot=r id=$(build_id many.so) name=$PWD"
for _ in {1..500}; do
	mmap+=/.
	printf '%s\n' "$mmap/many.so" 'sample address=0x100000'
done | trace
check_equal 'one file under 500 names is read once' '[]' \
	"$(capped 40 3 answer '.rows' --by symbol trace)"
