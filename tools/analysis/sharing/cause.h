/* SPDX-License-Identifier: GPL-2.0 */
/* What the things in a cache line are, and why they share it, which decides how to part them. */
#ifndef ADDRTRACE_CAUSE_H
#define ADDRTRACE_CAUSE_H

#include "analysis/objects/objects.h"
#include "analysis/sharing/contention.h"

/* There may be millions of touches, so only those that are shown are named. */
struct touch_namer {
	const struct objects *objects;
	struct names_cache *names;
	const struct table *blocks;
};

struct datum touch_datum(const struct touch_namer *namer, const struct touch *touch);

/* For false sharing. Adds cause and advice to the row; both are null if the names do not tell. */
void describe_cause(json_t *row, const struct touch_namer *namer, const struct touch *leader,
		    const GPtrArray *touches);

#endif
