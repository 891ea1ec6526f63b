#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The examples do what they say.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

for example in "$TOP"/examples/*.c; do
	check_between "${example##*/} is under 100 lines" 1 99 "$(wc -l <"$example")"
done

one-phase "$PERIOD" >phases
check_equal "one-phase has no sample before or after its phase" "0 0" \
	"$(awk '$1 != "during" { print $2 }' phases | xargs)"
check_between "and has some during it" 20 '' "$(awk '$1 == "during" { print $2 }' phases)"

# Its loads fall in "cold", and stdbuf lets the bounds out while it runs.
stdbuf -oL known-array 1000000000000 >bounds &
worker=$!
wait_until 30 test -s bounds
read -r from to _ <bounds
hot-pages $worker 3 "$PERIOD" >top
end_jobs $worker
check_equal "hot-pages prints a list each second" 3 "$(grep -c 'pages sampled' top)"
inside=0
while read -r page _; do
	inside=$((inside + (page + 4096 > from && page < to)))
done < <(tail -n 10 top)
check_equal "its last ten pages are in the array that is read" 10 $inside
check "hottest first" sort -c -s -k2,2nr <(tail -n 10 top)
check_refused "it passes on the module's refusal" 'no process' hot-pages 4000000 1

mkfifo go
bash -c 'read -r <go; exec sleep 600' &
worker=$!
mappings $worker 5 >entries &
watcher=$!
wait_until 30 grep -q '\[stack\]' entries
echo >go
check "mappings ends well" wait $watcher
end_jobs $worker
check_equal "it gives what was mapped before it began, the exec, and what was mapped after" \
	"bash exec sleep" "$(awk -v pid=$worker '$2 != pid { next } $1 == "exec" { print $1 }
		$1 == "mmap" && sub(/.*bin\//, "", $5) { print $5 }' entries | uniq | xargs)"
