#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# When a heap block gets a type and when it does not, and what the names change in the sharing
# findings and the heat map. The program is real, and the samples are scripted.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly SOURCE=$TOP/tests/fixtures/queues.c HEAP=$((0x10000000)) OTHER='tid=101 cpu=1'
readonly FIELDS='[.rows[] | "\(.type).\(.field) \(.samples)"] | join(", ")'

build() {
	cc -O2 -g -no-pie -fno-pie -fcf-protection=none -fno-toplevel-reorder -o program "$@"
}

at() {
	echo $((0x$(nm program | awk -v name="$1" '$3 == name { print $1 }')))
}

call_in() {
	objdump -d --no-show-raw-insn --disassemble="$1" program | awk -F: '/call/ { print $1 }' | xargs
}

segments() {
	local type offset address size

	while read -r type offset address _ _ size _; do
		[ "$type" != LOAD ] || echo "mmap from=$((address & -4096)) offset=$((offset & -4096))" \
			"to=$((address + size + 4095 & -4096)) prot=rwx name=$PWD/program id=$(build_id program)"
	done < <(readelf -lW program)
}

# begin_traces FUNCTION FUNCTION: their calls are sites 1 and 2.
begin_traces() {
	PREAMBLE="stream
		stream
		$(segments)
		mmap from=$HEAP to=$((HEAP + (16 << 20))) name=[heap]
		site site=1 frames=$(call_in "$1") blocks=1 bytes=24
		site site=2 frames=$(call_in "$2") blocks=9 bytes=900"
}

trace() {
	cat <(echo "$PREAMBLE") - | scripted >trace
}

# in_block SITE BYTES FUNCTION OFFSET COUNT [START]
in_block() {
	echo "sample site=$1 bytes=$2 from=${6-$HEAP} address=$((${6-$HEAP} + $4)) ip=$(at "$3") count=$5"
}

# fields NAME EXPECTED, with the samples on stdin.
fields() {
	trace
	check_answer "$1" "$2" "$FIELDS" --by field trace
}

build "$SOURCE"
begin_traces make_queue make_anything
fields "the code that allocates names what untyped code touches" 'struct queue.tail 5' \
	< <(in_block 1 24 untyped 16 5)
check_answer "and the block has that line" "heap at $(marked_line "$SOURCE" queue)" \
	'.rows[0].object' --by object trace
fields "so does one typed instruction, in every element" 'struct queue.capacity 7, struct queue.head 2' \
	< <(in_block 2 240 put 56 2 && in_block 2 240 untyped 216 7)
fields "but not past the first, unless it has been there itself" 'struct queue.head 2' \
	< <(in_block 2 240 put 8 2 && in_block 2 240 untyped 216 7)
fields "nor in a block that is no whole number of them" 'struct queue.head 2' \
	< <(in_block 2 250 put 56 2 && in_block 2 250 untyped 216 7)
fields "where instructions disagree, each names only its own" 'struct point.z 4, struct queue.head 3' \
	< <(in_block 2 24 put 8 3 && in_block 2 24 height 8 4 && in_block 2 24 untyped 0 7)
fields "and a rare one that disagrees gets no name" 'struct queue.head 200' \
	< <(in_block 2 24 put 8 200 && in_block 2 24 height 8 1)
fields "a pool is not one object that ends in text" 'struct word.length 5' \
	< <(in_block 2 4096 length 0 2 && in_block 2 4096 length 96 3 && in_block 2 4096 untyped 200 7)
fields "a global is named by its address alone" 'long.null 3' \
	<<<"sample address=$(($(at counters) + 16)) ip=$(at untyped) count=3"

trace <<<"sample site=0 address=$HEAP ip=$(at untyped) count=3"
check_answer "a block that is not known has no name" '[null,0]' \
	'[.rows[0].object, .named.object_percent]' --by object trace

# cause NAME EXPECTED ADVICE SAMPLE SAMPLE: two threads store in turn.
cause() {
	for _ in {1..30}; do
		printf '%s op=store\n' "$4" "$5 $OTHER"
	done | trace
	check_answer "$1" "$2" '.rows[0].cause' --by sharing trace
	check_output "$1, and what to do" "$3" addrtrace report --by sharing trace
}

cause "two fields of one struct" fields 'head and tail are fields of one struct queue\. Declare tail' \
	"$(in_block 1 24 put 8 1)" "$(in_block 1 24 take 16 1)"
check_output "the finding is named after it" \
	"^1\\. False sharing of struct queue in heap at $(marked_line "$SOURCE" queue):" \
	addrtrace report --by sharing trace
cause "two blocks" blocks 'two blocks, of heap at queues.c:[0-9]+\. Allocate each' \
	"$(in_block 1 24 put 8 1)" "$(in_block 1 24 put 8 1 $((HEAP + 32)))"
cause "two elements" elements 'elements of one array in heap at' \
	"$(in_block 2 48 put 8 1)" "$(in_block 2 48 put 32 1)"
cause "two variables" variables '(first and second|second and first) are neighbouring' \
	"sample address=$(at first)" "sample address=$(at second)"

trace <<<"$(in_block 2 $((1 << 20)) untyped 0 200) step=4096"
check_output "a large block is a band of the heat map" "^queues.c:[0-9]+ " \
	addrtrace heatmap --color never trace

# Bytes all over the DWARF are changed, in a way that depends only on the seed.
damage() {
	local start size

	cp sound program
	while read -r start size; do
		for _ in {1..6}; do
			printf '%b' "\\x$(printf %x $((RANDOM % 256)))" |
				dd of=program bs=1 seek=$((0x$start + RANDOM % 0x$size)) conv=notrunc status=none
		done
	done < <(objdump -h sound | awk '$2 ~ /^\.debug_(info|abbrev|loclists)$/ { print $6, $3 }' |
		shuf -n 1 --random-source=<(yes $RANDOM))
}

survives_damage() {
	RANDOM=1
	for _ in {1..60}; do
		damage
		capped 200 5 addrtrace report --by object trace >/dev/null || return
	done
}

{ in_block 1 24 put 8 1 && in_block 2 24 height 8 1 && echo "sample address=$(at counters)"; } | trace
cp program sound
check "damaged DWARF neither crashes nor holds up a report" survives_damage

# Prints a sample of the function's last load through a register.
last_load() {
	objdump -d --no-show-raw-insn --disassemble="$1" program | awk -F: -v address=$HEAP '
		$2 ~ /^\t(mov|movsd|add) +[^,]*\(%r[^i].*\),%/ { ip = $1 }
		END { sub(/^ */, "", ip); print "sample address=" address " ip=0x" ip }'
}

# names NAME EXPECTED FUNCTION...: of the last of the functions.
names() {
	local function

	for function in "${@:3}"; do
		last_load "$function"
	done | trace
	check_equal "$1" "$2" "$(addrtrace export --names -f jsonl trace | tail -n 1 |
		jq -r '"\(.function): \(.object) \(.type).\(.field)"')"
}

for position in -fno-pie -fpie; do
	build $position -fno-stack-protector "$TOP/tests/fixtures/misleading.c"
	begin_traces allocate_image allocate_image
	names "$position: a case is also reached by the jump" 'in_switch: null long.null' in_switch
done
names "a call may change a pointer into its own variable" 'after_call: null long.null' after_call
names "an index less one is not in the array before" 'one_before: null null.null' one_before
names "two arrays that take turns are not the first" 'swapped: null null.null' swapped
names "structs of one macro are told apart" 'weight: null struct dog.weight' lives weight
fields "a function that is called allocate_image may allocate pixels" 'unsigned char.null 3' \
	< <(in_block 1 4096 main 40 3)
