// SPDX-License-Identifier: GPL-2.0
#include "shortlist.h"

/* The table outgrows every cache, so a sample waits in a queue while its slot is being fetched. */
#define QUEUE_LENGTH 16

struct waiting {
	struct key key;
	struct access access;
	struct addrtrace_sample sample; /* its batch may be gone by then */
};

static void count_waiting(struct table *candidates, const struct selection *selection,
			  const struct waiting *waiting)
{
	if (waiting->key.owner)
		selection->count(table_entry(candidates, waiting->key), &waiting->access);
}

static void count_candidates(struct table *candidates, struct report *report,
			     const struct selection *selection, __u64 size)
{
	struct waiting queue[QUEUE_LENGTH] = {};
	struct access access;
	size_t next = 0;

	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan, &access)) {
		struct waiting *waiting = &queue[next++ % QUEUE_LENGTH];

		count_waiting(candidates, selection, waiting);
		waiting->key = selection->key_of(report, &access, size);
		waiting->sample = *access.sample;
		waiting->access = access;
		waiting->access.sample = &waiting->sample;
		table_prefetch(candidates, waiting->key);
	}
	for (size_t i = 0; i < QUEUE_LENGTH; i++)
		count_waiting(candidates, selection, &queue[next++ % QUEUE_LENGTH]);
}

size_t shortlist(struct report *report, const struct selection *selection, __u64 size, size_t limit,
		 struct table *chosen)
{
	g_autoptr(GPtrArray) best = NULL;
	struct table_cursor cursor = {};
	g_auto(Table) candidates = {};
	const struct candidate *candidate;
	size_t scoring = 0;

	table_init(&candidates, sizeof(struct candidate));
	count_candidates(&candidates, report, selection, size);

	best = table_best(&candidates, selection->score, limit);
	for (unsigned int i = 0; i < best->len; i++)
		table_entry(chosen, *(struct key *)best->pdata[i]);
	while ((candidate = table_next(&candidates, &cursor)))
		scoring += selection->score(candidate) > 0;
	return scoring;
}
