#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names from real binaries, as the real loader maps them, with scripted samples.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly LOADER=$TOP/tests/fixtures/loader.cc PLUGIN=$TOP/tests/fixtures/plugin.c
readonly VARIABLES='shop::in_data shop::in_bss shop::in_rodata shop::in_relro red_table'
readonly NAMES='[.rows[].variable] | join(" ")'

# Prints the script of one run of ./loader with a plugin.
run() {
	./loader "$PWD/$1.so" "$1_table" "$1_sum" >"$1.run"
	sed '1,/^$/d' "$1.run" | mmap_lines
	sed '/^$/,$d' "$1.run"
}

trace() {
	{
		echo stream "$@"
		cat
	} | scripted >trace
}

plugin red
while read -ra flags; do
	c++ -O2 -g "${flags[@]}" -o loader "$LOADER"
	run red | trace
	check_answer "variables: ${flags[*]}" "$VARIABLES" "$NAMES" --by symbol trace
	check_answer "functions: ${flags[*]}" 'void shop::visit<int>(int),red_sum' \
		'[.rows[].function] | join(",")' --by function trace
done <<'END'
-no-pie -fno-pie
-pie -fuse-ld=gold
-pie -Wl,-z,max-page-size=0x200000
-pie -Wl,-z,noseparate-code
-pie
END

lines="$(marked_line "$LOADER" inlined) $(marked_line "$PLUGIN" plugin)"
readonly LINES_SHOWN='[.rows[].source | sub(".*/"; "")] | join(" ")'
check_answer 'source lines, out of inlined system headers' "$lines" "$LINES_SHOWN" --by line trace
check_answer 'the .bss belongs to its program' "[[\"$PWD/loader\",18],[\"$PWD/red.so\",2]]" \
	'[.rows[] | [.mapping, .samples]]' --by mapping trace
check_answer 'a cache line names its variable' true \
	'.rows[1].variable | test("^shop::in_bss\\+4[78]")' --by cacheline trace

objcopy --remove-section .debug_aranges loader
check_answer 'lines without .debug_aranges' "$lines" "$LINES_SHOWN" --by line trace
objcopy --only-keep-debug loader loader.debug
objcopy --strip-all --add-gnu-debuglink loader.debug loader
check_answer 'a separate debugging file' "$VARIABLES" "$NAMES" --by symbol trace

# The mock of a debuginfod server is a directory.
id=$(build_id loader)
mkdir -p "server/buildid/$id" "sysroot/usr/lib/debug/.build-id/${id:0:2}" "sysroot$PWD"
mv loader.debug "server/buildid/$id/debuginfo"
DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache \
	check_answer 'no debuginfod server is asked' red_table "$NAMES" --by symbol trace

cp loader red.so "sysroot$PWD"
cp "server/buildid/$id/debuginfo" "sysroot/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
check_answer '--root finds a debugging file by build id' "$VARIABLES" "$NAMES" \
	--by symbol --root sysroot trace 2>/dev/null
rm -r sysroot/usr/lib/debug/.build-id
install -D "server/buildid/$id/debuginfo" "sysroot/usr/lib/debug$PWD/loader.debug"
check_answer 'and by path' "$VARIABLES" "$NAMES" --by symbol --root sysroot trace 2>/dev/null
mv "server/buildid/$id/debuginfo" loader.debug

# The second plugin takes the place of the first.
plugin tan
run red >script
sed "s/red\\.so/tan.so/; s/$(build_id red.so)/$(build_id tan.so)/; s/count=2/count=1/" script |
	grep -E 'tan\.so|//anon|count=1' | cat script - | trace
check_answer 'a library loaded where another was' "$VARIABLES tan_table" "$NAMES" --by symbol trace

mkdir -p "elsewhere$PWD"
cp -p red.so "elsewhere$PWD"
plugin red -O0
check_output 'a changed build id is reported' 'red.so.*build id has changed' \
	addrtrace report --by symbol trace
check_answer 'and the file is not used' '[false,1]' \
	'[any(.rows[]; .variable == "red_table"), (.notes | map(select(test("red.so"))) | length)]' \
	--by symbol trace 2>/dev/null
check_answer '--root finds the traced file' red_table "$NAMES" --by symbol --root elsewhere trace \
	2>/dev/null
rm red.so
check_output 'a missing file is reported' 'red.so: No such file' addrtrace report trace
mkfifo red.so
check_output 'a FIFO in its place is not waited for' 'red.so: it is no longer' \
	timeout 10 addrtrace report trace

