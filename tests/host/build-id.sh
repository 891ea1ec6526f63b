#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recorder reads build ids without libelf. Here the linker is told which id to write.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly ID=00112233445566778899aabbccddeeff01234567
readonly SECTION_COUNT_AT=60

# link FILE ID OPTION...
link() {
	cc -nostdlib -fcf-protection -Wl,--build-id="$2" "${@:3}" -o "$1" -xc - <<<'void _start(void) {}'
}

link program 0x$ID
check_equal "a program's, after a note that is aligned to 8" $ID "$(build-id program)"
link narrow 0x$ID -m32
check_equal "a 32-bit program's" $ID "$(build-id narrow)"
link short 0x0102030405
check_equal "a short one" 0102030405 "$(build-id short)"
link object 0x$ID -r
check_equal "without segments" $ID "$(build-id object)"
cp program stripped
printf '\0\0' | dd of=stripped bs=1 seek=$SECTION_COUNT_AT conv=notrunc status=none
check_equal "without sections" $ID "$(build-id stripped)"

link none none
link long 0x${ID}89
: >empty
check_equal "none in a program without, one with too long an id, a script and an empty file" \
	"4 lines, 0 digits" "$(build-id none long "$TOP/tests/run" empty |
		awk '{ digits += length } END { print NR " lines, " digits " digits" }')"

for ((size = 0; size < 1200; size += 7)); do
	head -c $size program >cut.$size
done
check_equal "a file that is cut short gives all of its id or nothing" $'\n'$ID \
	"$(build-id cut.* | sort -u)"
