/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes there are now. A set of pids is a GHashTable of direct keys. */
#ifndef ADDRTRACE_PIDS_H
#define ADDRTRACE_PIDS_H

#include <glib.h>
#include <linux/types.h>

/* The next entry of /proc, or of a task directory there; 0 at the end, or if it is NULL. */
__u32 pids_next(GDir *directory);

void pids_add_all(GHashTable *pids);
void pids_add_descendants(GHashTable *pids);
/* Of the cgroup in this directory, and of those below it. */
void pids_add_cgroup(GHashTable *pids, const char *directory);

#endif
