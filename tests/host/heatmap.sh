#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The heat map in each form, on scripted traces.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# A sweep upwards through the heap, loss, throttling, and then a hot word on the stack.
scripted >sweep <<'END'
stream
exec name=app
mmap from=0x10000000 to=0x10400000 name=[heap]
mmap from=0x7ffc00000000 to=0x7ffc00020000 name=[stack]
sample count=4096 address=0x10000000 step=1024
lost count=5 duration=1024000
halt halted=2 duration=1024000
sample count=2048 address=0x7ffc0001f800
END

# 64 columns of 128 microseconds each, after the labels.
addrtrace heatmap --width 98 --height 30 sweep >map
plot() {
	sed -n "$1" map | cut -c35-
}
first_marks() {
	awk '/[^ ]/ { print match($0, /[^ ]/) - 1 }'
}

check_output 'the title' '^app: 6,144 samples of loads and stores in 8.19 ms' cat map
check_equal 'bands, high addresses first, with size and share' \
	'[stack] 4 KiB 33%;[heap] 4 MiB 67%;' "$(awk '/^\[/ { printf "%s %s %s %s;", $1, $2, $3, $4 }' map)"
plot '/^\[heap/,/^gaps/{/^gaps/!p}' | first_marks >starts
check 'a sweep is a rising diagonal' sort -cnru starts
check_equal 'that starts at the left' 0 "$(tail -n 1 starts)"
check_equal 'the stack is hot in the last quarter' 48 "$(plot '/^\[stack/,/^\[heap/p' | first_marks | head -n 1)"
check_output 'loss and throttling are marked where they were' '^ {31,32}!{9,10}t{7,8}$' plot '/^gaps/p'
check_output 'the working set is 32 pages at its peak' 'up to +128 KiB' cat map
check_output 'and falls to one' '^#{32} {15,16}_{16,17}$' plot '/^working/{n;n;p}'
check_between 'the map keeps to its width' 98 98 "$(wc -L <map)"
check_between 'and its height' 25 30 "$(wc -l <map)"
check_equal 'a pipe gets plain ASCII' 0 "$(LC_ALL=C grep -c '[^ -~]' map)"
check_output '--color always' $'\033\\[38;5;' addrtrace heatmap --color always sweep
check_equal 'filters zoom in' '[heap] 1 MiB' \
	"$(addrtrace heatmap --range 10000000+1M sweep | awk '/^\[/ { print $1, $2, $3 }')"

scripted >apart <<'END'
stream
mmap from=0x10000000 to=0x50000000
sample count=256 address=0x10000000 step=4096
sample count=256 address=0x4f000000 step=4096
END
check_output 'a wide gap inside a mapping is folded' '^\[anon\] +2 MiB' addrtrace heatmap apart
{
	echo stream
	for pid in {1000..1199}; do
		echo "sample count=3 address=0x1000 pid=$pid"
	done
} | scripted >crowd
check_output 'what gets no band is still drawn' '^[0-9]+ others' addrtrace heatmap crowd
scripted >strangers <<'END'
stream
stream
sample count=100 address=0x1000 pid=200
sample count=100 address=0x2000 pid=300 cpu=1
sample count=100 address=0x3000 pid=400
sample count=100 address=0x4000 pid=500 cpu=1
END
check_output 'processes without sideband are the same in both passes' '^#{64}$' \
	cut -c35- <(addrtrace heatmap --width 98 strangers | sed -n '/^working/{n;n;p}')
printf '%s\n' stream 'sample address=1 pid=300' 'sample address=1 pid=200' | scripted >wrapped
check_equal 'and are in the order in which they appeared' '300 200' \
	"$(addrtrace heatmap wrapped | awk '/^pid/ { print $2 }' | xargs)"
printf 'stream\nsample address=0xfffffffffffffff8\n' | scripted >single
check_output 'a single sample' '1 sample of' addrtrace heatmap --width 1 --height 1 single

# Two CPUs sweep the same 1,024 pages, 32 to a column. CPU 1 is first, but is read last.
scripted >twice <<'END'
stream
stream
mmap from=0x10000000 to=0x10400000 name=[heap]
sample count=65536 address=0x10000000 step=64 cpu=1
sample count=65536 address=0x10000000 step=64
END
synth -o server --model server --cpus 8 --samples 300000 --loss
for threads in 1 2 7; do
	addrtrace heatmap --threads $threads --width 98 twice >map
	check_equal "$threads threads count a page once in each column" '128 KiB, 4 MiB' \
		"$(awk '/^working/ { peak = $5 " " $6 } /^Working/ { print peak ", " $(NF - 5), $(NF - 4) }' map)"
	for trace in twice server; do
		addrtrace heatmap --threads $threads -o "$trace$threads.svg" $trace 2>/dev/null
		addrtrace info --threads $threads --json $trace >"$trace$threads.json"
	done
done
for result in {twice,server}{2,7}.{svg,json}; do
	check "$result is as on one thread" cmp "$result" "${result/[27]/1}"
done
check_output 'a page is new where it is first sampled, on whichever CPU' \
	"stroke-width='2' d='M252 .*L588.0 ([0-9.]+)L.*L924.0 \\1'" cat twice1.svg

for trace in sweep crowd single; do
	check "SVG of $trace" addrtrace heatmap -o "$trace.svg" "$trace"
	check "PNG of $trace" addrtrace heatmap -o "$trace.PNG" "$trace"
	check_equal 'is a PNG' PNG "$(head -c 4 "$trace.PNG" | tail -c 3)"
done
for format in svg png; do
	install -m 644 /dev/null "target.$format"
	ln -s "target.$format" "link.$format"
	addrtrace heatmap -o "link.$format" sweep
	check "$format goes through a link" cmp "target.$format" "sweep.${format/png/PNG}"
	check_equal 'and is private, whether new or not' '600 600' \
		"$(stat -c %a "target.$format" "sweep.${format/png/PNG}" | xargs)"
done
for label in '\[heap\]' 'samples lost' throttled 'Working set' 10400000; do
	check "the SVG has '$label' as text" grep -q ">$label</text>" sweep.svg
done

scripted >hostile <<'END'
stream
exec name='<script>\033\377'
mmap from=0x1000 to=0x2000 name='/<a x="]]>&\001'
sample count=9 address=0x1000
END
addrtrace heatmap -o hostile.svg hostile
check 'names stay text in the SVG' grep -q '&lt;script&gt;\\x1b\\xff' hostile.svg
check 'which still parses' rsvg-convert -o hostile.png hostile.svg
check_equal 'and on the terminal' 0 "$(addrtrace heatmap hostile | LC_ALL=C grep -c '[^ -~]')"

echo stream | scripted >empty
echo precious >kept.svg
check_output 'an empty trace gets a sentence' 'no samples' addrtrace heatmap empty
check_refused 'and no picture' 'not written' addrtrace heatmap -o kept.svg empty
check_equal 'so the old one stays' precious "$(<kept.svg)"
check_refused 'an unknown format' '\.svg or \.png' addrtrace heatmap -o map.jpg sweep
check_refused 'a missing directory' 'cannot write' addrtrace heatmap -o nowhere/map.svg sweep
check_refused 'a missing converter is named' 'rsvg-convert' \
	env PATH=/nonexistent "$TOP/build/addrtrace" heatmap -o map.png sweep
