#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# munmap() and mremap() in scripted orders, among them those that take a race to bring about.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly ROWS='[.rows[] | "\(.samples) \(.mapping) \(.address) \(.size)"] | join(", ")'

# rows_are NAME EXPECTED: for the script on stdin.
rows_are() {
	cat <(echo stream) - | scripted >trace
	check_answer "$1" "$2" "$ROWS" --by mapping trace
}

rows_are 'a block that grows and moves over a file is one row' '6 [anon] 0x50000 16384' <<'END'
mmap from=0x50000 to=0x60000 name=/file
mmap from=0x10000 to=0x11000
sample address=0x10000
unmap from=0x50000 to=0x60000
remap from=0x10000 to=0x11000
remapped from=0x10000 to=0x12000
sample count=2 address=0x11000
remap from=0x10000 to=0x12000
remapped from=0x50000 to=0x54000
sample count=3 address=0x53000
END
check_output 'perf is told where it went' '//anon' grep -aoP \
	'\x00\x00\x05\x00{5}\x00\x40\x00{6}[\s\S]{40}\K//anon' <(addrtrace export -f perf trace -o -)
rows_are 'another thread takes the old range before mremap returns' \
	'2 [anon] 0x50000 8192, 1 /file 0x10000 4096' <<'END'
mmap from=0x10000 to=0x11000
remap from=0x10000 to=0x11000
mmap tid=101 from=0x10000 to=0x11000 name=/file
remapped from=0x50000 to=0x52000
sample count=2 address=0x50000
sample address=0x10000
END
rows_are 'two threads swap places' '2 /a 0x20000 4096, 1 /b 0x50000 4096' <<'END'
mmap from=0x10000 to=0x11000 name=/a
mmap from=0x20000 to=0x21000 name=/b
remap from=0x10000 to=0x11000
remap tid=101 from=0x20000 to=0x21000
remapped from=0x20000 to=0x21000
remapped tid=101 from=0x50000 to=0x51000
sample count=2 address=0x20000
sample address=0x50000
END
rows_are 'memory of unknown origin does not take the name of what it replaces' \
	'1 [unknown] null null' <<'END'
mmap from=0x50000 to=0x60000 name=/file
remap from=0x10000 to=0x11000
remapped from=0x50000 to=0x52000
sample address=0x50000
END
rows_are 'a block outlives a failed call, and is not merged into a new neighbour' \
	'3 [anon] 0x10000 4096, 1 [anon] 0x11000 8192' <<'END'
mmap from=0x10000 to=0x11000
sample address=0x10000
remap from=0x10000 to=0x11000
remapped from=0 to=0
mmap from=0x10000 to=0x13000
sample count=2 address=0x10000
sample address=0x11000
END
rows_are 'a sample that is timed after munmap keeps its name' '1 /file 0x10000 4096' <<'END'
mmap from=0x10000 to=0x11000 name=/file
unmap from=0x10000 to=0x11000
sample address=0x10000
END
rows_are "a child's calls leave its parent alone" '1 /file 0x50000 65536' <<'END'
mmap from=0x50000 to=0x60000 name=/file
mmap from=0x10000 to=0x11000
fork pid=200
remap pid=200 from=0x10000 to=0x11000
remapped pid=200 from=0x50000 to=0x52000
sample address=0x50000
END
check_answer 'such a trace needs no note' '[]' .notes --by mapping trace
check_output 'one of format 1 says what it lacks' 'did not follow munmap and mremap' \
	addrtrace report --by mapping "$TOP/tests/data/version-1.data"

# A trace of version 2, which was scripted, must read the same for good.
check_answer 'format version 2 still gives the same names' \
	'5 [anon] 0x50000 16384, 4 /dev/shm/ring 0x50000 65536' "$ROWS" \
	--by mapping "$TOP/tests/data/version-2.data"
