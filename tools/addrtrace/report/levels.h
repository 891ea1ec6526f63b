/* SPDX-License-Identifier: GPL-2.0 */
/* What served the accesses, and how long it took. */
#ifndef ADDRTRACE_LEVELS_H
#define ADDRTRACE_LEVELS_H

#include "report.h"

struct level_row {
	struct tally tally;
	struct rate remote;
	struct rate hitm;
};

struct levels {
	struct level_row rows[ADDRTRACE_LEVEL_COUNT];
	__u64 latencies[ADDRTRACE_MAX_LATENCY + 1]; /* the weight of each */
};

static inline void levels_add(struct levels *levels, const struct access *access)
{
	const struct addrtrace_sample *sample = access->sample;
	struct level_row *row = &levels->rows[sample_level(sample)];

	tally_add(&row->tally, access);
	rate_add_flag(&row->remote, access, ADDRTRACE_SAMPLE_REMOTE, ADDRTRACE_SAMPLE_HAS_REMOTE);
	rate_add_flag(&row->hitm, access, ADDRTRACE_SAMPLE_HITM, ADDRTRACE_SAMPLE_HAS_HITM);
	levels->latencies[sample->latency] += (__u64)access->weight *
					      !!(sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY);
}

/* The table of levels, and the percentiles of latency. */
void levels_print(const struct levels *levels, struct report *report, const char *name,
		  const char *title);

#endif
