#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "record --heap" with the real library and recorder, on samples that the programs make up themselves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly FIXTURES=$TOP/tests/fixtures LIBRARIES=/usr/lib/x86_64-linux-gnu
readonly FLAGS=(-w -D_GNU_SOURCE -I"$TOP/uapi" -I"$TOP/tools/include" -pthread)
export MOCK_SAMPLES=$SCRATCH/samples

# record [OPTION...] -- COMMAND...: all that is said on stderr but for the mock's lack goes to "said".
record() {
	local status=0

	${RECORDER_IN-} mock-addrtrace record --heap --no-store -q -o trace "$@" 2>said || status=$?
	sed -i '/cannot follow munmap/d; /nothing was sampled/d' said
	return $status
}

# verdict [OPTION...] -- COMMAND...: how many blocks were right, wrong and unknown.
verdict() {
	record "$@" || echo "status $?: $(<said)"
	check-blocks trace 2>&1
}

# check_named NAME PROBES COMMAND...
check_named() {
	check_equal "$1" "$2 0 0" "$(verdict -- "${@:3}")"
}

# check_line NAME REGEX COMMAND...: it runs as it does alone, and one line says why it has no sites.
check_line() {
	local alone

	alone=$("${@:3}" 2>&1; echo "status $?")
	check_equal "$1 runs as before" "$alone" "$(record -- "${@:3}"; echo "status $?")"
	check_equal "and one line says why it has no sites" "1 1" \
		"$(wc -l <said) $(grep -cE "^addrtrace: no allocation sites.*$2" said)"
}

# check_unharmed NAME COMMAND...: it succeeds, and nothing is said.
check_unharmed() {
	check_equal "$1" "status 0" "$(record -- "${@:2}"; echo "status $?$(<said)")"
}

info() {
	addrtrace info --json trace | jq -r "$1"
}

# small NAME FLAG...: a program that allocates once, prints and exits with 3.
small() {
	cc -w -x c -o "$1" "${@:2}" - <<<'#include <stdio.h>
		int main(void) { puts("hello"); return 3; }'
}

cc "${FLAGS[@]}" -O2 -o allocations "$FIXTURES/allocations.c" || exit
cc "${FLAGS[@]}" -O0 -fno-pie -no-pie -o unoptimised "$FIXTURES/allocations.c" || exit
cc "${FLAGS[@]}" -O0 -static -o static "$FIXTURES/allocations.c" || exit
c++ "${FLAGS[@]}" -O1 -fPIC -c -o operators.o "$FIXTURES/operators.cc" || exit
c++ -o operators operators.o && c++ -shared -o operators.so operators.o || exit
cc "${FLAGS[@]}" -O2 -DIS_LIBRARY -fPIC -shared -o allocations.so "$FIXTURES/allocations.c" || exit
cc -o from-library ./allocations.so || exit
cc "${FLAGS[@]}" -O2 -o hazards "$FIXTURES/hazards.c" || exit
cc -o player "$FIXTURES/player.c" || exit

for allocator in glibc jemalloc.so.2 tcmalloc_minimal.so.4; do
	[ $allocator = glibc ] || export LD_PRELOAD=$LIBRARIES/lib$allocator
	name=${allocator%%[._]*}
	check_named "$name: each call, at each size" 285 ./allocations calls
	check_named "$name: each operator, and exceptions" 40 ./operators
	check_named "$name: children inherit blocks, with no descriptor open" 45 ./allocations forks
	read -r right wrong unknown < <(verdict -- ./allocations threads)
	check_equal "$name: blocks that pass between threads are not mistaken" 0 "$wrong"
	# A probe can be held up for so long that it comes late.
	check_between "$name: and are named" 9500 '' "$right"
	unset LD_PRELOAD
done

c++ -o linked operators.o "$LIBRARIES/libtcmalloc_minimal.so.4" || exit
LD_PRELOAD=$LIBRARIES/libjemalloc.so.2 check_named "a library's calls to jemalloc" 285 \
	./from-library calls
