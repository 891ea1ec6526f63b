/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A long trace can touch tens of millions of cache lines, too many to keep a full row for each. A
 * first pass then keeps one word per block, to choose the blocks that a second pass looks into.
 * If even that is too much, the first pass is made once for each of several parts of the blocks.
 */
#ifndef ADDRTRACE_SHORTLIST_H
#define ADDRTRACE_SHORTLIST_H

#include "analysis/queue.h"
#include "report.h"

struct candidate {
	struct key key;
	union {
		__u64 weight;
		struct {
			__u32 last_thread;
			__u16 handovers; /* these two saturate */
			__u16 writes;
		};
	};
};

struct selection {
	keyer *set_key; /* gets the report as its context */
	void (*count)(struct candidate *candidate, const struct access *access);
	entry_scorer *score;
};

/*
 * Makes a pass and adds the @limit best blocks (0 for all that score) to @chosen.
 * Returns the number of blocks that score above zero.
 */
size_t shortlist(struct report *report, const struct selection *selection, size_t limit,
		 struct table *chosen);

#endif
