/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process's sites. One goes into the trace when a sample first hits one of its blocks, so that
 * the file grows with the samples. As many of the rest follow as a small allowance lets.
 */
#ifndef ADDRTRACE_HEAP_STACKS_H
#define ADDRTRACE_HEAP_STACKS_H

#include <addrtrace/trace.h>

#include "base/heap-log.h"
#include "record/heap/ranges.h"

/* What the trace has been told. */
struct catalogue {
	void (*write)(void *context, const struct addrtrace_sideband *entry);
	void *context;
	__u32 nr_sites;
	__u64 nr_unsampled; /* of those */
	__u64 nr_samples;
};

struct site_use {
	struct stack *stack; /* NULL if it has not been described; forks share it */
	__u64 blocks;
	__u64 bytes;
};

struct stacks {
	struct allowance *allowance;
	struct site_use *uses; /* by the process's own number */
	__u32 count; /* never above HEAP_SITE_LONG */
};

void stacks_init(struct stacks *stacks, struct allowance *allowance);
/* The copy's totals begin at zero. */
void stacks_copy(struct stacks *copy, const struct stacks *stacks);
void stacks_clear(struct stacks *stacks);
/* At @time, on the records' clock, the stack's code was mapped in @pid. */
void stacks_describe(struct stacks *stacks, __u64 number, const struct heap_stack *description,
		     __u32 pid, __u64 time);
/* Its id in the trace, to which it is added if need be; or 0 if it has not been described. */
__u32 stacks_id(const struct stacks *stacks, __u32 number, struct catalogue *catalogue);
void stacks_write_totals(const struct stacks *stacks, __u32 pid, __u64 time,
			 struct catalogue *catalogue);

static inline void stacks_count(struct stacks *stacks, __u32 site, __u64 size)
{
	if (G_UNLIKELY(site >= stacks->count))
		return;
	stacks->uses[site].blocks++;
	stacks->uses[site].bytes += size;
}

#endif