check_named "the operators of a child that is linked with tcmalloc" 40 sh -c './linked; exit'
check_named "a library finds that jemalloc's calls are missing" 285 ./from-library calls
check_named "a site reaches past ten frames of changing sizes" 1200 ./allocations stacks
check_named "also with frame pointers" 1200 ./unoptimised stacks
check_named "and on a stack of the program's own" 1200 ./allocations fiber
check_named "C++ in the plugins of a C program" 80 ./player ./operators.so ./operators.so
check_named "a pool names its ranges" 13 ./allocations pools
check_named "also from code that is not position-independent" 13 ./unoptimised pools
check "its calls do nothing without the recorder" env -u MOCK_SAMPLES ./allocations pools
check_named "an exec ends the blocks" 3 ./allocations execs ./allocations
check_named "also if the next program has no log" 3 ./allocations execs ./static
check_equal "the child of a bare fork has only its own blocks" "4 0 3" \
	"$(verdict -- ./allocations raw-fork)"
check_equal "a block that changes during a fork has no name in the child" "5 0 2" \
	"$(verdict -- ./allocations changing-fork)"

check_named "the library's own samples are left out" 2 ./allocations own-samples
check_equal "and are booked as filtered" "3 2 1" "$(info '"\(.taken) \(.written) \(.filtered)"')"
check_equal "--max-samples keeps a sample's block" "7 0 0" \
	"$(verdict --max-samples 7 -- ./allocations calls)"

read -r right wrong unknown < <(MOCK_BATCH_NS=20000 verdict -- ./allocations stacks)
check_equal "where a sample has only its batch's time, none is mistaken" 0 "$wrong"
check_between "since a short-lived block is unknown" 600 '' "$unknown"
check_equal "but one that lives on is named" "2 0 1" \
	"$(MOCK_BATCH_NS=20000 verdict -- ./allocations lasting)"

record -- ./allocations busy 1000
few=$(info .bytes)
check_named "millions of allocations" 2 ./allocations busy 5000000
check_equal "are all logged" "10000001 0" "$(info '"\(.heap.logged) \(.heap.lost)"')"
check_between "and the file does not grow with them" '' $((few + 1000)) "$(info .bytes)"
check_output "a site has its totals" 'site-totals [0-9]+: 5000000 blocks, 120000000 bytes' \
	addrtrace dump --sideband trace
check_equal "other exports have a line for each sample, and none for a block" "3 2" \
	"$(addrtrace export --format csv trace | wc -l) $(addrtrace export --format jsonl trace | wc -l)"
addrtrace export --format raw -o stream trace
check_output "a raw export is a sound stream, with its blocks" 'block 0x\w+-0x\w+ of site 1$' \
	addrtrace dump stream

check_equal "lost records give no name and no wrong one, and other blocks keep theirs" "4 0 4" \
	"$(verdict -- ./allocations overflow)"
check_equal "they are booked" "true 20000005" "$(info '.heap | "\(.lost > 0) \(.logged + .lost)"')"
check "and told of" grep -E '[0-9]+ allocations and frees were lost' said

{ record -- ./allocations orphan; } 2>/dev/null | cat >outlived
check_equal "a program and its child outlive a killed recorder" 3 "$(wc -l <outlived)"
check_between "and its log stops growing" 1 10000 "$(awk 'END { print $2 }' outlived)"
for seed in 1 2 3; do
	check "the recorder survives a log that is written over ($seed)" \
		record -- ./allocations scribble $seed
done

check_equal "blocks, descriptors and errno are as without the recorder" "$(./allocations traces)" \
	"$(record -- ./allocations traces)"
check_equal "and nothing is said" "" "$(<said)"

# Apart from its operators, the plugin's delete is a jump, and so returns straight to the host.
c++ -O2 -fPIC -c -x c++ -o pool.o - <<<'static long pool[8];
	void *operator new(unsigned long) { return pool + 3; }
	void operator delete(void *, unsigned long) noexcept {}' || exit
c++ -O2 -fPIC -shared -o private.so pool.o -x c++ - <<<'
	extern "C" int *make(int value) { return new int(value); }
	extern "C" void drop(int *block) { delete block; }' || exit
check_unharmed "a plugin keeps its own operators" ./hazards private-operators ./private.so
cc "${FLAGS[@]}" -O2 -fno-pie -no-pie -o debugger "$FIXTURES/hazards.c" -x c - <<<'
	extern int _r_debug; int version(void) { return _r_debug; }' || exit
