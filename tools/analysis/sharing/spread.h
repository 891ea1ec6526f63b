/* SPDX-License-Identifier: GPL-2.0 */
/* How the samples are spread over CPUs and tasks, as far as that limits what they can show. */
#ifndef ADDRTRACE_SPREAD_H
#define ADDRTRACE_SPREAD_H

#include "analysis/driver.h"

/* Samples by the id of a CPU or a thread. Threads that share a slot only make the rest smaller. */
struct histogram {
	__u64 counts[ADDRTRACE_MAX_CPUS];
	__u64 busiest;
	__u64 total;
};

/* It starts as zeros. */
struct spread {
	bool several_threads;
	bool several_cpus;
	bool several_processes; /* certain only if the trace may lack mappings */
	bool enough; /* samples, beside those of the busiest thread and of the busiest CPU */
	/* The rest is spread.c's. */
	struct addrtrace_sample first;
	struct histogram threads;
	struct histogram cpus;
};

/* Returns true once no further sample can change what the report says of the spread. */
bool spread_add(struct spread *spread, const struct view *view, const struct group *group);

static inline bool may_lack_mappings(const struct view *view)
{
	const struct addrtrace_summary *summary = view->driver->input->summary;

	return !view->options.physical && (!summary->version || summary->lost_sideband);
}

#endif
