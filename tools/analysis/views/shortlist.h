/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A long trace can touch tens of millions of cache lines, too many to keep a full row for each. A
 * pass keeps one word for each candidate, to choose those for a later pass to look at. If even
 * that is too much, the keys are cut into slices by their hash, and each slice gets a pass.
 *
 * All threads share the candidates, so that there is one copy of each. They are divided into
 * shards, which have a lock each.
 */
#ifndef ADDRTRACE_SHORTLIST_H
#define ADDRTRACE_SHORTLIST_H

#include "analysis/table.h"

struct candidate {
	struct key key;
	__u64 word; /* what the view counts, and scores the candidate by */
};

struct shard {
	GMutex lock;
	struct table candidates;
} __attribute__((aligned(CACHE_LINE_BYTES)));

struct shortlist {
	entry_scorer *score;
	size_t limit;
	size_t most; /* candidates in one pass */
	struct shard *shards;
	unsigned int nr_shards; /* a power of two, as is nr_slices */
	__u64 slice; /* of this pass */
	__u64 nr_slices;
	struct table finalists; /* the best of each slice so far */
	size_t nr_scored; /* the candidates, chosen or not, that score above zero */
};

/* For the @limit best candidates, or with 0 for all that score. */
void shortlist_init(struct shortlist *list, entry_scorer *score, size_t limit,
		    unsigned int nr_threads);
/* It may be all zeros. */
void shortlist_clear(struct shortlist *list);

/* The rest of a pass is of no use once a shard is full. */
bool shortlist_is_full(const struct shortlist *list, const struct shard *shard);
/* Call it after each pass. If it needs no other, it adds the best keys to @chosen. */
bool shortlist_next_pass(struct shortlist *list, struct table *chosen);

/* Does this pass count the key that has this key_hash()? */
static inline bool shortlist_covers(const struct shortlist *list, __u64 hash)
{
	return (hash & (list->nr_slices - 1)) == list->slice;
}

static inline unsigned int shortlist_shard(const struct shortlist *list, __u64 hash)
{
	return (hash & G_MAXUINT32) * list->nr_shards >> 32;
}

#endif
