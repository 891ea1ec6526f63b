// SPDX-License-Identifier: GPL-2.0
#include "analysis/views/plain.h"

static struct table *table_of(const struct view *view)
{
	return &((struct plain_view *)view)->table;
}

void plain_init(struct view *view)
{
	table_init(table_of(view), sizeof(struct counted));
}

void plain_clear(struct view *view)
{
	table_clear(table_of(view));
}

static void counted_merge(void *sum, const void *part)
{
	tally_merge(&((struct counted *)sum)->tally, &((const struct counted *)part)->tally);
}

void plain_merge(struct view *whole, struct view *part)
{
	table_merge(table_of(whole), table_of(part), counted_merge);
}

size_t plain_bytes(const struct view *view)
{
	return table_bytes(table_of(view));
}

void plain_add(struct view *view, const struct group *group)
{
	const struct plain_key *plain = view->type->data;
	struct key keys[GROUP_SIZE];
	void *entries[GROUP_SIZE], **entry = entries;
	size_t count = 0;

	for_each_access(access, group)
		keys[count++] = plain->key_of(group, access);
	table_entries(table_of(view), keys, count, entries);
	for_each_access(access, group)
		tally_add(&((struct counted *)*entry++)->tally, group, access);
}

void plain_section(struct view *view, struct section *section)
{
	const struct plain_key *plain = view->type->data;

	section->columns = plain->columns;
	section->things = plain->things;
	section_rank(section, table_of(view), counted_weight);
}

json_t *plain_row(struct view *view, void *entry)
{
	const struct plain_key *plain = view->type->data;
	const struct counted *counted = entry;
	json_t *row = tally_row(&counted->tally, view->driver);

	plain->describe(row, counted->key, view->driver);
	return row;
}
