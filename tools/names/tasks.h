/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes and threads of a trace, over time. An exec, or a pid that is used again, makes a
 * new process with new threads. Ids count from 1 in the order of the sideband. A task that only
 * samples know of is made up, with a higher id that follows from its pid and tid.
 */
#ifndef ADDRTRACE_TASKS_H
#define ADDRTRACE_TASKS_H

#include "names/space.h"
#include "names/timeline.h"

struct process {
	__u32 id;
	__u32 pid;
	const char *name; /* the latest; NULL if unknown */
	/* The rest is tasks.c's. */
	struct timeline names;
	struct timeline layouts;
	struct space space;
};

struct thread {
	__u64 id;
	__u32 serial; /* as unique, and shorter, but not the same in every run: never sort by it */
	__u32 tid;
	const char *name; /* the latest; NULL if unknown */
	struct process *process;
	__u64 born; /* 0 if before the trace */
	__u64 died; /* G_MAXUINT64 if not yet */
	/* The rest is tasks.c's. */
	struct timeline names;
	const struct remap *remap;
};

/* A thread at one moment. */
struct task {
	struct thread *thread;
	const char *name; /* NULL if unknown; equal names have one address */
	const struct layout *layout;
};

struct tasks {
	struct arena *arena;
	struct spaces *spaces;
	struct process *kernel;
	GPtrArray *processes; /* by id, without those that are made up */
	GPtrArray *threads;
	GTree *names;
	__u64 multiplier; /* scrambles the keys of the tables */
	GHashTable *by_pid; /* of timelines */
	GHashTable *by_tid;
	__u32 nr_threads;
	/* Look-ups change only this part, and @nr_threads. */
	GMutex lock;
	struct arena made_up;
	GHashTable *made_up_processes; /* by id */
	GHashTable *made_up_threads;
};

void tasks_init(struct tasks *tasks, struct arena *arena, struct spaces *spaces);
void tasks_clear(struct tasks *tasks);
/* Call it for the entries in time order. */
void tasks_add(struct tasks *tasks, const struct addrtrace_sideband *entry);

/* Sets @during to the times for which that pid and tid have the same answer. */
struct task tasks_find(struct tasks *tasks, const struct addrtrace_sample *sample,
		       struct span *during);
struct process *tasks_process_by_id(struct tasks *tasks, __u32 id);
struct thread *tasks_thread_by_id(struct tasks *tasks, __u64 id);

#endif
