/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The number of events from one PEBS record to the next. Touches no hardware.
 *
 * The core reloads a counter by itself, so an interval can change only when the buffer is drained.
 * Any one interval is in step with some loop or lap of a program. So each is kept for a short run
 * of records only, and has no factor below the length of a batch, which takes it through every load
 * of a loop that short even within that run. A longer loop is in step too seldom for its samples
 * to vary more than independent ones would.
 */
#ifndef ADDRTRACE_INTEL_INTERVAL_H
#define ADDRTRACE_INTEL_INTERVAL_H

#include <linux/types.h>

/* The buffer is drained at this many records, so no interval is kept for longer. */
#define PEBS_BATCH 64

/* The shortest means must use intervals that are themselves the lengths of short loops. */
u32 at_pebs_batch(u32 mean);

struct pebs_intervals {
	u32 mean;
	u32 length;
	u32 run; /* records since that length was drawn */
	s64 excess; /* the sum of all intervals so far, less what the mean would have given */
};

void at_pebs_intervals_init(struct pebs_intervals *intervals, u32 mean, u64 *random);
void at_pebs_intervals_advance(struct pebs_intervals *intervals, u32 records, u64 *random);

/* Shares out all loads among the few that load latency tracks. */
struct pebs_tracking {
	s64 unclaimed; /* loads that have been counted, and that no sample stands for yet */
};

u64 at_pebs_tracking_weigh(struct pebs_tracking *tracking, u64 loads, u32 records, u32 period);

#endif
