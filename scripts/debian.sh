# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the scripts that fill the cache from Debian's archive. Packages are only ever unpacked:
# installing a kernel's headers, a boot loader or busybox would change how this machine boots.
# shellcheck source=scripts/cache.sh
. "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

readonly KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

die() {
	echo "${0##*/}: $*" >&2
	exit "${DIE_STATUS:-1}"
}

# source_line deb|deb-src SUITE: a line of a sources.list, for the mirror that this machine uses.
source_line() {
	local mirror

	# shellcheck disable=SC2016 # apt expands this.
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || die "apt knows no Debian mirror: run apt-get update"
	echo "$1 [arch=amd64 signed-by=$KEYRING] $mirror $2 main"
}

lists_version() {
	stat -c '%n %Y' /var/lib/apt/lists/*Release
}

# apt-cache can take a second, and every boot asks: remember answers until the lists change.
ask_apt() {
	local dir

	dir=$(cached apt "$* $(lists_version)" save_answer "$@")
	cat "$dir/answer"
}

save_answer() {
	LC_ALL=C apt-cache "$@" >answer || die "apt does not know ${*: -1}: run scripts/setup"
}

# PACKAGE=VERSION, for what apt would install.
candidate() {
	local version

	version=$(ask_apt show --no-all-versions "$1" | sed -n 's/^Version: //p')
	echo "$1=$version"
}

# The packages, of those that $1 depends on, whose names start with $2.
dependencies() {
	ask_apt depends "$1" | sed -n "s/^ *Depends: \($2.*\)/\1/p"
}

extract_debs() {
	local deb

	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}

unpack() {
	apt-get -qq -o APT::Sandbox::User=root download "$@"
	extract_debs
}

# unpack_source SUITE PACKAGE: into ./source, through private lists. The system's stay untouched.
unpack_source() {
	local apt=(apt-get -qq -o APT::Sandbox::User=root
		-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")

	mkdir -p lists/partial
	source_line deb-src "$1" >sources.list
	"${apt[@]}" update
	"${apt[@]}" source --download-only "$2"
	dpkg-source -q -x "$2"_*.dsc source
}
