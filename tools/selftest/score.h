/* SPDX-License-Identifier: GPL-2.0 */
/* The checks, and how often each was right. docs/validating.md describes them. */
#ifndef ADDRTRACE_SCORE_H
#define ADDRTRACE_SCORE_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#include "base/enums.h"

enum check {
	CHECK_COVERAGE,
	CHECK_ADDRESS,
	CHECK_INSTRUCTION,
	CHECK_OP,
	CHECK_TASK,
	CHECK_PHYSICAL,
	CHECK_MISSES,
	CHECK_HITS,
	CHECK_BOOKS,
	CHECK_LOSS,
	CHECK_MEMORY,
	CHECK_STORE_MISSES,
	CHECK_STORE_HITS,
	CHECK_HITM,
	CHECK_MERGES,
	CHECK_FILTERS,
	CHECK_SPLIT,
	CHECK_ESTIMATES,
	CHECK_INTERVAL,
	CHECK_NMIS,
	CHECK_UNKNOWN_NMIS,
	CHECK_COUNT
};

#define PEBS_ONLY_CHECKS (1U << CHECK_MERGES | 1U << CHECK_INTERVAL)

/* These come in arrays, with one for each check. */
struct score {
	__u64 tried;
	__u64 wrong;
	char *example; /* the first that was wrong */
};

namer check_name;
bool check_failed(const struct score *scores, enum check check);

void G_GNUC_PRINTF(4, 5)
	judge(struct score *scores, enum check check, bool right, const char *format, ...);

/*
 * How far chance alone takes a sum of independent terms from its mean, but for one time in a
 * billion. No term is larger than @largest.
 */
double chance_margin(double variance, double largest);

#endif
