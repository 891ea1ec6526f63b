#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Commands that leave descendants running.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

# The daemon works only once its parent has gone, and only when it is told to.
mkfifo go
cat >launch <<-'END'
	#!/bin/sh
	setsid -f sh -c 'echo $$ >pid; read -r _ <go; exec known-array 200000' >/dev/null 2>&1
	until [ -s pid ]; do sleep 0.1; done
	exit 7
END
chmod +x launch

record -q ./launch 2>said
check_equal "a daemon does not hold a recording up" 7 $?
check "but is named, with the option that traces it" \
	grep -qE "left running: sh \(pid $(<pid)\);.*--wait-all" said
check "and is left alive" kill "$(<pid)"

rm pid
record_behind --wait-all ./launch
check "--wait-all says what it waits for" wait_until $PATIENCE grep -q 'goes on for sh (pid' log
echo >go
check_status "and exits as the command did" 7 wait "$recorder"
check_between "the daemon's work is in the trace, with its names" 20 "" \
	"$(addrtrace report --by function --pid "$(<pid)" --json |
		jq '[.. | objects | select(.function? == "touch_arrays") | .samples] | add')"

rm pid
record_behind --wait-all ./launch
wait_until $PATIENCE grep -q 'goes on for' log
kill -INT "$recorder"
check_status "a signal ends the wait" 7 wait "$recorder"
check "with a complete trace" trace_is true
check "and the daemon alive" kill "$(<pid)"

rm pid
check_status "so does a limit" 7 record --wait-all --duration 1s ./launch
kill "$(<pid)"

# shellcheck disable=SC2016 # For the inner shell.
record timeout $PATIENCE sh -c '
	pid=$(true & echo $!); while kill -0 $pid; do sleep 0.1; done' 2>said
check_equal "an orphan that ends is neither left a zombie nor reported" "0 0" \
	"$? $(grep -c 'left running' said)"

check "the reader of the trace is no descendant of the command" timeout $PATIENCE bash -c \
	'exec 3> >(cat >piped); exec addrtrace record --wait-all -o /dev/fd/3 true'
check_refused "--wait-all needs a command" 'no command' addrtrace record -a --wait-all