check_unharmed "also if the host has a copy of ld.so's list" ./debugger private-operators ./private.so
cc "${FLAGS[@]}" -o wrapper -x c - <<<'#include <dlfcn.h>
	long syscall(long n, long a, long b, long c, long d, long e, long f)
	{ return ((long (*)())dlsym(RTLD_NEXT, "syscall"))(n, a, b, c, d, e, f); }
	int main(void) {}' || exit
check_unharmed "a program's own syscall() is not called before it is relocated" ./wrapper
check_unharmed "neither operators nor dlclose wait for the loader" ./hazards busy-loader ./private.so
check_unharmed "a coroutine's stack may end in a planted address" ./hazards planted-return
check_unharmed "or in a frame that claims to have a caller" ./hazards endless-frames
check_unharmed "children that log or exec are not remarked on" bash -c '(:); /bin/true; exit'
check_line "a child without descriptors" 'a child of hazards: it did not reach' ./hazards no-descriptors
check_line "a child under a filter" 'a child of hazards: it did not reach' ./hazards confined
RECORDER_IN='./hazards container' check_line "one under a filter beyond the recorder's" \
	'a child of hazards: it did not reach' ./hazards confined
RECORDER_IN='./hazards container' check_named "the recorder's own filter is no obstacle" 45 \
	./allocations forks

small small-static -static && small narrow -m32 && small set-id && chmod u+s set-id || exit
small address -fsanitize=address && small thread -fsanitize=thread || exit
cc -w -x c -o own-malloc - <<<'static char memory[1 << 20], *next = memory;
	void *malloc(unsigned long size) { return (next += size + 15 & -16) - (size + 15 & -16); }
	void free(void *block) {}
	void sdallocx(void *block, unsigned long size, int flags) __attribute__((weak));
	int main(void) { void *block = malloc(8); sdallocx ? sdallocx(block, 8, 0) : free(block); }'
check_line "a static program" 'small-static: it is linked statically' ./small-static
check_line "a shell's static child" 'small-static: it is linked statically' sh -c './small-static; exit 4'
check_line "a 32-bit program" 'narrow: it is a 32-bit program' ./narrow
check_line "one with AddressSanitizer" 'address: it has a sanitizer' ./address
check_line "one with ThreadSanitizer" 'thread: it has a sanitizer' setarch -R ./thread
check_line "one with a malloc of its own" 'own-malloc: it has a malloc of its own' ./own-malloc
check_line "one with a limit on its files" "ulimit" sh -c 'ulimit -f 100; exec ./set-id'
check_line "one without an environment" 'keep LD_PRELOAD' env -i /bin/echo hello
check_output "the trace says why too" 'heap .* no allocation sites for echo' \
	addrtrace dump --sideband trace
record --duration 10ms -p $$
check "a running program cannot be logged" grep 'no allocation sites: .*running program' said

if [ "$(id -u)" -eq 0 ]; then
	mkdir -p installed/{bin,lib} && chmod 755 . && chmod 666 samples
	cp "$TOP/build/support/mock-addrtrace" installed/bin
	cp -r "$TOP/build/heap" installed/lib/addrtrace
	PATH=$SCRATCH/installed/bin:$PATH
	check_equal "an installed recorder logs another user's program" "285 0 0" \
		"$(verdict --user nobody -- ./allocations calls)"
	check_equal "and its own in other pid and time namespaces" true \
		"$(record -- unshare -pfT --monotonic 1000 ./allocations busy 5000 && info '.heap.logged > 10000')"
	record --user nobody -- ./set-id >/dev/null
	check_equal "a set-user-id program has no sites" "1 1" "$(wc -l <said) $(grep -c set-user-id said)"
	mkdir -m 777 open
	SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody) mock-addrtrace record --heap --no-store -q \
		-o open/trace -- sh -c 'cp small-static open && open/small-static; chmod 0 open/small-static' \
		>/dev/null 2>said
	check "under sudo, a program's file is read with the caller's rights" \
		grep 'small-static: it did not reach' said
	chmod 700 installed/lib
	record --user nobody -- /bin/true
	check_equal "nor one that cannot read the library" "1 1" "$(wc -l <said) $(grep -c 'cannot read' said)"
else
	skip "another user's program" "only as root"
fi
