#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the recorder keeps of real files and processes: binaries, JIT maps and kernel symbols.
# shellcheck source=tests/kept.sh
. "$(dirname "$0")/../kept.sh"

export ADDRTRACE_STORE=$PWD/cache/store
readonly ROOMY=100000000
# No process has this pid, as if the traced one had ended.
readonly GONE=4200000

# record [STORE-SIZE [COMMAND]]: from the script on stdin. It writes ./kept and ./log.
record() {
	sed "/pid=/!s/\$/ pid=$GONE/" | trace
	keep trace "$@" >kept 2>log || fail 'keep runs' "$(<log)"
}

# once_open FILE COMMAND: for keep, to run when the keeper holds the file.
once_open() {
	echo "timeout 20 sh -c \"until ls -l /proc/\$PPID/fd | grep -q $1; do sleep 0.02; done\" && $2"
}

# check_places NAME EXPECTED
check_places() {
	check_answer "$1" "$2" "$PLACES" --by line kept 2>errors
}

ids() {
	for file; do build_id "$file"; done | sort | xargs
}

stored() {
	find "$ADDRTRACE_STORE" -type f -printf '%f\n' | sort | xargs
}

plugin red
samples_in red.so red_sum | record
check_equal 'a binary is kept by build id, privately, without a word' "$(ids red.so) 700 600 " \
	"$(stored) $(stat -c %a cache/store cache/store/* | xargs) $(<log)"
inode=$(stat -c %i cache/store/*)
samples_in red.so red_sum | record
check_equal 'and only once' "$inode" "$(stat -c %i cache/store/*)"
strip -g red.so
check_places 'it gives what has been stripped since' "red_sum $LINE"
plugin red -O0 -Ufunction -Dfunction=rebuilt
check_places 'and the same names after a rebuild' "red_sum $LINE"
check_equal 'without a warning' '' "$(<errors)"
ADDRTRACE_STORE='' check_places 'which there are not without the store' '[unknown] '
cp red.so cache/store/*
check_places 'a copy with another build id is not used' '[unknown] '

rm -r cache
with_dwz_file
record <script
rm red.so red.debug common.dwz
check_answer "the debugging file and dwz's file are kept too" "red_sum $PWD/plugin.c" \
	'.rows[0] | "\(.function) \(.source | sub(":.*"; ""))"' --by line kept

rm -r cache
plugin red
plugin tan
samples_in red.so red_sum >script
record $ROOMY "$(once_open red.so 'mv red.so was.so && cp tan.so red.so')" <script
check_places 'a binary that is replaced during the recording is kept' "red_sum $LINE"
for rewrite in 'cp -p tan.so red.so' 'printf x | dd of=red.so bs=1 seek=4200 conv=notrunc 2>&1'; do
	rm -r cache
	cp was.so red.so
	touch -d '-1 hour' red.so tan.so
	record $ROOMY "$(once_open red.so "$rewrite")" <script
	check_equal "one that is rewritten in place is not: ${rewrite%% *}" '' "$(stored)"
	check 'and that is said' grep -q 'no copy of .*/red.so: it was changed.*--root' log
done
rm red.so
mkfifo red.so
record <script
check 'a FIFO in its place is not waited for' grep -q 'no copy of .*/red.so' log

for colour in a b c; do
	plugin $colour
done
size=$(stat -c %s a.so)
echo precious >cache/store/cafe
touch -d '-1 day' cache/store/cafe
for colour in a b a c; do
	mapped $colour.so | record $((size * 5 / 2))
	sleep 0.02
done
check_equal 'a full store gives up what was traced longest ago, and no file of others' \
	"$({ ids a.so c.so && echo cafe; } | xargs -n 1 | sort | xargs)" "$(stored)"
rm cache/store/cafe
{ mapped b.so && mapped a.so 0x200000; } | record $((size * 3 / 2))
check_equal 'a trace that is too large for it keeps the first' "$(ids b.so)" "$(stored)"
check 'and names the remedy' grep -q 'no copy of .*/a.so: .*--store-size' log
mapped a.so | ADDRTRACE_STORE=$PWD/a.so/store record
check 'a store that cannot be made is reported' grep -q 'cannot keep.*ADDRTRACE_STORE' log
mapped a.so | (unset ADDRTRACE_STORE && HOME=$PWD record)
check 'by default it is in the home' test -f ".cache/addrtrace/binaries/$(build_id a.so)"

# A process of our own, so that its pid names a map that nobody else has.
cp /bin/sleep service
./service 100 &
pid=$! map=/tmp/perf-$!.map
trap 'kill $pid; rm -rf "$SCRATCH" "$map"' EXIT
wait_until 10 grep -q service /proc/$pid/maps
grep -F "$PWD/service" /proc/$pid/maps | mmap_lines | sed "s/\$/ pid=$pid/" >script
id=$(build_id service)
rm service
record <script
check 'a running program is kept although it has been deleted' cmp /bin/sleep "cache/store/$id"

# check_jit NAME EXPECTED [COMMAND]
check_jit() {
	record $ROOMY "${3:-true}" <<-END
		mmap from=0x10000 to=0x20000 prot=rwx pid=$pid
		sample count=2 address=1 ip=0x10000 pid=$pid
		sample address=1 ip=0x11000 pid=$pid
	END
	rm -f "$map"
	check_answer "$1" "$2" "$FUNCTIONS" --by function kept
}

printf '%b' '10000 10 first one\nrubbish\n11000 -1 negative\n0x11000 0x10 second\n11000 10 cut' >"$map"
check_jit "a JIT map's symbols go into the trace" '2 first one, 1 second'
printf '%s\n' '10000 10 dead' '10000 20 live' '11000 10 replaced' >"$map"
sleep 0.1
check_jit 'an address that is used again has no name, unless that was before the recording' \
	'2 live, 1 [unknown]' "$(once_open "$map" "echo 11000 8 newcomer >>$map")"
echo '10000 10 stale' >"$map"
touch -d '-1 hour' "$map"
check_jit 'a map that is older than its process is not used' '3 [unknown]'
echo '10000 10 secret' >secret
ln -s "$PWD/secret" "$map"
check_jit 'nor is a link followed' '3 [unknown]'
mkfifo "$map"
check_jit 'nor a FIFO waited for' '3 [unknown]'
cp secret "$map"
truncate -s 1T "$map"
check_jit 'nor a part taken of one that is too large' '3 [unknown]'
check 'which is said' grep -q "generated code of pid $pid.*too large" log

read -r address _ < <(grep -m 1 ' T vfs_read$' /proc/kallsyms)
if [[ $address == ffff* ]]; then
	record <<<"sample address=1 ip=$(printf %#x $((0x$address + 9)))"
	check_answer "this kernel's symbols go into the trace" '1 vfs_read' "$FUNCTIONS" \
		--by function kept
	check_between 'but only those near a sample' 1 4 \
		"$(addrtrace dump --sideband kept | grep -c kernel-symbol)"
else
	skip "this kernel's symbols go into the trace" 'its addresses are hidden'
fi
