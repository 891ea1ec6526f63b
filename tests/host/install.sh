#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs the last commit as a new user would, outside the checkout, and tries it in a
# clean guest. Compiling under emulation takes minutes, so in the quick tier this machine
# compiles for the guest. In the full tier the guest follows each section of docs/install.md.
export TMPDIR=/var/tmp # The guest cannot see /tmp.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

kdir=$("$TOP/scripts/kernel" 6.12)/build
unset MAKEFLAGS

trial() {
	"$TOP/scripts/vm" --root overlay --no-load --timeout 3000 -- \
		"$TOP/tests/install/trial.sh" "$1" "$SCRATCH" || fail "the trial '$1' ends cleanly"
}

check "the repository clones" git clone "file://$TOP" addrtrace || exit
cd addrtrace || exit

check_refused "missing headers are named" "No kernel headers in /nowhere" make module KDIR=/nowhere
check_refused "missing libraries are named" "libzstd-dev .*libjansson-dev" \
	env PKG_CONFIG_LIBDIR=/nowhere make tools
check "make builds" make -j2 KDIR="$kdir" || exit
check_equal "a build leaves the tree clean" "" "$(git status --porcelain)"

staged=(DESTDIR="$SCRATCH/stage" PREFIX=/opt/at KDIR="$kdir")
check "make install stages" make install "${staged[@]}"
check_output "DESTDIR and PREFIX are honoured" '^-I/opt/at/include' \
	env PKG_CONFIG_PATH="$SCRATCH/stage/opt/at/lib/pkgconfig" pkg-config --cflags addrtrace
check "make uninstall runs" make uninstall "${staged[@]}"
check_equal "make uninstall removes every file" "" "$(find "$SCRATCH/stage" ! -type d)"

trial built

check "make deb builds" make deb || exit
check "lintian has no complaint" lintian --allow-root --fail-on error,warning build/deb/*.changes

[ "${TEST_TIER-}" = full ] || exit 0

# Only downloaded: the guest installs it.
check "dkms downloads" env -C "$SCRATCH" apt-get download dkms || exit
trial git
trial dkms
trial packages
