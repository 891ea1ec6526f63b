// SPDX-License-Identifier: GPL-2.0
#include "shortlist.h"

/* Every cache line of a gigabyte, and a few more. So many take at most 850 MB. */
#define MAX_CANDIDATES (17 << 20)

struct search {
	struct report *report;
	const struct selection *selection;
	size_t limit;
	/* A pass looks at the blocks whose hash is part, modulo parts. */
	__u64 part;
	__u64 parts;
	struct table finalists; /* the best of each part */
	size_t scoring;
};

static void set_key_in_part(struct queued *queued, const struct scan *scan, const void *context)
{
	const struct search *search = context;

	search->selection->set_key(queued, scan, search->report);
	if ((key_hash(queued->key) & (search->parts - 1)) != search->part)
		queued->key.owner = 0;
}

static void take_finalists(struct search *search, const struct table *candidates)
{
	g_autoptr(GPtrArray) best = table_best(candidates, search->selection->score, search->limit);
	struct table_cursor cursor = {};
	const struct candidate *candidate;

	for (unsigned int i = 0; i < best->len; i++) {
		candidate = best->pdata[i];
		*(struct candidate *)table_entry(&search->finalists, candidate->key) = *candidate;
	}
	while ((candidate = table_next(candidates, &cursor)))
		search->scoring += search->selection->score(candidate) > 0;
}

/* Gives up, and returns false, if the part has too many blocks. */
static bool search_part(struct search *search)
{
	struct scan *scan = &search->report->scan;
	g_auto(Table) candidates = {};
	struct queue queue = { scan, &candidates, search };
	const struct queued *next;

	table_init(&candidates, sizeof(struct candidate));
	scan_start(scan, SCAN_TASKS);
	while ((next = queue_next(&queue, set_key_in_part))) {
		if (candidates.count == MAX_CANDIDATES)
			return false;
		search->selection->count(table_entry(&candidates, next->key), &next->access);
	}
	take_finalists(search, &candidates);
	return true;
}

static bool search_all_parts(struct search *search)
{
	table_clear(&search->finalists);
	table_init(&search->finalists, sizeof(struct candidate));
	search->scoring = 0;
	for (search->part = 0; search->part < search->parts; search->part++)
		if (!search_part(search))
			return false;
	return true;
}

size_t shortlist(struct report *report, const struct selection *selection, size_t limit,
		 struct table *chosen)
{
	struct search search = { report, selection, limit, .parts = 1 };
	g_autoptr(GPtrArray) best = NULL;

	while (!search_all_parts(&search))
		search.parts *= 2;
	best = table_best(&search.finalists, selection->score, limit);
	for (unsigned int i = 0; i < best->len; i++)
		table_entry(chosen, *(struct key *)best->pdata[i]);
	table_clear(&search.finalists);
	return search.scoring;
}
