/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The number of events from one PEBS record to the next. Touches no hardware.
 *
 * The core reloads a counter by itself, so an interval can change only when the buffer is drained.
 * Any one interval is in step with some loop or lap of a program. So each is kept for a short run
 * of records only, and has no small factor, which takes it through every load of a short loop even
 * within that run.
 */
#ifndef ADDRTRACE_INTEL_INTERVAL_H
#define ADDRTRACE_INTEL_INTERVAL_H

#include <linux/types.h>

/* The buffer is drained at this many records, so no interval is kept for longer. */
#define PEBS_BATCH 64

struct pebs_intervals {
	u32 mean;
	u32 length;
	u32 run; /* records since that length was drawn */
	s64 excess; /* the sum of all intervals so far, less what the mean would have given */
};

void pebs_intervals_init(struct pebs_intervals *intervals, u32 mean, u64 *random);
void pebs_intervals_advance(struct pebs_intervals *intervals, u32 records, u64 *random);

/* How many loads there have lately been, and how many of them load latency has tracked. */
struct pebs_tracking {
	u64 loads;
	u64 tracked;
};

void pebs_tracking_add(struct pebs_tracking *tracking, u64 loads, u64 tracked, u32 mean);
u64 pebs_tracking_weight(const struct pebs_tracking *tracking, u32 period);

#endif
