#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# After the tests before it on a debug kernel, nothing that the module allocated is left.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly KMEMLEAK=/sys/kernel/debug/kmemleak

rmmod addrtrace
# An object is reported once it is five seconds old, and the same in two scans.
sleep 5
check "kmemleak scans" sh -c "echo scan >$KMEMLEAK && echo scan >$KMEMLEAK"
check_equal "and finds nothing" "" "$(head -n 40 $KMEMLEAK)"
