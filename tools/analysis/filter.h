/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples of a trace count. A zeroed filter keeps them all. */
#ifndef ADDRTRACE_FILTER_H
#define ADDRTRACE_FILTER_H

#include <glib.h>

#include <addrtrace/trace.h>
#include <addrtrace/weights.h>

#include "base/cpus.h"

#define LEVEL_FIELDS (ADDRTRACE_FIELD_LOAD_LEVEL | ADDRTRACE_FIELD_STORE_LEVEL)

/* from <= value <= to, or any value unless it is given. */
struct interval {
	__u64 from;
	__u64 to;
	bool given;
};

struct filter {
	GArray *pids; /* of __u32, or NULL for all */
	GArray *tids;
	struct cpus cpus;
	bool some_cpus; /* if not, all of them pass */
	struct interval time; /* since the start of the trace */
	struct interval latency;
	struct interval vaddr;
	__u32 ops; /* from filter_add_op() */
	__u32 levels; /* from filter_add_level() */
	__u32 vague_levels; /* those that do not say whether an access was served from @levels */
};

/* Also keeps this value of flags & OP_MASK. A read-modify-write is both a load and a store. */
void filter_add_op(struct filter *filter, unsigned int op);
/* Also keeps this level. A miss includes the levels beyond it. */
void filter_add_level(struct filter *filter, unsigned int level);
/* Drops these CPUs too. */
void filter_leave_out(struct filter *filter, const struct cpus *cpus);

bool filter_active(const struct filter *filter);
/* Does it look at what, in a stream with detail samples, no other load has? */
bool filter_needs_detail(const struct filter *filter);
/* ADDRTRACE_FIELD_*: what it looks at. */
__u32 filter_fields(const struct filter *filter, bool trace_of_stores);
bool filter_keeps_cpu(const struct filter *filter, __u32 cpu);
bool filter_keeps_pid(const struct filter *filter, __u32 pid);
/* The part of the trace that it leaves, from <= time <= to, on the records' clock. */
void filter_window(const struct filter *filter, const struct addrtrace_summary *summary,
		   __u64 *from, __u64 *to);

/*
 * These two take a record of a CPU that the filter keeps. A sample that is dropped only because its
 * op or level is absent or too vague is counted in @undecided. Of the notes, only a LOST record
 * outside the time window is dropped.
 */
bool filter_keeps_sample(const struct filter *filter, __u64 start_time,
			 const struct addrtrace_weigher *weigher,
			 const struct addrtrace_sample *sample, __u64 *undecided);
bool filter_keeps_note(const struct filter *filter, __u64 start_time,
		       const union addrtrace_record *record);

#endif
