#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make recorder" in a tree without the code of analysis, on a machine without its libraries.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly KEPT='probe list selftest record start pause resume stop status help'
unset MAKEFLAGS

# The compiler finds these broken headers and libraries before the real ones.
hide_libraries() {
	local file directory

	mkdir -p hidden/{elfutils,libiberty,pkgconfig}
	for file in {libelf,gelf,dwarf,elfutils/libdw{,fl,elf},libiberty/demangle}.h \
		lib{elf,dw}.so libiberty.a; do
		echo '#error hidden' >"hidden/$file"
	done
	for directory in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
		[ ! -d "$directory" ] || cp -Lrn "$directory/." hidden/pkgconfig
	done
	rm hidden/pkgconfig/lib{elf,dw}.pc
	cat >hidden/cc <<-END
		#!/bin/sh
		[ "\$1" != -print-file-name=libiberty.a ] || exec echo libiberty.a
		exec cc -I$PWD/hidden -L$PWD/hidden "\$@"
	END
	chmod +x hidden/cc
	export PKG_CONFIG_LIBDIR=$PWD/hidden/pkgconfig CC=$PWD/hidden/cc
}

installed() {
	find stage ! -type d -printf '%P\n' | sort | xargs
}

hide_libraries
mkdir tree
tar -C "$TOP" -c --exclude=tools/{names,analysis,output,cli/analysis,emulator} \
	Makefile dkms.conf mk module scripts tools uapi | tar -C tree -x
make=(make -C tree -j2 WERROR=1 CFLAGS=-O0 DESTDIR="$SCRATCH/stage" PREFIX=/usr)

check_refused "the whole tool asks for the hidden libraries, and only those" \
	': libelf-dev libdw-dev libiberty-dev$' "${make[@]}" tools
check_refused "the recorder asks for its own, and only those" 'libzstd-dev .*libjansson-dev$' \
	env PKG_CONFIG_LIBDIR=/nowhere "${make[@]}" recorder
check "the recorder builds and installs" "${make[@]}" install-recorder || exit
check_equal "as the command, what it preloads, its completion and its manual" \
	"usr/bin/addrtrace $(echo usr/lib/addrtrace/heap-{haswell,i686,x86_64,xeon_phi}.so) usr/share/bash-completion/completions/addrtrace usr/share/man/man1/addrtrace.1" \
	"$(installed)"

small=stage/usr/bin/addrtrace
check_equal "it loads neither libelf nor libdw, of which the whole tool loads both" "0 2" \
	"$(ldd $small | grep -cE 'lib(elf|dw)\.') $(ldd "$TOP/build/addrtrace" | grep -cE 'lib(elf|dw)\.')"
check_equal "its help lists what it can do" "$KEPT" \
	"$($small --help | awk '/^  [a-z]/ { print $1 }' | xargs)"
check_equal "and so does its manual" "$KEPT" \
	"$(grep -oP '^\.SS \\&addrtrace \K\w+' stage/usr/share/man/man1/addrtrace.1 | xargs)"
check_equal "it probes as the whole tool does" "$(addrtrace probe --json)" "$($small probe --json)"
for command in $(addrtrace --help | awk '/^  [a-z]/ { print $1 }'); do
	if [[ " $KEPT " == *" $command "* ]]; then
		check_equal "$command has the same options" "$(addrtrace "$command" --help)" \
			"$($small "$command" --help)"
	else
		check_refused "$command is refused, with a remedy" \
			"only to record: for '$command'.*make install-tools" $small "$command" --json
	fi
done

check "it uninstalls" "${make[@]}" uninstall
check_equal "and nothing is left" "" "$(installed)"
