#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The machine sleeps during a trace, which resets its processors. Needs --root memory.
# shellcheck source=tests/faults.sh
. "$(dirname "$0")/../faults.sh"

suspend_briefly() {
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	echo +4 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
}

echo deep >/sys/power/mem_sleep
slept='samples suspended on samples end:stopped'

begin_case "suspend and resume"
record_behind -a
work 0 1
check "$CASE: the machine sleeps and wakes" suspend_briefly
work 0 1
end_recording
check_story "cpu0 $slept; cpu1 $slept"
check_hardware

# This goes as far as taking the CPUs down, and then turns back.
begin_case "a suspend that is given up during a pause"
echo processors >/sys/power/pm_test
echo 0 >/sys/module/suspend/parameters/pm_test_delay
record_behind -a -C 1
work 1
addrtrace pause >/dev/null
check "$CASE: the machine turns back" sh -c 'echo mem >/sys/power/state'
work 1
addrtrace resume >/dev/null
work 1
end_recording
check_story 'cpu1 samples paused suspended on samples end:stopped'
check_hardware
echo none >/sys/power/pm_test
