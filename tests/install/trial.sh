#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: trial.sh built|git|dkms|packages DIRECTORY
#
# The guest's half of tests/host/install.sh: install as the manual says, selftest, record, report,
# remove.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/manual.sh
. "$TOP/tests/manual.sh"

way=$1
clone=$2/addrtrace
: "${VM_KERNEL_DIR:?this installs into /, so it runs only in scripts/vm --root overlay}"
modules=/lib/modules/$(uname -r)
dkms_name=addrtrace/$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$clone/dkms.conf")

# Nothing of the checkout is at hand, and the kernel's headers are where a user has them.
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
unset MODPROBE_OPTIONS
rm -rf "$modules"
mkdir -p "$modules"
ln -s "$VM_KERNEL_DIR/build" "$modules/build"
cp "$VM_KERNEL_DIR$modules"/modules.{order,builtin,builtin.modinfo} "$modules"

# Re-indexing every manual page is slow, and not ours to test.
rm -f /var/lib/man-db/auto-update

# With no network, apt has what the host has downloaded, and takes the linked headers as installed.
prepare_apt() {
	cp "$clone"/../dkms_*.deb /var/cache/apt/archives
	cat >/etc/apt/apt.conf.d/99trial <<-END
		APT::Get::Assume-Yes true;
		APT::Get::Upgrade false;
		APT::Install-Recommends false;
	END
	cat >>/var/lib/dpkg/status <<-END
		Package: linux-headers-$(uname -r)
		Status: install ok installed
		Architecture: amd64
		Version: 1
		Maintainer: none
		Description: linked
	END
}

# follow HEADING: in the clone. The host has run "make deb".
follow() {
	(cd "$clone" && blocks docs/install.md "$1" | grep -vx 'make deb' | MAKEFLAGS=-j2 run_lines)
}

add() {
	[ "$way" = built ] || prepare_apt
	case $way in
	built)
		make -C "$clone" install
		;;
	git)
		git config --global safe.directory '*'
		git clone "file://$clone" && clone=$PWD/addrtrace && follow "From source"
		;;
	dkms)
		apt install dkms && follow "DKMS on any distribution"
		;;
	packages)
		follow "Debian packages"
		;;
	esac
}

remove() {
	case $way in
	packages) apt purge 'addrtrace*' 'libaddrtrace*' ;;
	dkms)
		dkms remove "$dkms_name" && rm -r "/usr/src/${dkms_name/\//-}" &&
			make -C "$clone" uninstall-tools
		;;
	*) make -C "$clone" uninstall ;;
	esac
}

installed_files() {
	find /usr/{,local/}{bin,lib,lib/x86_64-linux-gnu,lib/pkgconfig,include,include/linux,src} \
		"$modules"/{extra,updates/dkms} -maxdepth 1 -name '*addrtrace*' 2>/dev/null
}

build_example() {
	cp "$clone"/examples/hot-pages.c . && blocks docs/library.md | run_lines && ldd hot-pages
}

check_equal "$way: the guest starts clean" "" "$(installed_files)"
check "$way: it installs" add || exit
check "$way: selftest loads the module and passes" addrtrace selftest
check "$way: it records" addrtrace record -c 5000 -- sort /usr/share/common-licenses/GPL-3
check_output "$way: the report finds the program's code" 'sort|libc' addrtrace report addrtrace.data
check_output "$way: an example builds against the installed library" \
	'libaddrtrace.so.0 => /' build_example
check "$way: the module unloads" modprobe -r addrtrace
check "$way: it uninstalls" remove
check_equal "$way: nothing is left" "" "$(installed_files)"
