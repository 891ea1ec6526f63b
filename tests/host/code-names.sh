#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names for code that is stripped, copied by the compiler, moved, generated, or the kernel's.
# shellcheck source=tests/kept.sh
. "$(dirname "$0")/../kept.sh"

# check_functions NAME EXPECTED
check_functions() {
	check_answer "$1" "$2" "$FUNCTIONS" --by function trace
}

# function_called SYMBOL: C for a static function of that symbol.
function_called() {
	echo "__attribute__((used)) static long f$((++serial))(long *p) __asm__(\"$1\");"
	echo "static long f$serial(long *p) { return p[$serial] * p[0] + p[1]; }"
}

# samples_at FILE: the script for samples in the functions, given as lines of "COUNT SYMBOL".
samples_at() {
	local count symbol

	mapped "$1"
	while read -r count symbol; do
		echo "sample count=$count code=4 address=1 ip=$((BASE + $(address_of "$1" "$symbol")))"
	done
}

readonly LONG=_ZN4shop9warehouse5stackISt6vectorISt4pairIlNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaISA_EEE4sortEPl
serial=0
for symbol in scan scan.cold scan.constprop.0 probe.isra.0 twin $LONG; do
	function_called "$symbol"
done >one.c
function_called twin >two.c
cc -O1 -shared -fPIC -o lib.so one.c two.c
samples_at lib.so <<END | trace
4 scan
2 scan.cold
1 scan.constprop.0
5 probe.isra.0
END
check_functions "a compiler's parts and copies of a function are one row" '7 scan, 5 probe'
{
	mapped lib.so
	nm lib.so | awk '$3 == "twin" { print "sample address=1 ip=0x10" substr($1, 13) }'
} | trace
check_functions 'but not two static functions of one name' '1 twin, 1 twin'

samples_at lib.so <<<"1 $LONG" | trace
check_functions 'JSON has a long name whole' \
	'1 shop::warehouse::stack<std::vector<std::pair<long, std::string>>>::sort(long*)'
row() {
	addrtrace report --by function trace | grep -F '::sort('
}
full=$(row | wc -L)
check_output 'and so has a line with room for it' 'std::string' row
COLUMNS=$((full - 1)) check_output 'a narrower one loses the innermost arguments' \
	' shop::warehouse::stack<std::vector<std::pair<\.\.>>>::sort\(long\*\)$' row
check_between 'a terminal is filled no further than its edge' $((full - 45)) $((full - 40)) \
	"$(script -qec "stty cols $((full - 40)); addrtrace report --by function trace" /dev/null |
		grep -F '::sort(' | tr -d '\r' | wc -L)"

scan=$(address_of lib.so scan) probe=$(address_of lib.so probe.isra.0)
printf '%s\n' '30 scan' '20 probe.isra.0' | samples_at lib.so | trace
strip lib.so
check_functions 'stripped code goes by binary and by the start of its function' \
	"30 lib.so+$scan, 20 lib.so+$probe"
check_output 'which is explained' 'BINARY\+ADDRESS.*debug package' addrtrace report trace
objcopy --remove-section .eh_frame --remove-section .eh_frame_hdr lib.so 2>/dev/null
check_answer 'without unwinding tables it goes by instruction' "8 true" \
	"\"\\(.rows | length) \\(any(.rows[]; .function == \"lib.so+$probe\"))\"" --by function trace

