/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A long trace can touch tens of millions of cache lines, too many to keep a full row for each. A
 * first pass then keeps one word per block, to choose the blocks that a second pass looks into.
 */
#ifndef ADDRTRACE_SHORTLIST_H
#define ADDRTRACE_SHORTLIST_H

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
	struct key (*key_of)(const struct report *report, const struct access *access, __u64 size);
	void (*count)(struct candidate *candidate, const struct access *access);
	entry_scorer *score;
};

/*
 * Makes a pass over blocks of @size bytes and adds the @limit best (0 for all that score) to
 * @chosen. Returns the number of blocks that score above zero.
 */
size_t shortlist(struct report *report, const struct selection *selection, __u64 size, size_t limit,
		 struct table *chosen);

#endif
