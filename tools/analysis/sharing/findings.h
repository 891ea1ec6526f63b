/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of the cache lines that --by sharing has judged. */
#ifndef ADDRTRACE_FINDINGS_H
#define ADDRTRACE_FINDINGS_H

#include "analysis/section.h"
#include "analysis/sharing/contention.h"

struct line {
	struct key key;
	__u32 index; /* in the table */
	GPtrArray *touches;
	struct turns turns;
	struct verdict verdict;
};

/* Lists the most contended first. Reorders and merges the touches of those that it lists. */
void findings_rank(struct section *section, const struct table *lines);
/* @blocks has those of the touches. */
json_t *finding_row(struct view *view, const struct table *blocks, const struct line *line);

#endif
