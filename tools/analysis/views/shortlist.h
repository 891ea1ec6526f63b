/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A long trace can touch tens of millions of cache lines, too many to keep a full row for each. A
 * first pass then keeps one word per block, to choose the blocks that a second pass looks into.
 * If even that is too much, the first pass is made once for each of several parts of the blocks.
 */
#ifndef ADDRTRACE_SHORTLIST_H
#define ADDRTRACE_SHORTLIST_H

#include "analysis/report.h"

#define SIEVE_BITS	   18
#define CANDIDATE_CPU_BITS 11

struct candidate {
	struct key key;
	union {
		__u64 weight;
		/* For --by sharing: struct turns, cut down to one word. */
		struct {
			float conflict_weight;
			__u16 thread; /* the low bits of the holder's id, and of its CPU */
			__u16 cpu : CANDIDATE_CPU_BITS;
			__u16 held : 1;
			__u16 wrote : 1;
			__u16 pending : 1;
			__u16 written : 1;
			__u16 moved : 1;
		};
	};
};

struct selection {
	enum scan_needs needs; /* beyond block_needs() */
	/* Calls scan_set_keys(). An access whose key has no owner is left out. */
	void (*set_keys)(struct report *report, const struct table *table);
	void (*count)(struct candidate *candidate, const struct access *access);
	entry_scorer *score;
};

/* What a pass over all blocks saw. */
struct census {
	size_t blocks; /* that score above zero */
	__u64 unplaced; /* samples that are in no block, for want of a physical address */
};

/* A bit for each chosen block, shared with a few others. */
struct sieve {
	__u64 words[(1 << SIEVE_BITS) / 64];
};

/* Makes a pass and adds the @limit best blocks (0 for all that score) to @chosen. */
struct census shortlist(struct report *report, const struct selection *selection, size_t limit,
			struct table *chosen);
void census_note(const struct census *census, struct report *report);

/* For the second pass. */
void sieve_init(struct sieve *sieve, const struct table *chosen);
/* Takes nearly all accesses to other blocks out of the scan's group, for less than a look-up. */
void sieve_apply(const struct sieve *sieve, struct report *report);

#endif
