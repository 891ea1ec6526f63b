/* SPDX-License-Identifier: GPL-2.0 */
/* Processes that are already running, from /proc. A set of pids is a GHashTable of direct keys. */
#ifndef ADDRTRACE_PROCFS_H
#define ADDRTRACE_PROCFS_H

#include <glib.h>

#include "writer.h"

/* Where descriptions go, and the time that they bear. */
struct snapshot {
	struct writer *writer;
	__u64 time;
	GHashTable *build_ids; /* by device and inode */
};

void snapshot_begin(struct snapshot *snapshot, struct writer *writer, __u64 time);
/* Writes the names of a process's threads, and its mappings. It may be gone. */
void snapshot_process(struct snapshot *snapshot, __u32 pid);
void snapshot_end(struct snapshot *snapshot);

void pids_add_all(GHashTable *pids);
void pids_add_descendants(GHashTable *pids);
/* Of the cgroup in this directory, and of those below it. */
void pids_add_cgroup(GHashTable *pids, const char *directory);

#endif
