/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Replays a trace's sideband to say whose a sample is and what was mapped at its time. An exec, or
 * a pid that is used again, makes a new process with new threads. Ids count from 1, and come out
 * the same whenever the same samples are replayed: in the same order, if tasks had to be made up.
 */
#ifndef ADDRTRACE_TASKS_H
#define ADDRTRACE_TASKS_H

#include "names/inodes.h"
#include "names/space.h"

#define THREAD_CACHE_SIZE 1024

struct process {
	__u32 id;
	__u32 pid;
	const char *name; /* NULL if unknown */
	struct space space; /* cleared once another process has its pid */
};

struct thread {
	__u32 id;
	__u32 tid;
	const char *name; /* the latest; NULL if unknown */
	struct process *process;
	__u64 born; /* 0 if before the trace */
	__u64 died; /* G_MAXUINT64 if not yet */
	struct remap remap;
};

struct tasks {
	const struct addrtrace_sideband *next;
	const struct addrtrace_sideband *end;
	__u64 next_time; /* tasks_advance() has nothing to do before then */
	GPtrArray *processes;
	GPtrArray *threads;
	GPtrArray *mappings;
	struct inodes inodes;
	GHashTable *by_pid;
	GHashTable *by_tid;
	struct process *kernel; /* owns the kernel's addresses, which all tasks share */
	struct mapping *kernel_memory;
	struct mapping *unknown_memory;
	bool no_remaps; /* the recorder could not follow munmap() and mremap() */
	struct thread *cache[THREAD_CACHE_SIZE];
};

struct tasks *tasks_new(const struct addrtrace_sideband *entries, size_t count);
void tasks_free(struct tasks *tasks);
/* Applies the sideband up to and including @time. */
void tasks_advance(struct tasks *tasks, __u64 time);
/* For tasks_thread(). */
struct thread *tasks_find_thread(struct tasks *tasks, const struct addrtrace_sample *sample);

static inline struct process *tasks_process_by_id(const struct tasks *tasks, __u32 id)
{
	return g_ptr_array_index(tasks->processes, id - 1);
}

static inline struct thread *tasks_thread_by_id(const struct tasks *tasks, __u32 id)
{
	return g_ptr_array_index(tasks->threads, id - 1);
}

static inline bool thread_is(const struct thread *thread, __u32 pid, __u32 tid)
{
	return thread && thread->tid == tid && thread->process->pid == pid &&
	       thread->process->space.pieces;
}

/* As of the latest tasks_advance(). A task that the sideband does not know is made up, nameless. */
static inline struct thread *tasks_thread(struct tasks *tasks,
					  const struct addrtrace_sample *sample)
{
	struct thread **cached = &tasks->cache[sample->tid % THREAD_CACHE_SIZE];

	if (!thread_is(*cached, sample->pid, sample->tid))
		*cached = tasks_find_thread(tasks, sample);
	return *cached;
}

static inline bool is_kernel_address(__u64 address)
{
	return address >> 63;
}

static inline struct process *tasks_owner(const struct tasks *tasks, const struct thread *thread,
					  __u64 address)
{
	return is_kernel_address(address) ? tasks->kernel : thread->process;
}

static inline struct mapping *tasks_unmapped(const struct tasks *tasks, __u64 address)
{
	return is_kernel_address(address) ? tasks->kernel_memory : tasks->unknown_memory;
}

/* Never NULL. */
static inline struct mapping *tasks_mapping(const struct tasks *tasks, const struct thread *thread,
					    __u64 address)
{
	const struct piece *piece = space_find(&thread->process->space, address);

	return piece ? piece->mapping : tasks_unmapped(tasks, address);
}

/* The same, but faster for an instruction's address. */
static inline struct mapping *tasks_code_mapping(const struct tasks *tasks,
						 const struct thread *thread, __u64 ip)
{
	struct space *space = &thread->process->space;

	if (!span_holds(&space->running.span, ip)) {
		const struct piece *piece = space_find(space, ip);

		if (!piece)
			return tasks_unmapped(tasks, ip);
		space->running = *piece;
	}
	return space->running.mapping;
}

#endif
