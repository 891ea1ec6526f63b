// SPDX-License-Identifier: GPL-2.0
#include "analysis/table.h"

#include <string.h>
#include <sys/mman.h>

#define FIRST_SLOTS 64

/* Short probes are worth memory while an index is small. Past that, memory counts for more. */
static const struct stage {
	size_t below_slots;
	unsigned int load_percent;
} stages[] = {
	{ 16 << 10, 12 },
	{ 4 << 20, 50 },
	{ G_MAXSIZE, 75 },
};

struct scored {
	__u64 score;
	struct key *entry;
};

/*
 * Random access to a large table is bound by the TLB, and filling it by page faults. The first
 * @modest bytes keep to small pages, so that a table of a few entries clears no huge one.
 */
static void *allocate(size_t bytes, size_t modest)
{
	char *memory;

	if (bytes < HUGE_PAGE_BYTES)
		return g_aligned_alloc(1, bytes, CACHE_LINE_BYTES);
	memory = g_aligned_alloc(1, bytes, HUGE_PAGE_BYTES);
	madvise(memory + modest, bytes - modest, MADV_HUGEPAGE);
	return memory;
}

static void new_slots(struct table *table, size_t count)
{
	size_t bytes = count * sizeof(*table->slots);

	table->slots = memset(allocate(bytes, 0), 0, bytes);
	table->nr_slots = count;
}

void table_init(struct table *table, size_t entry_size)
{
	*table = (struct table){ .entry_size = entry_size };
	new_slots(table, FIRST_SLOTS);
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i * SLAB_ENTRIES < table->count; i++)
		g_aligned_free(table->slabs[i]);
	g_free(table->slabs);
	g_aligned_free(table->slots);
	*table = (struct table){};
}

static void place(struct table *table, struct table_slot slot)
{
	size_t i = table_home(table, slot.tag);

	while (table->slots[i].number)
		i = table_step(table, i);
	table->slots[i] = slot;
}

static bool is_crowded(const struct table *table)
{
	const struct stage *stage = stages;

	while (table->nr_slots >= stage->below_slots)
		stage++;
	return table->count * 100 >= table->nr_slots * stage->load_percent;
}

/* Slots are nearly in order of their tags, so this streams, and reads no entry. */
static void grow_index(struct table *table)
{
	struct table_slot *old = table->slots;
	size_t nr_old = table->nr_slots, used = 0;

	if (nr_old > G_MAXUINT32)
		g_error("more distinct keys than a table can number");
	/* Gathers them first, without a branch that would miss every other time. */
	for (size_t i = 0; i < nr_old; i++) {
		old[used] = old[i];
		used += !!old[i].number;
	}
	new_slots(table, 2 * nr_old);
	for (size_t i = 0; i < used; i++)
		place(table, old[i]);
	g_aligned_free(old);
}

static void add_slab(struct table *table)
{
	size_t index = table->count / SLAB_ENTRIES;

	table->slabs = g_renew(char *, table->slabs, index + 1);
	table->slabs[index] = allocate(SLAB_ENTRIES * table->entry_size,
				       index ? 0 : HUGE_PAGE_BYTES);
}

/* The slot of this key, or the free one where it belongs. */
static inline struct table_slot *probe(const struct table *table, const struct key *key, __u32 tag)
{
	for (size_t i = table_home(table, tag);; i = table_step(table, i)) {
		struct table_slot *slot = &table->slots[i];

		if (!slot->number ||
		    (slot->tag == tag && key_equal(table_at(table, slot->number - 1), key)))
			return slot;
	}
}

void *table_find(const struct table *table, struct key key)
{
	const struct table_slot *slot = probe(table, &key, hash_tag(key_hash(key)));

	return slot->number ? table_at(table, slot->number - 1) : NULL;
}

size_t table_index(struct table *table, struct key key)
{
	__u32 tag = hash_tag(key_hash(key));
	struct table_slot *slot = probe(table, &key, tag);
	struct key *entry;

	if (slot->number)
		return slot->number - 1;
	if (table->count % SLAB_ENTRIES == 0)
		add_slab(table);
	entry = memset(table_at(table, table->count++), 0, table->entry_size);
	*entry = key;
	*slot = (struct table_slot){ tag, table->count };
	if (is_crowded(table))
		grow_index(table);
	return table->count - 1;
}

int key_compare(const struct key *a, const struct key *b)
{
	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	if (a->value != b->value)
		return a->value < b->value ? -1 : 1;
	return (a->detail > b->detail) - (a->detail < b->detail);
}

static int compare_scored(const void *left, const void *right)
{
	const struct scored *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	return key_compare(a->entry, b->entry);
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
	struct scored next, bar = {};
	GPtrArray *best;

	for (size_t i = 0; i < table->count; i++) {
		next.entry = table_at(table, i);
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
