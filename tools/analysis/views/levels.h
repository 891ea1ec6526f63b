/* SPDX-License-Identifier: GPL-2.0 */
/* What served the accesses, and how long it took. */
#ifndef ADDRTRACE_LEVELS_H
#define ADDRTRACE_LEVELS_H

#include "analysis/report.h"

struct level_row {
	struct tally tally;
	struct rate remote;
	struct rate hitm;
};

/* Where a stream has detail samples, some loads tell how many there were and others tell where. */
enum role {
	ROLE_BOTH,
	ROLE_COUNT,
	ROLE_DETAIL,
	ROLES
};

struct levels {
	struct level_row rows[ROLES][ADDRTRACE_LEVEL_COUNT];
	__u64 latencies[ADDRTRACE_MAX_LATENCY + 1]; /* the weight of each */
};

/* Counts the scan's group. */
void levels_add(struct levels *levels, struct scan *scan);
/* The table of levels, and the percentiles of latency. */
void levels_print(const struct levels *levels, struct report *report, const char *name,
		  const char *title);

#endif
