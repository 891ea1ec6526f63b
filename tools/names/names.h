/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Says whose a sample is, and what was mapped at its time. The sideband is read once into a model
 * that is indexed by time. After that, any number of threads can name samples in any order:
 *
 *	names = names_new(addrtrace_trace_summary(trace), root, NAMES_MAPPINGS);
 *	names_read(names, trace, &error);
 *
 *	cache = names_cache_new(names);			(one for each thread)
 *	task = names_task(cache, sample);
 *	variable = variable_at(names_mapping(cache, task.layout, sample->vaddr), sample->vaddr);
 *
 * All that a look-up gives lasts until names_free(). No id depends on the order of look-ups.
 */
#ifndef ADDRTRACE_NAMES_MODEL_H
#define ADDRTRACE_NAMES_MODEL_H

#include <addrtrace/trace.h>

#include "names/locate.h"
#include "names/tasks.h"

#define NAMES_CACHED_TASKS	 1024
#define NAMES_CACHED_LAYOUT_BITS 8

enum names_scope {
	NAMES_THREADS, /* costs no memory for mappings: every address is unknown */
	NAMES_MAPPINGS, /* threads too */
};

/* Why a binary gives no symbols. */
struct names_problem {
	const char *message; /* cause and remedy */
	int code; /* the errno, if the file could not be read; else 0 */
};

struct names;

/* The traced files are looked for under @root, or where they were if that is NULL or "". */
struct names *names_new(const struct addrtrace_summary *summary, const char *root,
			enum names_scope scope);
/* Free its caches first. */
void names_free(struct names *names);
/* For the memory that the sideband may take. It is 4 GiB to begin with. */
void names_set_limit(struct names *names, unsigned int mib);
/* Takes in a file's sideband, before any cache is made, and rewinds. Fails only past a limit. */
int names_read(struct names *names, struct addrtrace_trace *trace, struct addrtrace_error *error);
/* Takes in a live session's next entry. No look-up may be under way, but caches stay valid. */
int names_add(struct names *names, const struct addrtrace_sideband *entry,
	      struct addrtrace_error *error);

/* Of struct names_problem, about the binaries that were needed so far, in a fixed order. */
GArray *names_problems(const struct names *names);
/* False if the recorder said that it could not follow munmap() and mremap(). */
bool names_follow_remaps(const struct names *names);

struct process *names_process_by_id(struct names *names, __u32 id);
struct thread *names_thread_by_id(struct names *names, __u64 id);
struct binary *names_binary_by_id(const struct names *names, __u32 id);
struct binaries *names_binaries(struct names *names);
/* Of struct mapping: all that there ever were, in a fixed order. */
const GPtrArray *names_mappings(const struct names *names);

/* The members are private, but for the first three. */
struct names_cache {
	struct process *kernel; /* owns the kernel's addresses, which all tasks share */
	struct mapping *unknown; /* stands for every user address that has no mapping */
	struct mapping *kernel_memory; /* and for every kernel address but a module's symbols */
	struct names *names;
	bool has_tasks;
	struct cached_task {
		__u32 pid;
		__u32 tid;
		struct span during;
		struct task task;
	} tasks[NAMES_CACHED_TASKS];
	struct cached_layout {
		const struct layout *layout;
		GArray *pieces; /* those that were asked for, in order */
		size_t misses;
		struct piece running; /* where the latest instruction was */
	} layouts[1 << NAMES_CACHED_LAYOUT_BITS];
};

struct names_cache *names_cache_new(struct names *names);
void names_cache_free(struct names_cache *cache);

/* For the functions below. */
void names_cache_task(struct names_cache *cache, const struct addrtrace_sample *sample);
struct piece names_cache_piece(struct names_cache *cache, const struct layout *layout,
			       __u64 address);
struct piece names_cache_code(struct names_cache *cache, const struct layout *layout, __u64 ip);

static inline struct cached_layout *names_cached_layout(struct names_cache *cache,
							const struct layout *layout)
{
	return &cache->layouts[(uintptr_t)layout * 0x9e3779b97f4a7c15 >>
			       (64 - NAMES_CACHED_LAYOUT_BITS)];
}

/* By the sample's pid, tid and time. A task that the sideband does not know is made up. */
static inline struct task names_task(struct names_cache *cache,
				     const struct addrtrace_sample *sample)
{
	const struct cached_task *cached = &cache->tasks[sample->tid % NAMES_CACHED_TASKS];

	if (G_UNLIKELY(cached->pid != sample->pid || cached->tid != sample->tid ||
		       !span_holds(&cached->during, sample->time)))
		names_cache_task(cache, sample);
	return cached->task;
}

/* Never NULL. */
static inline struct mapping *names_mapping(struct names_cache *cache, const struct layout *layout,
					    __u64 address)
{
	const struct cached_layout *cached = names_cached_layout(cache, layout);
	const struct piece *piece = NULL;

	if (G_LIKELY(cached->layout == layout))
		piece = span_find(cached->pieces, sizeof(*piece), address);
	return G_LIKELY(piece) ? piece->mapping : names_cache_piece(cache, layout, address).mapping;
}

/* The same, but faster for an instruction's address, and with the names of JIT code. */
static inline struct mapping *names_code_mapping(struct names_cache *cache,
						 const struct layout *layout, __u64 ip)
{
	struct cached_layout *cached = names_cached_layout(cache, layout);

	if (cached->layout != layout || !span_holds(&cached->running.span, ip))
		cached->running = names_cache_code(cache, layout, ip);
	return cached->running.mapping;
}

static inline bool is_kernel_address(__u64 address)
{
	return address >> 63;
}

/* The process whose memory @address is. */
static inline struct process *names_owner(const struct names_cache *cache,
					  const struct thread *thread, __u64 address)
{
	return is_kernel_address(address) ? cache->kernel : thread->process;
}

#endif
