/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds tasks in /proc. Ids are those of this pid namespace, as the samples' are, but /proc may
 * belong to an outer one, where the same tasks have other numbers and strangers have these.
 */
#ifndef ADDRTRACE_PROC_H
#define ADDRTRACE_PROC_H

#include <glib.h>
#include <linux/types.h>

struct proc_task {
	__u32 number; /* its name in /proc */
	__u32 id;
};

struct proc_identity {
	__u32 inner_pid; /* as the process itself sees it */
	__u32 uid; /* that owns the files which it makes */
	__u64 started; /* on CLOCK_REALTIME */
};

/* How far this namespace lies inside that of /proc. It is slow, so ask once for many tasks. */
unsigned int proc_depth(void);
/* A process's name in /proc, or 0 if it has none. */
__u32 proc_number(__u32 pid, unsigned int depth);
/* Leaves as it is what /proc does not tell, as when the process has ended. */
void proc_identify(__u32 number, struct proc_identity *identity);
/* Arrays of struct proc_task: this namespace's processes, and the threads of one of them. */
GArray *proc_processes(void);
GArray *proc_threads(__u32 number, unsigned int depth);

#endif
