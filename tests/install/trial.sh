#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: trial.sh built|git|dkms|packages DIRECTORY
#
# The guest's half of tests/host/install.sh: install, selftest, record, report, remove.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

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

# DKMS then does everything but compile.
if [ -d "$2/precompiled" ]; then
	mkdir -p /etc/dkms
	echo "MAKE[0]='cp $2/precompiled/addrtrace.ko .'; CLEAN=true" >/etc/dkms/addrtrace.conf
fi

add() {
	case $way in
	built)
		make -C "$clone" install
		;;
	git)
		git config --global safe.directory '*'
		git clone "file://$clone" && clone=$PWD/addrtrace &&
			make -C "$clone" -j2 && make -C "$clone" install
		;;
	dkms)
		dpkg -i "$clone"/../dkms_*.deb && dkms add "$clone" && dkms install "$dkms_name" &&
			make -C "$clone" install-tools
		;;
	packages)
		dpkg -i "$clone"/../dkms_*.deb &&
			dpkg -i "$clone"/build/deb/{addrtrace{,-dkms},libaddrtrace{0,-dev}}_*.deb
		;;
	esac
}

remove() {
	case $way in
	packages) dpkg --purge addrtrace addrtrace-dkms libaddrtrace-dev libaddrtrace0 ;;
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
	local flags

	read -ra flags < <(pkg-config --cflags --libs addrtrace)
	cc -o example "$1" "${flags[@]}" && ldd example
}

check_equal "$way: the guest starts clean" "" "$(installed_files)"
check "$way: it installs" add || exit
check "$way: selftest loads the module and passes" addrtrace selftest
check "$way: it records" addrtrace record -c 5000 -- sort /usr/share/common-licenses/GPL-3
check_output "$way: the report finds the program's code" 'sort|libc' addrtrace report addrtrace.data
examples=("$clone"/examples/*.c)
check_output "$way: an example builds against the installed library" \
	'libaddrtrace.so.0 => /' build_example "${examples[0]}"
check "$way: the module unloads" modprobe -r addrtrace
check "$way: it uninstalls" remove
check_equal "$way: nothing is left" "" "$(installed_files)"
