#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs this tree as a new user would, outside the checkout, and tries it in a
# clean guest. Compiling under emulation takes minutes, so in the quick tier this machine
# compiles for the guest. In the full tier the guest follows each section of docs/install.md.
# The section on the recorder alone is for recorder-alone.sh.
export TMPDIR=/var/tmp # The guest cannot see /tmp.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/install/enrol.sh
. "$TOP/tests/install/enrol.sh"

kdir=$("$TOP/scripts/kernel" 6.12)/build
unset MAKEFLAGS

# trial WAY [VM-OPTION...]
trial() {
	"$TOP/scripts/vm" --root overlay --no-load --timeout 3000 "${@:2}" -- \
		"$TOP/tests/install/trial.sh" "$1" "$SCRATCH" || fail "the trial '$1' ends cleanly"
}

# With the changes that are not committed yet.
clone() {
	local git=(git --git-dir origin.git --work-tree "$TOP" -c user.name=test -c user.email=)

	git init --bare origin.git && "${git[@]}" add --all && "${git[@]}" commit -qm tree &&
		git clone "file://$SCRATCH/origin.git" addrtrace
}

# Stands in for a kernel's build tree, and says when it is asked to build.
build_for_release() {
	mkdir -p ../kernel/include/generated
	printf 'modules:\n\t@echo built\n' >../kernel/Makefile
	echo "#define UTS_RELEASE \"$1\"" >../kernel/include/generated/utsrelease.h
	make -s KDIR=../kernel MODULE_DIR=build/stand-in build/stand-in/addrtrace.ko
}

# under_another_version COMMAND...
under_another_version() {
	# shellcheck disable=SC2016 # The guest expands this.
	"$TOP/scripts/vm" --no-load -- sh -c 'insmod "$0" && "$@"' "$PWD/addrtrace.ko" "$@"
}

check "the repository clones" clone || exit
cd addrtrace || exit

check_refused "missing headers are named" "No kernel headers in /nowhere" make module KDIR=/nowhere
check_refused "missing libraries are named" "libzstd-dev .*libjansson-dev" \
	env PKG_CONFIG_LIBDIR=/nowhere make tools
check_refused "a path with a space is named" '"/opt/my tools" has a space' \
	make uninstall DESTDIR="$SCRATCH/stage" PREFIX="/opt/my tools"
check_equal "the module is built again when its kernel is, and only then" "built, , built" \
	"$(build_for_release 1), $(build_for_release 1), $(build_for_release 2)"
check "make builds" make -j2 KDIR="$kdir" || exit
check_equal "a build leaves the tree clean" "" "$(git status --porcelain)"

staged=(DESTDIR="$SCRATCH/stage" PREFIX=/opt/at KDIR="$kdir")
check "make install stages" make install "${staged[@]}"
check_output "DESTDIR and PREFIX are honoured" '^-I/opt/at/include' \
	env PKG_CONFIG_PATH="$SCRATCH/stage/opt/at/lib/pkgconfig" pkg-config --cflags addrtrace
check "make uninstall runs, without the kernel's headers" make uninstall "${staged[@]}" KDIR=/nowhere
check_equal "make uninstall removes every file" "" "$(find "$SCRATCH/stage" ! -type d)"

trial built

check "make deb builds" make deb || exit
check "lintian has no complaint" lintian --allow-root --fail-on error,warning build/deb/*.changes

in_full_tier "the guest follows each section of docs/install.md" || exit 0

# Only downloaded: the guest installs it.
check "dkms downloads" env -C "$SCRATCH" apt-get download dkms || exit
trial git
trial packages
trial dkms --secure-boot --dir "$SCRATCH/machine"
check "the firmware enrols the key" enrol_key "$SCRATCH/machine"
trial enrolled --secure-boot --dir "$SCRATCH/machine"

sed -i '/define ADDRTRACE_ABI_VERSION/ s/$/ + 1/' uapi/linux/addrtrace.h
check "a module of another version builds" make -j2 module KDIR="$kdir"
check_refused "it is diagnosed through ioctl" 'another version' \
	under_another_version addrtrace record -o /tmp/trace true
check_refused "and through netlink" 'another version' under_another_version addrtrace start -a
