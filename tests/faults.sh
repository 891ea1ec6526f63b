# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the guest tests that make something go wrong during a trace. Each case is
#
#	begin_case NAME;  ...;  check_story REGEX [TRACE...];  check_hardware
#
# and scripts/vm judges the kernel's log.
# shellcheck source=tests/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/guest.sh"

readonly IBS_ENABLE=0x20000 IBS_VALID=0x40000
OP_CTL_MASK=$((IBS_ENABLE | IBS_VALID))
TRACE=trace

if is_ibs; then TAKEN=ibs_read; else TAKEN=pebs_written; fi
sample_densely $((FLOOR * 8)) $((FLOOR * 8))

# sized QUICK FULL CPU: a full size takes minutes, so the full tier has each on one processor.
sized() {
	if [[ ${TEST_TIER-full} == full && $VM_CPU == "$3" ]]; then echo "$2"; else echo "$1"; fi
}

# registers OP-CTL-MASK: perf leaves stale settings in registers that it has switched off, so there
# only the bits that switch on, or hold a sample, count. Nor does it keep overflow bits clear.
registers() {
	local -A masks=([select]=0x400000 [op_ctl]=$1 [global_status]=$((1 << 62))
		[global_ctrl]=0 [pebs_data_cfg]=0 [ld_lat]=0)
	local cpu name value

	# A perf that switches IBS off in the second control register leaves the first one enabled.
	if [[ $(emuctl registers) == *$'op_ctl2 0x1\n'* ]]; then
		masks[op_ctl]=$(($1 & ~IBS_ENABLE))
	fi
	emuctl registers | while read -r cpu name value; do
		printf '%s %s %x\n' "$cpu" "$name" $((value & ${masks[${name/#select?/select}]--1}))
	done
}

begin_case() {
	CASE=$1
	FOUND=$(registers $IBS_ENABLE) || fail "$CASE: the emulator shows its registers"
	rm -f trace cpu0 cpu1
	emuctl reset
}

check_hardware() {
	check_equal "$CASE: the hardware is as it was found" "" \
		"$(registers "$OP_CTL_MASK" | grep -vxF "$FOUND")"
	check_at_rest "$CASE: and at rest"
}

# total NAME: from the last story.
total() {
	sed -n "s/^$1 //p" told
}

# story_matches STATUS REGEX [TRACE...]: the CPUs' lines are joined by "; ". See support/story.c.
story_matches() {
	local status=0 traces=("${@:3}") lines

	story "${traces[@]:-trace}" >told || status=$?
	lines=$(grep ^cpu told)
	cut -c -200 told
	[[ $status -eq $1 && ${lines//$'\n'/; } =~ ^$2$ ]]
}

story_is_true() {
	story_matches 0 "$@" || return
	echo "the hardware took $(emuctl counter $TAKEN | tee hardware)"
	[ "$(total taken)" = "$(<hardware)" ]
}

# check_story REGEX [TRACE...]: it is sound, tells this story, and accounts for every sample taken.
check_story() {
	check "$CASE: the trace says what happened, and the books balance" story_is_true "$@"
}

# work CPU...: enough for some dozens of samples on each.
work() {
	local cpu

	for cpu; do
		taskset -c "$cpu" known-array 200000 64 >/dev/null
	done
}

# work_behind CPU: sets $worker, which prints its arrays' bounds to "bounds".
work_behind() {
	rm -f bounds
	taskset -c "$1" stdbuf -oL known-array 1000000000000 64 >bounds &
	# shellcheck disable=SC2034 # The tests use it.
	worker=$!
	wait_until $PATIENCE test -s bounds
}

end_recording() {
	kill -TERM "$recorder"
	wait "$recorder" || fail "$CASE: the recorder succeeds" "$(<log)"
}

start() {
	addrtrace start "${DENSE[@]}" "$@" &>log || fail "$CASE: the session starts" "$(<log)"
}

stop() {
	addrtrace stop &>log || fail "$CASE: the session stops" "$(<log)"
}

# save CPU...: the rest of each stream.
save() {
	local cpu

	for cpu; do
		cat "/dev/addrtrace/cpu$cpu" >"cpu$cpu"
	done
}
