#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tests have teeth: each of four safeguards is taken out of a copy of the module,
# one at a time, and a test must then fail for the right reason.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Some of the faults are races, which a run can miss.
ATTEMPTS=3

# is_caught FILE FUNCTION SED-COMMAND TEST REGEX VM-OPTION...
is_caught() {
	sed -i "/^static .* $2(/,/^}/ $3" "$1"
	if cmp -s "$1" "$TOP/$1"; then
		echo "the mutation no longer applies to $2() in $1"
		return 1
	fi
	for ((attempt = 0; attempt < ATTEMPTS; attempt++)); do
		scripts/vm "${@:6}" -- "tests/guest/$4.sh" >run.log 2>&1
		! grep -aE -m1 "$5" run.log || return 0
	done
	cat run.log
	return 1
}

# mutate NAME FILE ...
mutate() {
	check "without $1, $5 fails" is_caught "${@:2}"
	cp "$TOP/$2" "$2"
}

in_full_tier "mutations are caught" || exit 0

# The built programs come along, to save building them again.
flock "$TOP/build/.lock" tar -C "$TOP" -c --exclude=./.git \
	--exclude=./build/{module,logs,deb,'vm.*'} . | tar -x

mutate "the claim of a late NMI" module/sampling/collect.c claim_late_nmi 's/return true/return false/' \
	match-hostile 'NMI received for unknown reason' --cpu zen4
mutate "the check for a valid address" module/pmu/amd/ibs.c read_addresses \
	's/data3 & DATA3_LINEAR_VALID/data3 | DATA3_LINEAR_VALID/' \
	match-hostile 'wrong vaddr|the books say [0-9]+ invalid' --cpu zen4
mutate "the drain at a context switch" module/sampling/collect.c change_owner \
	's/if (sampler->enabled)/if (sampler->enabled \&\& !wanted)/' \
	match-basics 'wrong task' --cpu icelake
mutate "the ring's ordering" module/stream/stream.h at_stream_write \
	's/\*at_stream_slot(stream) =/at_stream_slot(stream);\nat_ring_publish(\&stream->ring);\nstream->ring.next[-1].sample =/' \
	kunit 'not ok - .*torn' --kernel debug
