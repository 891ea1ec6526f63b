/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a recording runs. These functions die if they fail. */
#ifndef ADDRTRACE_CHILD_H
#define ADDRTRACE_CHILD_H

#include "account.h"

struct child {
	const char *name;
	pid_t pid;
	int channel;
};

/*
 * Forks a process that waits, with this one's signal handling and limits as they are now. If
 * this one ends first, the command never runs.
 */
void child_prepare(struct child *child, char **argv, const struct account *user,
		   bool stdout_is_taken);
/* Returns 0 once the command is running, or warns and returns the status that a shell would. */
int child_release(struct child *child);
/* Returns its exit status, or 128 plus the signal that ended it. */
int child_wait(const struct child *child);

#endif
