/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a recording runs. */
#ifndef ADDRTRACE_CHILD_H
#define ADDRTRACE_CHILD_H

#include <glib.h>
#include <sys/resource.h>

#include <addrtrace/error.h>

#include "record/account.h"

struct child_setup {
	char **argv;
	struct account user;
	struct rlimit descriptors; /* its RLIMIT_NOFILE */
	char *preload; /* a library, or NULL */
	char **variables; /* NAME=VALUE, to be set if the command's user can read that library */
};

struct child {
	pid_t pid; /* 0 once it has ended */
	int status; /* then its exit status, or 128 plus the signal that ended it */
	bool cannot_preload;
	int channel;
	int exits; /* readable when child_reap() has work to do */
	GHashTable *inherited; /* children that this process had before, from a shell's exec */
};

/*
 * Forks a process that waits, with this one's signal handling as it is now. If this one ends
 * first, the command never runs. Call it before any thread is made.
 */
int child_prepare(struct child *child, const struct child_setup *setup, bool stdout_is_taken,
		  struct addrtrace_error *error);
/*
 * Returns 0 once the command is running, -ESRCH if it was killed while it waited, or else the
 * negative errno of its exec. After a failure, the status is the one that a shell would give.
 */
int child_release(struct child *child);
/* Collects the command and its orphans, as far as they have ended. It does not wait. */
void child_reap(struct child *child);
/* Once the command has ended: names what it left running, or is NULL. Free it with g_free(). */
char *child_orphans(const struct child *child);

#endif
