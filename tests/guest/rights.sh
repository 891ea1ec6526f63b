#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# With whose rights files are opened: the caller's under sudo, and never by another user's link.
# shellcheck source=tests/recording.sh
. "$(dirname "$0")/../recording.sh"

readonly CALLER=65534 OTHER=4321 TEAM=4322

# The environment and the groups that sudo gives a command.
under_sudo() {
	SUDO_UID=$CALLER SUDO_GID=$CALLER setpriv --groups 0 "$@"
}

# link_of UID TARGET NAME
link_of() {
	ln -s "$2" "$3" && chown -h "$1" "$3"
}

# write_with WRITER PATH [PREFIX...]: a picture's name needs a suffix, so every PATH gets one.
write_with() {
	case $1 in
	record) "${@:3}" addrtrace record -q -o "$2" true ;;
	export) "${@:3}" addrtrace export -f csv -o "$2" "$SCRATCH/trace" ;;
	heatmap) "${@:3}" addrtrace heatmap -o "$2" "$SCRATCH/trace" ;;
	esac
}

state_of_roots() {
	stat -c '%n %i %u %a %s %y' roots roots/* closed closed/open closed/open/*
}

# The caller is in one more group, which only the group database knows of.
{ cat /etc/group && echo "team:x:$TEAM:nobody"; } >group
chmod 644 group
mount --bind group /etc/group
trap 'umount /etc/group; rm -rf "$SCRATCH"' EXIT

chmod 755 .
record -q -o trace known-array 200000 >/dev/null
install -m 600 trace secret
chmod 644 trace
install -d -m 775 roots
install -d -m 700 closed
install -d -m 777 closed/open
install -d -m 770 -g $TEAM team
install -d -m 1777 sticky
install -d -o $CALLER home
echo precious | tee roots/file.svg >closed/open/file.svg
chmod 664 roots/file.svg
chmod 666 closed/open/file.svg
link_of $CALLER ../roots/file.svg home/link.svg
link_of $CALLER ../roots/new.svg home/dangling.svg
link_of $CALLER ../roots home/directory
ln -s home/link.svg chain.svg
ln -s loop.svg loop.svg
link_of $CALLER /proc/sys/kernel/domainname home/sysctl.svg
link_of $OTHER ../home/stolen.svg sticky/link.svg
mkfifo -m 666 home/fifo.svg
chown $CALLER home/fifo.svg
exec {reader}<>home/fifo.svg
before=$(state_of_roots)

for writer in record export heatmap; do
	for path in home/link.svg home/dangling.svg home/directory/file.svg roots/new.svg \
		closed/open/file.svg home/sysctl.svg "/proc/$$/cwd/home/new.svg"; do
		check_refused "$writer under sudo is refused ${path/$$/PID}" \
			'Permission denied.*-o .*rights of nobody.*sudo -i' \
			write_with $writer "$path" under_sudo
	done
	check_refused "and a stranger's link in a sticky directory" "link of another user" \
		write_with $writer sticky/link.svg under_sudo
	for path in home/link.svg home/directory/new.svg chain.svg home/fifo.svg; do
		check_refused "$writer as root is refused $path" "home/.* of another user .uid $CALLER" \
			write_with $writer $path timeout $PATIENCE
	done

	link_of $CALLER "../team/$writer.svg" "home/$writer.svg"
	write_with $writer "home/$writer.svg" under_sudo 2>log
	check_equal "$writer under sudo follows the caller's link, with the caller's groups" \
		"$CALLER $CALLER 600" "$(stat -c '%u %g %a' "team/$writer.svg")"
	ln -s "$SCRATCH/team/" "$writer"
	write_with $writer "$writer/$writer.svg" 2>log
	check_equal "$writer as root follows root's link, and keeps its output from the last owner" \
		"0 600" "$(stat -c '%u %a' "team/$writer.svg")"
	ln roots/file.svg home/hard.svg
	write_with $writer home/hard.svg 2>log
	check_equal "$writer as root does not write through a hard link" "precious 1" \
		"$(head -c 8 roots/file.svg) $(stat -c %h home/hard.svg)"
	rm home/hard.svg
done
exec {reader}<&-
check_refused "a PNG is treated like an SVG" 'rights of nobody' \
	write_with heatmap roots/new.png under_sudo
check_refused "a loop of links is refused" 'Too many levels' write_with export loop.svg
check_refused "TMPDIR is reached with the caller's rights" 'temporary file.*rights of nobody' \
	under_sudo env TMPDIR=roots addrtrace info - < <(cat trace)
check_refused "and by root through no other user's link" 'another user.*TMPDIR' \
	env TMPDIR=home/directory addrtrace info - < <(cat trace)
install -m 666 /dev/null shared
under_sudo addrtrace record -q -o - true >>shared 2>log
check_equal "record under sudo does not change the mode of root's file" 666 \
	"$(stat -c %a shared)"
check_equal "root's files are as they were" "$before" "$(state_of_roots)"

for command in info dump report heatmap "export -f csv"; do
	# shellcheck disable=SC2086 # With its options.
	check_refused "$command under sudo does not read root's trace" 'denied.*rights of nobody' \
		under_sudo addrtrace $command secret
done
install "$(command -v known-array)" closed/program
record -q -o home/of-root closed/program 200000 >/dev/null
chown $CALLER home/of-root
check_output "root's program has names for root" touch_arrays \
	addrtrace report --by function home/of-root
check_equal "and none under sudo" 0 \
	"$(under_sudo addrtrace report --by function home/of-root 2>log | grep -c touch_arrays)"
check_status "where it cannot be run either" 126 \
	under_sudo env PATH="$SCRATCH/closed:$PATH" addrtrace record -o home/unused program
check_equal "which leaves no file" "" "$(find home -name unused -o -name '.addrtrace*')"

check_output "sudo record, then sudo report" '^Samples: +[1-9]' under_sudo sh -c \
	"cd home && addrtrace record -q -a ${DENSE[*]} --duration 300ms && addrtrace report"
under_sudo addrtrace record -q -o >(cat >substituted) true 2>log
wait $!
check "record under sudo writes to a pipe that root made" trace_is true substituted
check_equal "and so does export" "$(addrtrace export -f csv trace | cksum)" \
	"$(write_with export /dev/stdout under_sudo | cksum)"

for shell in /bin/bash /usr/bin/su; do
	check_equal "after sudo $shell the file is root's, and the command the caller's" "$CALLER 0" \
		"$(SUDO_COMMAND=$shell under_sudo addrtrace record -q -o closed/trace id -u 2>log) $(
			stat -c %u closed/trace)"
done
check "and the trace can be read there" \
	under_sudo env SUDO_COMMAND=/bin/bash addrtrace info closed/trace
check_refused "a script under sudo is no root shell" 'rights of nobody' \
	under_sudo env SUDO_COMMAND="/bin/bash script /bin/su" addrtrace info closed/trace
