#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names are the right ones, or none, without build ids and in namespaces.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"
# shellcheck source=tests/analysis.sh
. "$TOP/tests/analysis.sh"

readonly LAPS=200000

# Two programs that are alike but for the name of the array that they read.
objcopy --remove-section .note.gnu.build-id "$(command -v known-array)" right
objcopy --redefine-sym hot=impostor right wrong

# names_are NAME EXPECTED
names_are() {
	check_answer "$1" "$2" '[.rows[].variable | select(test("^(hot|impostor)$"))] | join(" ")' \
		--by symbol --top 0 2>/dev/null
}

record -q ./right $LAPS 64 >/dev/null
names_are "a program without a build id" hot
record -q sh -c "cp right app; ./app $LAPS 64; rm app; cp wrong app" >/dev/null
names_are "one that is replaced during the run" ""
record -q sh -c "cp right app; ./app $LAPS 64; cp -p wrong app" >/dev/null
names_are "one that is overwritten" ""
record -q unshare -m sh -c "mount --bind right app; ./app $LAPS 64" >/dev/null
names_are "one that is mounted over another" ""
check_output "and the report says why" 'app: .*another file had that path' addrtrace report

mkdir lower upper work merged
cp right lower
modprobe overlay
mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
record -q merged/right $LAPS 64 >/dev/null
names_are "one on an overlay, as in a container" hot
umount merged

for offset in -1 1000; do
	unshare -Tf --monotonic $offset addrtrace record "${DENSE[@]}" -q ./right $LAPS 64 >/dev/null
	names_are "in a time namespace that is $offset s off" hot
done

# In /proc, the ids of this namespace are init's and those of the kernel's threads.
record_inside() {
	./right 1000000000000 64 >/dev/null &
	until [ -s started ]; do sleep 0.1; done
	addrtrace record -q --duration 1s "${@/PID/$!}"
}
export -f record_inside

for target in '-p PID' -a; do
	rm -f started
	# shellcheck disable=SC2086 # It is an option and its value.
	unshare -pf bash -c 'record_inside "$@"' bash "${DENSE[@]}" $target &
	wait_until $PATIENCE pgrep -x right >started
	wait $!
	names_are "$target in a pid namespace with the outer /proc" hot
	check_equal "$target: no outsider is in the trace" "" \
		"$(print-sideband "$TRACE" | awk '$1 == "comm" { print $5 }' |
			grep -vxE 'right|bash|addrtrace|sideband|reader|closer')"
done
