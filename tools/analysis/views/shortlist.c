// SPDX-License-Identifier: GPL-2.0
#include "analysis/views/shortlist.h"

/* Every cache line of a gigabyte, and a few more. So many take at most 720 MB. */
#define MAX_CANDIDATES (17 << 20)
/* Many threads take hundreds of megabytes themselves. So many candidates take 420 MB. */
#define MANY_THREADS	 16
#define FEWER_CANDIDATES (11 << 20)

#define SHARDS_PER_THREAD 4
#define MAX_SHARDS	  16

void shortlist_init(struct shortlist *list, entry_scorer *score, size_t limit,
		    unsigned int nr_threads)
{
	*list = (struct shortlist){ score, limit, .nr_shards = 1, .nr_slices = 1 };
	list->most = nr_threads > MANY_THREADS ? FEWER_CANDIDATES : MAX_CANDIDATES;
	while (nr_threads > 1 && list->nr_shards < MIN(nr_threads * SHARDS_PER_THREAD, MAX_SHARDS))
		list->nr_shards *= 2;
	list->shards = g_aligned_alloc(list->nr_shards, sizeof(struct shard), CACHE_LINE_BYTES);
	for (struct shard *shard = list->shards; shard < list->shards + list->nr_shards; shard++) {
		g_mutex_init(&shard->lock);
		table_init(&shard->candidates, sizeof(struct candidate));
		/* Together they take no more than one table would. */
		shard->candidates.roomy_slots /= list->nr_shards;
	}
	table_init(&list->finalists, sizeof(struct candidate));
}

void shortlist_clear(struct shortlist *list)
{
	for (unsigned int i = 0; i < list->nr_shards; i++) {
		g_mutex_clear(&list->shards[i].lock);
		table_clear(&list->shards[i].candidates);
	}
	g_aligned_free(list->shards);
	table_clear(&list->finalists);
}

bool shortlist_is_full(const struct shortlist *list, const struct shard *shard)
{
	return shard->candidates.count * list->nr_shards >= list->most;
}

static void take_finalists(struct shortlist *list, const struct table *candidates)
{
	g_autoptr(GPtrArray)
		best = table_best(candidates, list->score, list->limit, &list->nr_scored);

	for (unsigned int i = 0; i < best->len; i++) {
		const struct candidate *candidate = best->pdata[i];

		*(struct candidate *)table_entry(&list->finalists, candidate->key) = *candidate;
	}
}

/* Returns false if the slice did not fit. */
static bool end_slice(struct shortlist *list)
{
	bool fits = true;

	for (unsigned int i = 0; i < list->nr_shards; i++)
		fits &= !shortlist_is_full(list, &list->shards[i]);
	for (unsigned int i = 0; i < list->nr_shards; i++) {
		if (fits)
			take_finalists(list, &list->shards[i].candidates);
		table_reset(&list->shards[i].candidates);
	}
	return fits;
}

bool shortlist_next_pass(struct shortlist *list, struct table *chosen)
{
	g_autoptr(GPtrArray) best = NULL;

	if (!end_slice(list)) {
		table_reset(&list->finalists);
		list->nr_scored = 0;
		list->nr_slices *= 2;
		list->slice = 0;
		return true;
	}
	if (++list->slice < list->nr_slices)
		return true;
	best = table_best(&list->finalists, list->score, list->limit, NULL);
	for (unsigned int i = 0; i < best->len; i++)
		table_entry(chosen, *(struct key *)best->pdata[i]);
	table_reset(&list->finalists);
	return false;
}
