// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/account.h"

static bool parse_id(const char *text, guint64 *id)
{
	return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, id, NULL);
}

static void fill(struct account *account, const struct passwd *entry)
{
	account->name = g_strdup(entry->pw_name);
	account->home = g_strdup(entry->pw_dir);
	account->uid = entry->pw_uid;
	account->gid = entry->pw_gid;
}

bool account_find(struct account *account, const char *user)
{
	const struct passwd *entry = getpwnam(user);
	guint64 uid;

	if (!entry && parse_id(user, &uid))
		entry = getpwuid(uid);
	if (entry)
		fill(account, entry);
	return entry;
}

/* A caller who is not in the user database still must not get root by accident. */
void account_of_sudo_caller(struct account *account)
{
	const struct passwd *entry;
	guint64 uid, gid;

	if (geteuid() || !parse_id(getenv("SUDO_UID"), &uid) || !uid)
		return;
	entry = getpwuid(uid);
	if (entry)
		fill(account, entry);
	else
		*account = (struct account){ g_strdup(getenv("SUDO_UID")), g_strdup("/"), uid,
					     uid };
	if (parse_id(getenv("SUDO_GID"), &gid))
		account->gid = gid;
}

bool account_become(const struct account *account)
{
	if (!account->name || account->uid == geteuid())
		return true;
	return !initgroups(account->name, account->gid) && !setgid(account->gid) &&
	       !setuid(account->uid) && !setenv("HOME", account->home, 1) &&
	       !setenv("USER", account->name, 1) && !setenv("LOGNAME", account->name, 1);
}
