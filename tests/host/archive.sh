#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An archive gives the same names once the binaries are gone.
# shellcheck source=tests/kept.sh
. "$(dirname "$0")/../kept.sh"

reports() {
	for key in function line symbol; do
		addrtrace report --by $key --json "$1" | jq -c '.rows, .notes'
	done
}

# identified FILE: turns its build id in a script into its inode.
identified() {
	local inode major minor

	read -r inode major minor < <(stat -c '%i %Hd %Ld' "$1")
	sed "s/id=[0-9a-f]*/inode=$inode device=$((major << 20 | minor))/"
}

mkdir built
cd built || exit
with_dwz_file
plugin bare -Wl,--build-id=none
plugin late
plugin idle
plugin pool
plugin data
{
	cat script
	samples_in bare.so bare_sum 0x200000 | identified bare.so
	samples_in late.so late_sum 0x300000 | identified late.so
	mapped late.so 0x400000
	mapped idle.so 0x500000
	mapped pool.so 0x600000
	echo "site site=1 frames=$(printf %#x $((0x600000 + $(address_of pool.so pool_sum))))"
	mapped data.so 0x700000
	echo 'sample address=0x700000'
} >whole
objcopy --only-keep-debug bare.so bare.debug
objcopy --strip-all --add-gnu-debuglink bare.debug bare.so stripped
cat stripped >bare.so
sleep 0.02
trace <whole
cd .. || exit
mv built/trace .

before=$(reports trace)
check_answer 'the trace has names' "[\"bare_sum\",\"late_sum\",\"red_sum\"]" \
	'[.rows[] | select(.source) | .function] | sort' --by line trace
addrtrace archive trace -o archive 2>log
check_equal 'an archive is private' "0 600" "$? $(stat -c %a archive)"
check_equal 'it lists what was sampled or allocated, and no other file' \
	'bare.so bare.so data.so late.so pool.so red.so red.so red.so' \
	"$(grep -o '[a-z]*\.so$' log | sort | xargs)"
check 'and says what it discloses' grep -q "discloses.*paths of sources.*command line" log
rm -r built
check_equal 'it gives the same reports without the files' "$before" "$(reports archive 2>&1)"
check_answer 'where the trace gives none' '[]' '[.rows[] | select(.source)]' --by line trace 2>/dev/null
check 'its records are the same' cmp <(addrtrace dump --sideband trace) <(addrtrace dump --sideband archive)
addrtrace archive -q -o - - < <(cat archive) >again
check 'an archive of an archive, through pipes, is the same' cmp archive again
check_equal 'reading it writes no file' 'again archive log trace' \
	"$(HOME=$PWD TMPDIR=$PWD reports archive >/dev/null && echo * .cache* | sed 's/ .cache\*//')"

printf 'damage' | dd of=again bs=1 seek=400 conv=notrunc status=none
check_output 'a damaged copy is reported' "no symbols from .*archive's copy is damaged" \
	sh -c 'addrtrace report --by line again; addrtrace report --by symbol again'

plugin red
samples_in red.so red_sum | trace
head -c -1 trace >short
check_status 'a trace that is cut off is archived, and said to be so' 3 addrtrace archive short -o archive
rm red.so
check_answer 'and has its names' "red_sum $LINE" "$PLACES" --by line archive 2>/dev/null
check_output 'a binary that is missing is reported' 'red.so: No such file' \
	addrtrace archive trace -o archive
check_refused 'the trace is not overwritten' 'would overwrite' addrtrace archive trace -o trace
check_refused 'a full disk is reported' 'No space' addrtrace archive trace -o /dev/full
check_refused 'an output is needed' '-o FILE' addrtrace archive trace
addrtrace archive -q "$TOP/tests/data/version-1.data" -o archive 2>/dev/null
check 'a trace of format 1 stays one' \
	cmp <(addrtrace dump "$TOP/tests/data/version-1.data") <(addrtrace dump archive)

plugin red -gsplit-dwarf
samples_in red.so red_sum | trace
check_output 'split DWARF is said to stay behind' 'red.so has .*\.dwo' addrtrace archive -q trace -o archive

# Each of these may expand by 15 MiB, but not all of them from one small archive.
plugin red
head -c 15M /dev/zero >zeros
objcopy --update-section .debug_str=zeros red.so huge.so
objcopy --compress-debug-sections huge.so
id=$(build_id huge.so)
at=$(LC_ALL=C grep -obUaP 'GNU\x00' huge.so | head -n 1 | cut -d: -f1)
address=$(address_of red.so red_sum)
for i in {10..49}; do
	cp huge.so "$i.so"
	printf %s "$i" | dd of="$i.so" bs=1 seek=$((at + 4)) conv=notrunc status=none
	echo "mmap from=$BASE to=0x110000 prot=rx id=3${i:0:1}3${i:1}${id:4} name=$PWD/$i.so"
	echo "sample address=1 ip=$((BASE + address))"
done | trace
addrtrace archive -q trace -o archive
rm ./??.so
check_output 'the files of an archive share one limit on expansion' 'would expand' \
	capped 100 3 sh -c 'addrtrace report --by line --top all archive 2>&1'
