/* SPDX-License-Identifier: GPL-2.0 */
/* Shows the cache lines that --by sharing has judged. */
#ifndef ADDRTRACE_FINDINGS_H
#define ADDRTRACE_FINDINGS_H

#include "analysis/sharing/contention.h"

struct line {
	struct key key;
	__u32 index; /* in the table */
	GPtrArray *touches;
	struct turns turns;
	struct verdict verdict;
};

/* The most contended first. Reorders and merges the touches of those that it shows. */
void findings_print(const struct table *lines, struct report *report);

#endif
