/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes there are now. A set of pids is a GHashTable of direct keys. */
#ifndef ADDRTRACE_PIDS_H
#define ADDRTRACE_PIDS_H

#include <glib.h>
#include <linux/types.h>

/* Gives @tid back if there is no such thread. */
__u32 pids_process_of(__u32 tid);

void pids_add_all(GHashTable *pids);
void pids_add_descendants(GHashTable *pids);
/* Of the cgroup in this directory, and of those below it. */
void pids_add_cgroup(GHashTable *pids, const char *directory);

#endif
