// SPDX-License-Identifier: GPL-2.0
#include "shortlist.h"

size_t shortlist(struct report *report, const struct selection *selection, size_t limit,
		 struct table *chosen)
{
	g_autoptr(GPtrArray) best = NULL;
	g_auto(Table) candidates = {};
	struct queue queue = { &report->scan, &candidates, report };
	struct table_cursor cursor = {};
	const struct candidate *candidate;
	const struct queued *next;
	size_t scoring = 0;

	table_init(&candidates, sizeof(struct candidate));
	scan_start(&report->scan, SCAN_TASKS);
	while ((next = queue_next(&queue, selection->set_key)))
		selection->count(table_entry(&candidates, next->key), &next->access);

	best = table_best(&candidates, selection->score, limit);
	for (unsigned int i = 0; i < best->len; i++)
		table_entry(chosen, *(struct key *)best->pdata[i]);
	while ((candidate = table_next(&candidates, &cursor)))
		scoring += selection->score(candidate) > 0;
	return scoring;
}
