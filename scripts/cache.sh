# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A cache of slow builds, outside the checkout and shared by all checkouts.

CACHE=${ADDRTRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/addrtrace}

# cached NAME INPUTS BUILDER [ARG...]
#
# Prints the directory of the entry NAME. INPUTS is text that determines the
# result: versions, patches, a recipe number. If the entry is missing, BUILDER
# first runs inside the empty directory, under "set -e". Entries are built in
# place, as build trees remember their own path; the marker comes last.
cached() {
	local name=$1 dir status
	dir=$CACHE/$name-$(sha256sum <<<"$2" | cut -c1-12)
	shift 2

	if [ ! -e "$dir/.done" ]; then
		mkdir -p "$CACHE"
		# Not "( ) || ...": a tested subshell would ignore "set -e".
		(
			set -e
			flock -n 9 || { echo "waiting for another build of $name" && flock 9; }
			[ -e "$dir/.done" ] && exit
			echo "building $name in $dir"
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir"
			"$@"
			touch "$dir/.done"
		) 9>"$dir.lock" >&2
		status=$?
		[ $status -eq 0 ] || return $status
	fi
	echo "$dir"
}
