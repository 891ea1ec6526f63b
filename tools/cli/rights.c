// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/rights.h"
#include "record/account.h"

struct credentials {
	uid_t uid;
	gid_t gid;
	int nr_groups;
	gid_t *groups;
};

static struct credentials root, caller;
static bool switching; /* between those two */
static const char *home;
static char *advice;

/*
 * "sudo -i", "sudo -s" and "sudo su" leave SUDO_UID set for all that is typed afterwards. Whoever
 * has such a shell is root, and expects to write to /root. Only sudo's whole command line counts: a
 * shell with arguments may be a script that its caller is confined to.
 */
static bool is_root_shell(void)
{
	const char *command = getenv("SUDO_COMMAND") ?: "";
	bool found = !strcmp(command, "/bin/su") || !strcmp(command, "/usr/bin/su");

	for (const char *shell; !found && (shell = getusershell());)
		found = !strcmp(command, shell);
	endusershell();
	return found;
}

static void prepare_switching(const struct account *account)
{
	root = (struct credentials){ geteuid(), getegid(), .groups = g_new(gid_t, NGROUPS_MAX) };
	root.nr_groups = getgroups(NGROUPS_MAX, root.groups);
	caller = (struct credentials){ account->uid, account->gid, NGROUPS_MAX,
				       g_new(gid_t, NGROUPS_MAX) };
	getgrouplist(account->name, account->gid, caller.groups, &caller.nr_groups);
	home = account->home;
	switching = true;
}

void rights_init(bool privileged)
{
	static struct account account;

	account_of_sudo_caller(&account);
	if (!account.name || is_root_shell())
		return;
	advice = g_strdup_printf(
		" (under sudo, files are opened with the rights of %s; for root's, use 'sudo -i' or unset SUDO_UID)",
		account.name);
	if (privileged)
		prepare_switching(&account);
	else if (!account_become(&account))
		die("cannot become %s, who called sudo: %m; unset SUDO_UID to stay root",
		    account.name);
}

/*
 * The C library's calls would change every thread. setfsuid() would not, but it leaves the
 * capabilities that open other processes' entries in /proc, and the uid that opens /proc/sys.
 * Only root may set the groups, so each switch goes by way of root.
 */
static void switch_to(const struct credentials *to)
{
	if (switching &&
	    (syscall(SYS_setresuid, -1, root.uid, -1) ||
	     syscall(SYS_setgroups, to->nr_groups, to->groups) ||
	     syscall(SYS_setresgid, -1, to->gid, -1) || syscall(SYS_setresuid, -1, to->uid, -1))) {
		cli_warn("cannot take the rights of uid %u: %m; unset SUDO_UID to stay root",
			 to->uid);
		/* No exit handler may run with rights that are half changed. */
		_exit(EXIT_FAILURE);
	}
}

void rights_lower(void)
{
	switch_to(&caller);
}

void rights_restore(void)
{
	switch_to(&root);
}

const char *rights_home(void)
{
	return home;
}

const char *rights_advice(int code)
{
	return advice && code == EACCES ? advice : "";
}
