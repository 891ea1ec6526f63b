#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short, seeded run of the fuzzer. tests/fuzz/run alone does a long one.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly RUNS=3000

CORPUS=$PWD/corpus check_output "every reading command survives $RUNS fuzzed traces" "^Done $RUNS runs" \
	"$TOP/tests/fuzz/run" -seed=1 -runs=$RUNS
