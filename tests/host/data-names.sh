#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The objects, sites, types and fields of real samples, against what the programs log themselves: in
# four languages, on both vendors, and for each usual way of building. Compiling and reading are too
# slow for the guest, which only records.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly SOURCES=$TOP/tests/fixtures/named
readonly LANGUAGES=(c c++ rust fortran)
readonly BUILDS=(clang clang++ unoptimised vectorised lto split compressed dwz lld mold no-pie library)

c() {
	"${2-gcc}" -O2 -g -pthread "${@:3}" "$SOURCES/shop.c" log.o -o "$1"
}

cxx() {
	"${2-g++}" -std=c++17 -O2 -g "${@:3}" "$SOURCES/world.cc" log.o -o "$1"
}

build() {
	gcc -O2 -g -fPIC -c "$SOURCES/log.c" &&
		c c && cxx c++ &&
		rustc -O -g "$SOURCES/market.rs" -C link-arg=log.o -o rust &&
		gfortran -O2 -g -ffree-line-length-none "$SOURCES/tide.F90" log.o -o fortran &&
		c clang clang && cxx clang++ clang++ &&
		c unoptimised gcc -O0 && c vectorised gcc -O3 && cxx lto g++ -flto &&
		c split gcc -gsplit-dwarf && c compressed gcc -gz -gdwarf-4 -fdebug-types-section &&
		cp c++ dwz && cp c++ twin && dwz -m common.debug -M "$PWD/common.debug" dwz twin &&
		c lld clang -flto=thin -fuse-ld=lld && c mold gcc -fuse-ld=mold &&
		c no-pie gcc -fno-pie -no-pie && c static gcc -static &&
		gcc -O2 -g -shared -fPIC "$SOURCES/library.c" log.o -o libmeters.so &&
		gcc -o library "$PWD/libmeters.so"
}

# record CPU PERIOD 'PROGRAMS-WITH-HEAP' 'PROGRAMS-WITHOUT': into CPU/heap and CPU/plain. Each
# program's log lies beside the trace.
record() {
	local rounds=$(($2 > 1000 ? 300 : 50))

	cat >guest.sh <<-END
		run() {
			addrtrace record --max-overhead 90 -c $2 -o \$1 \${@:3} -- \\
				sh -ec "for p in \$2; do $PWD/\\\$p $rounds >\$1.\\\$p; done"
		}
		cd \$(mktemp -d)
		run heap '$3' --heap && run plain '$4' && tar -c . >\$EMULATOR_DIR/traces.tar
	END
	"$TOP/scripts/vm" --cpu "$1" --dir "$PWD" --timeout 600 -- bash "$PWD/guest.sh" &&
		mkdir "$1" && tar -C "$1" -xf traces.tar
}

list_samples() {
	addrtrace export --names --format jsonl --root / "$1" |
		jq -r '[.time_ns, .vaddr, .object, .site, .type, .field] | @tsv' >"$1.samples"
}

# judge TRACE PROGRAM: sets the counts.
judge() {
	[ -e "$1.samples" ] || list_samples "$1"
	awk -f "$TOP/tests/judge-names.awk" "$1.$2" "$1.samples" >judged
	read -r samples objects types wrong parts < <(tail -n 1 judged)
	echo "# $1, $2: $samples samples, $objects objects, $types types, $wrong wrong, $parts parts"
}

# names_hold TRACE PROGRAM LEAST-PERCENT-WITH-OBJECT LEAST-PERCENT-WITH-TYPE
names_hold() {
	judge "$1" "$2"
	cat judged
	((samples >= 400 && 100 * objects >= $3 * samples && 100 * types >= $4 * samples &&
		200 * wrong <= types))
}

# check_names CPU PERIOD 'PROGRAMS-WITH-HEAP' 'PROGRAMS-WITHOUT'
check_names() {
	local program

	check "$1: record" record "$@" || return 0
	for program in $3; do
		check "$1, $program, --heap: 98% have an object and 90% a type, and 99.5% are right" \
			names_hold "$1/heap" "$program" 98 90
		judge "$1/heap" "$program"
	done
	for program in $4; do
		check "$1, $program: half have a type, and 99.5% are right" \
			names_hold "$1/plain" "$program" 0 50
		judge "$1/plain" "$program"
	done
}

check "the programs build" build || exit 0
check_names icelake 307 "${LANGUAGES[*]} ${BUILDS[*]}" "${LANGUAGES[*]} static"
check_names zen4 2048 "${LANGUAGES[*]}" "c c++"
! in_full_tier "where samples name the next instruction, and have no time of their own" ||
	check_names ivybridge 307 "${LANGUAGES[*]}" "${LANGUAGES[*]}"

sed -i '/^field/s/\tprice$/\tcost/' icelake/heap.c
check_status "the judge finds a wrong field" 1 names_hold icelake/heap c 0 0

readonly HEAP=(--root / --top all zen4/heap)
line=$(grep -n 'LOGGED(order,' "$SOURCES/shop.c" | cut -d: -f1)
check_answer "--by object gives a site its type, blocks and bytes" \
	"[\"heap at shop.c:$line\",\"struct order\",500,12000]" \
	".rows[] | select(.site == \"$SOURCES/shop.c:$line\") | [.object, .type, .blocks, .size]" \
	--by object "${HEAP[@]}"
check_answer "--by field gives a field its offset and its object" '[48,true]' \
	'.rows[] | select(.type == "sim::Body" and .field == "mass") |
		[.offset, (.object | startswith("std::vector at world.cc:"))]' --by field "${HEAP[@]}"
check_equal "--by type adds up its fields" \
	"$(answer '[.rows[] | select(.type == "buoy").samples] | add' --by field "${HEAP[@]}") 24" \
	"$(answer '.rows[] | select(.type == "buoy") | "\(.samples) \(.size)"' --by type "${HEAP[@]}")"
check_answer "a thread's stack is named after it" true \
	'any(.rows[].object; . // "" | test("^\\[stack\\] of c [0-9]+$"))' --by object "${HEAP[@]}"
check_answer "and the allocator's own memory as that" true 'any(.rows[]; .object == "[allocator]")' \
	--by object --root / --top all icelake/heap
check_equal "the share that is said to have a type is that of the rows" \
	"$(answer '[.rows[].percent] | add | round' --by type "${HEAP[@]}")" \
	"$(answer '.named.type_percent | round' --by object "${HEAP[@]}")"
check_output "a trace without --heap says how to name more" "record --heap' names the blocks" \
	addrtrace report --root / zen4/plain
check_output "the first screen has the fields" '^Top fields' addrtrace report --root / zen4/heap
for key in object type field; do
	check_equal "--by $key is the same on three threads" \
		"$(answer . --by $key --threads 1 --root / --top all icelake/heap | md5sum)" \
		"$(answer . --by $key --threads 3 --root / --top all icelake/heap | md5sum)"
done
check_equal "a filter changes no name" \
	"$(addrtrace export --names -f csv --root / zen4/heap | grep ',store,' | md5sum)" \
	"$(addrtrace export --names -f csv --root / --op store zen4/heap | grep ',store,' | md5sum)"
check_output "CSV has the seven columns" ',level_weight,function,source,binary,object,site,type,field$' \
	addrtrace export --names -f csv --root / zen4/heap
check_refused "a format without columns is refused" 'adds columns to csv and jsonl' \
	addrtrace export --names -f raw -o raw zen4/heap
