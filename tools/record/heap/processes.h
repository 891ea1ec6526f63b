/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that have a log. An exec makes a new one. Times are on the records' clock. */
#ifndef ADDRTRACE_PROCESSES_H
#define ADDRTRACE_PROCESSES_H

#include "record/heap/listener.h"
#include "record/heap/log.h"
#include "record/heap/unlogged.h"

struct process {
	__u32 pid;
	__u64 began;
	__u64 ended; /* G_MAXUINT64 if that is not known yet */
	__u64 code_from; /* the preloaded library's */
	__u64 code_to;
	size_t nr_held; /* samples that point to it */
	GPtrArray *due; /* for the join: those to be looked up next */
	/* The rest is private. */
	struct process *earlier; /* with the same pid */
	struct log *log; /* NULL once it has been given up */
	struct heap *heap; /* NULL until it is started */
	__u64 fork;
	__u64 count;
	enum heap_obstacle obstacle;
	int pidfd; /* or -1 */
};

struct processes {
	struct listener listener;
	struct log_context context;
	struct catalogue catalogue;
	struct unlogged unlogged;
	GPtrArray *all; /* a parent comes before its children */
	GHashTable *by_pid; /* the latest of each */
	int exits; /* an epoll of their pidfds */
	__u64 nr_abandoned;
};

/* @memory bounds what their heaps may take together. */
int processes_init(struct processes *processes, __u64 memory, struct addrtrace_error *error);
/* Writes the totals of those that are left. */
void processes_clear(struct processes *processes);
/* Reads the clocks, and then finds the processes that have begun or exited. */
void processes_update(struct processes *processes);
/* Learns of execs and forks. Call processes_update() between taking an entry and this. */
void processes_note(struct processes *processes, const struct addrtrace_sideband *entry,
		    bool expects_log);
struct process *processes_find(const struct processes *processes, __u32 pid, __u64 time);
/* The largest of their logs' backlogs. */
size_t processes_backlog(const struct processes *processes);
/* Frees those that ended before @time, up to which the heaps must have been moved on. */
void processes_retire(struct processes *processes, __u64 time);

/* Call this once after each update, when its parent has been moved on, and before the next two. */
void process_refresh(struct processes *processes, struct process *process);
void process_move_on(struct processes *processes, struct process *process, __u64 time);
/* What lay at @address from @since until the time to which it has been moved on. */
struct finding process_find(const struct processes *processes, const struct process *process,
			    __u64 address, __u64 since);
/* The id in the trace of one of its sites, or 0. */
__u32 process_site_id(struct processes *processes, const struct process *process, __u32 site);

#endif
