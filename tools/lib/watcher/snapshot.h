/* SPDX-License-Identifier: GPL-2.0 */
/* Describes processes that are already running, from /proc. */
#ifndef ADDRTRACE_SNAPSHOT_H
#define ADDRTRACE_SNAPSHOT_H

#include <glib.h>

#include <addrtrace/watcher.h>

/* Where descriptions go, and the time that they bear. */
struct snapshot {
	const struct addrtrace_watch *watch;
	__u64 time;
	unsigned int depth; /* from proc_depth() */
	__u32 thread; /* the name in /proc of the one whose mappings are being read */
	GHashTable *build_ids; /* by device and inode */
};

void snapshot_begin(struct snapshot *snapshot, const struct addrtrace_watch *watch, __u64 time);
/* Hands over the names of a process's threads, and its mappings. It may be gone. */
void snapshot_process(struct snapshot *snapshot, __u32 pid);
void snapshot_end(struct snapshot *snapshot);

#endif
