#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each awkward or variant mode of the emulator alone, where no other can hide its effect.
# shellcheck source=tests/accuracy.sh
. "$(dirname "$0")/../accuracy.sh"

# Which modes mean something to this unit, and the emulator's counter that shows each at work.
if is_ibs; then
	period=$FLOOR
	modes=(late:nmis_late skid:nmis_late merged:nmis_merged lost:nmis_lost late-val
		abort:ibs_aborted invalid leak stale no-jitter no-errata)
else
	period=100
	modes=(late:nmis_late skid:nmis_late merged lost invalid leak full:pebs_dropped runs-on+full
		same-event)
fi

# Rare things take a few runs to happen.
survives() {
	for _ in {1..20}; do
		traces 100 --tasks sh,taskset,accesses : -e "${ACCESSES[0]}" -c "$period" -- \
			sh -c 'taskset -c 1 accesses alternate 1000 & accesses loop 100000; wait' &&
			[ "$(emuctl counter pmu_nmis_unclaimed)" = 0 ] || return
		[ -n "$1" ] && [ "$(emuctl counter "$1")" = 0 ] || return 0
	done
	echo "$1 stayed at zero"
	return 1
}

emuctl seed 2
for entry in "${modes[@]}"; do
	IFS=: read -r mode counter <<<"$entry"
	emuctl mode "$mode"
	check "$mode: the trace matches the log, and every NMI is claimed" survives "$counter"
done
