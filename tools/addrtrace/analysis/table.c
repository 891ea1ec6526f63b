// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <string.h>
#include <sys/mman.h>

#define FIRST_CAPACITY 16

/* Short probes are worth memory while a table is small. Past that, memory counts for more. */
static const struct stage {
	size_t below_bytes;
	unsigned int load_percent;
	unsigned int growth_percent;
} stages[] = {
	{ 128 << 10, 25, 400 },
	{ 8 << 20, 70, 200 },
	{ G_MAXSIZE, 80, 140 },
};

struct scored {
	__u64 score;
	struct key *entry;
};

/* Random access to a large table is bound by the TLB, and filling it by page faults. */
static char *new_slots(size_t bytes)
{
	char *slots;

	if (bytes < HUGE_PAGE_BYTES / 2)
		return g_aligned_alloc0(1, bytes, sizeof(void *));
	bytes = (bytes + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
	slots = g_aligned_alloc(1, bytes, HUGE_PAGE_BYTES);
	madvise(slots, bytes, MADV_HUGEPAGE);
	return memset(slots, 0, bytes);
}

void table_init(struct table *table, size_t entry_size)
{
	*table = (struct table){ .entry_size = entry_size };
	for (unsigned int i = 0; i < TABLE_SHARDS; i++) {
		table->shards[i].capacity = FIRST_CAPACITY;
		table->shards[i].slots = new_slots(FIRST_CAPACITY * entry_size);
	}
}

void table_clear(struct table *table)
{
	for (unsigned int i = 0; i < TABLE_SHARDS; i++)
		g_aligned_free(table->shards[i].slots);
	*table = (struct table){};
}

static const struct stage *stage_of(const struct table *table, const struct table_shard *shard)
{
	const struct stage *stage = stages;

	while (shard->capacity * table->entry_size >= stage->below_bytes)
		stage++;
	return stage;
}

static void grow(struct table *table, struct table_shard *shard)
{
	struct table_shard old = *shard;

	shard->capacity = old.capacity * stage_of(table, shard)->growth_percent / 100;
	shard->slots = new_slots(shard->capacity * table->entry_size);
	for (size_t i = 0; i < old.capacity; i++) {
		const struct key *entry = (struct key *)(old.slots + i * table->entry_size);

		if (entry->owner)
			memcpy(table_probe(table, *entry), entry, table->entry_size);
	}
	g_aligned_free(old.slots);
}

void *table_insert(struct table *table, struct key key)
{
	struct table_shard *shard = &table->shards[table_shard_index(key_hash(key))];
	struct key *slot;

	if (shard->used * 100 >= shard->capacity * stage_of(table, shard)->load_percent)
		grow(table, shard);
	slot = table_probe(table, key);
	*slot = key;
	shard->used++;
	table->count++;
	return slot;
}

void *table_next(const struct table *table, struct table_cursor *cursor)
{
	for (; cursor->shard < TABLE_SHARDS; cursor->shard++, cursor->slot = 0) {
		const struct table_shard *shard = &table->shards[cursor->shard];

		while (cursor->slot < shard->capacity) {
			char *entry = shard->slots + cursor->slot++ * table->entry_size;

			if (((struct key *)entry)->owner)
				return entry;
		}
	}
	return NULL;
}

static int compare_scored(const void *left, const void *right)
{
	const struct scored *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	if (a->entry->owner != b->entry->owner)
		return a->entry->owner < b->entry->owner ? -1 : 1;
	if (a->entry->value != b->entry->value)
		return a->entry->value < b->entry->value ? -1 : 1;
	return (a->entry->detail > b->entry->detail) - (a->entry->detail < b->entry->detail);
}

static void keep_best(GArray *found, size_t limit)
{
	g_array_sort(found, compare_scored);
	if (limit && found->len > limit)
		g_array_set_size(found, limit);
}

GPtrArray *table_best(const struct table *table, entry_scorer *score, size_t limit)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct scored));
	struct table_cursor cursor = {};
	struct scored next, bar = {};
	GPtrArray *best;

	while ((next.entry = table_next(table, &cursor))) {
		next.score = score(next.entry);
		if (!next.score || (bar.entry && compare_scored(&next, &bar) > 0))
			continue;
		g_array_append_val(found, next);
		if (limit && found->len / 2 >= limit) {
			keep_best(found, limit);
			bar = g_array_index(found, struct scored, limit - 1);
		}
	}
	keep_best(found, limit);

	best = g_ptr_array_sized_new(found->len);
	for (unsigned int i = 0; i < found->len; i++)
		g_ptr_array_add(best, g_array_index(found, struct scored, i).entry);
	return best;
}
