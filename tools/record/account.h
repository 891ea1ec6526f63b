/* SPDX-License-Identifier: GPL-2.0 */
/* A user other than the one that the tool runs as. */
#ifndef ADDRTRACE_ACCOUNT_H
#define ADDRTRACE_ACCOUNT_H

#include <stdbool.h>
#include <sys/types.h>

struct account {
	char *name; /* NULL for no change of user */
	char *home;
	uid_t uid;
	gid_t gid;
};

/* @user is a name or a number. Returns false if there is no such user. */
bool account_find(struct account *account, const char *user);
/* Leaves @account alone unless this is root, by way of someone else's sudo. */
void account_of_sudo_caller(struct account *account);
/* Takes the account's ids, groups and environment for good. Returns false with errno set. */
bool account_become(const struct account *account);

#endif