# A loader maps the headers, the text and the rest apart.
plugin red
plugin tan
readonly TEXT='from=0x101000 to=0x102000'
loaded() {
	echo "mmap from=0x10000 to=0x11000 prot=r id=$(build_id tan.so) name=$PWD/tan.so"
	echo "mmap from=0x100000 to=0x101000 prot=r id=$(build_id red.so) name=$PWD/red.so"
	[ $# -gt 0 ] || echo "mmap $TEXT offset=0x1000 prot=rx id=$(build_id red.so) name=$PWD/red.so"
}

# check_moved NAME EXPECTED [attached] <SCRIPT
check_moved() {
	cat <(loaded "${@:3}") - <(echo "sample address=1 ip=$((BASE + $(address_of red.so red_sum)))") |
		trace
	check_answer "$1" "$2" "$PLACES" --by line trace
}

check_moved 'text that is copied to anonymous memory keeps its names' "red_sum $LINE" <<END
unmap $TEXT
mmap $TEXT prot=rw
mmap $TEXT prot=rx
END
check_moved 'also if mremap puts huge pages there' "red_sum $LINE" <<END
mmap from=0x900000 to=0x901000 prot=rx name='/anon_hugepage (deleted)'
remap from=0x900000 to=0x901000
remapped $TEXT
END
check_moved 'or that was done before the recording' "red_sum $LINE" attached <<<"mmap $TEXT prot=rx"
check_moved 'or the process has a JIT map too' "red_sum $LINE" <<END
mmap $TEXT prot=rx
jit $TEXT prot=x name=other
END
check_moved 'code that is generated where a library was has no name of that' '[unknown] ' <<END
unmap from=0x100000 to=0x102000
mmap $TEXT prot=rx
END
check_output 'and the report says how to get one' 'perf-PID.map' addrtrace report trace

trace <<'END'
mmap from=0x10000 to=0x20000 prot=rwx
fork pid=200
fork pid=300
jit from=0x10000 to=0x10100 prot=x name='JS:~sum a@b.js:1.0'
jit from=0x11000 to=0x11100 prot=x name='JS:*sum a@b.js:1.0'
jit from=0x11000 to=0x11100 prot=x name='JS:*sum a@b.js:1.0'
jit from=0x12000 to=0x12300 prot=x name=old
jit from=0x12100 to=0x12200 prot=x name=new
jit from=0x10000 to=0x10100 prot=x name='child\033[2J' pid=200
sample count=32 address=1 ip=0x10000
sample count=32 address=1 ip=0x110ff
sample count=16 address=1 ip=0x120ff
sample count=16 address=1 ip=0x12200
sample count=8 address=1 ip=0x12100
sample count=8 address=1 ip=0x11100
sample count=4 address=1 ip=0x10000 pid=200
sample count=2 address=1 ip=0x10000 pid=300
END
check_answer 'JIT symbols are of one process, and name no address that two claim' \
	'64 sum a@b.js:1.0 [jit:100];32 old [jit:100];16 [unknown] [jit:100];4 child\x1b[2J [jit:200];2 [unknown] [anon]' \
	'[.rows[] | "\(.samples) \(.function) \(.binary)"] | join(";")' --by function trace

readonly K=0xffffffff81 M=0xffffffffc0
trace <<END
kernel from=${K}000000 to=${K}000000 name=[kernel]
kernel from=${M}000000 to=${M}004000 name=[ext4]
ksym from=${K}000100 to=${K}000200 offset=${K}000000 prot=rx name=vfs_read.part.0
ksym from=${K}800000 to=${K}800008 offset=${K}000000 prot=rw name=jiffies
ksym from=${M}000000 to=${M}000040 offset=${M}000000 prot=rx name=ext4_lookup
ksym from=${M}002000 to=${M}002010 offset=${M}000000 prot=rw name=ext4_mounts
sample count=40 ip=${K}0001ff address=${K}800007
sample count=30 ip=${M}000000 address=${M}002000
sample count=20 ip=${M}000040 address=${K}800008
sample count=10 ip=${M}00003f address=0xffff888000000000
END
check_answer "the kernel's functions, and its modules'" \
	'40 [kernel] vfs_read;40 [ext4] ext4_lookup;20 [kernel] [unknown]' \
	'[.rows[] | "\(.samples) \(.binary) \(.function)"] | join(";")' --by function trace
check_answer 'and their variables' '40 [kernel] jiffies 8;30 [ext4] ext4_mounts 16' \
	'[.rows[] | "\(.samples) \(.mapping) \(.variable) \(.size)"] | join(";")' --by symbol trace
check 'other reports take them too' sh -c \
	'addrtrace heatmap trace && addrtrace report --by line trace && addrtrace report trace'