run tan | sed 's/id=[0-9a-f]*//' >script
trace realtime="$(date +%s%N)" <script
check_answer 'without a build id, an unchanged file is used' tan_table '.rows[-1].variable' \
	--by symbol trace
touch -d '+1 hour' tan.so
check_output 'and one modified since is not' 'tan.so.*modified since' addrtrace report trace

readonly PLACES='[.rows[] | "\(.samples) \(.address) \(.size)"] | join(", ")'
for name in '/dev/zero (deleted)' '/anon_hugepage (deleted)' "$PWD/script"; do
	trace <<END
mmap from=0x10000 to=0x14000 name='$name'
mmap from=0x7f0000000000 to=0x7f0000001000 name='$name'
sample count=2 address=0x10000
mmap from=0x12000 to=0x14000 offset=0x2000 prot=r name='$name'
sample count=2 address=0x12000
sample count=3 address=0x7f0000000000
END
	check_answer "two mappings of ${name##*/} are two rows, and part of one is no third" \
		'4 0x10000 16384, 3 0x7f0000000000 4096' "$PLACES" --by mapping trace
done
trace <<END
mmap from=0x10000000 to=0x10001000 prot=r id=$(build_id tan.so) name=$PWD/tan.so
mmap from=0x20000000 to=0x20001000 prot=r id=$(build_id tan.so) name=$PWD/tan.so
sample count=2 address=0x10000000
sample address=0x20000000
END
check_answer 'and so is a library that is loaded twice' '0x10000000 0x20000000' \
	'[.rows[].address] | join(" ")' --by mapping trace
trace <<'END'
mmap from=0x10000 to=0x11000 prot=rx id=abcd name=/no/such.so
mmap from=0x12000 to=0x13000 offset=0x1000 id=abcd name=/no/such.so
sample count=2 address=0x10000 step=0x2000
END
check_answer 'but not the segments of one that is missing' '2 0x10000 12288' "$PLACES" \
	--by mapping trace 2>/dev/null

# identified FILE: the script for tan.so, without build ids, as if FILE had been mapped in its name.
identified() {
	local inode major minor

	read -r inode major minor < <(stat -c '%i %Hd %Ld' "$1")
	sed "/tan\\.so/s/^mmap/& inode=$inode device=$((major << 20 | minor))/" script
}

readonly HAS_TABLE='any(.rows[]; .variable == "tan_table")'
touch tan.so
cp tan.so copy.so
identified tan.so | trace realtime="$(date +%s%N)"
check_answer 'without a build id, the inode that was mapped is used' true "$HAS_TABLE" \
	--by symbol trace
identified copy.so | trace realtime="$(date +%s%N)"
check_answer 'and another file at its path is not' false "$HAS_TABLE" --by symbol trace 2>/dev/null
check_answer 'unless --root vouches for it' true "$HAS_TABLE" --by symbol --root / trace
cat <(identified copy.so) <(identified tan.so) | trace realtime="$(date +%s%N)"
check_answer 'which it cannot for two files of one path' 2 \
	'.rows[] | select(.variable == "tan_table") | .samples' --by symbol --root / trace 2>/dev/null
cat <(run tan) <(identified copy.so) | trace realtime="$(date +%s%N)"
check_answer 'nor does it borrow the build id that its path had' 2 \
	'.rows[] | select(.variable == "tan_table") | .samples' --by symbol trace 2>/dev/null
identified tan.so | trace realtime="$(date +%s%N)"
wait_until 10 eval "cp -p copy.so tan.so && [ \$(stat -c %Z tan.so) -gt $(date +%s) ]"
check_answer 'a file that was overwritten, with its old time, is not used' false "$HAS_TABLE" \
	--by symbol trace 2>/dev/null

# An ELF file that is mapped to be read has other bytes where a loaded one has its variables.
trace <<END
mmap from=0x10000000 to=0x10100000 prot=r id=$(build_id tan.so) name=$PWD/tan.so
sample address=$((0x10000000 + 0x$(nm tan.so | awk '/ tan_table$/ { print $1 }')))
END
check_answer 'a library that is mapped as data has no variables there' '' "$NAMES" --by symbol trace

run tan | trace
rm tan.so loader
check_answer 'a missing binary is not blamed on the program' '[true,false]' \
	'.notes | [any(test("100.0% .* binary is missing")), any(test("no global"))]' \
	--by symbol trace 2>/dev/null
check_answer 'nor on how it was built' '[true,false]' \
	'.notes | [any(test("loader: No such file")), any(test("with -g"))]' \
	--by line trace 2>/dev/null
