/* SPDX-License-Identifier: GPL-2.0 */
/* Which trials there are, and which of them a processor gets. */
#ifndef ADDRTRACE_PLANS_H
#define ADDRTRACE_PLANS_H

#include <linux/addrtrace.h>
#include <stdbool.h>

struct trial_plan {
	enum addrtrace_event event;
	unsigned int selected; /* the patterns that must be sampled */
	unsigned int others; /* these run too, and must not be */
	__u32 min_latency;
	__u32 period; /* or 0 for a short one */
	bool without_yields;
	bool is_thorough; /* goes on until its estimates are precise */
	/*
	 * If the hardware is to filter, how many samples the module may still have to discard for
	 * each that it keeps.
	 */
	double discards;
	bool (*suits)(const struct addrtrace_probe *probe); /* or NULL for any */
};

/* The first plan after @plan, or after NULL, that suits these cores. NULL after the last. */
const struct trial_plan *plan_next(const struct trial_plan *plan,
				   const struct addrtrace_probe *probe);

#endif
