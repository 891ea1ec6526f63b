// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "analysis/table.h"

#define FIRST_SLOTS 64
/* An index of fewer slots fits in a cache, and is kept so empty that few probes take two steps. */
#define SMALL_SLOTS (64 << 10)
#define ROOMY_SLOTS (4 << 20)
/* So many entries and their index stay in the caches, where prefetching only costs time. */
#define CACHED_ENTRIES 4096

struct table_slot {
	__u32 tag; /* the high half of the key's hash */
	__u32 number; /* of the entry, from 1; 0 in a free slot */
};

struct scored {
	__u64 score;
	struct key *entry;
};

/*
 * Gives zeros. Random access to a large table is bound by the TLB, and filling it by page faults,
 * so it gets huge pages; but not in its first @modest bytes, lest a table of a few entries clear a
 * whole one. It bypasses malloc(), which would keep hundreds of megabytes that a pass has freed.
 */
static void *allocate(size_t bytes, size_t modest)
{
	char *mapped, *memory;

	if (bytes < HUGE_PAGE_BYTES)
		return g_malloc0(bytes);
	mapped = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapped == MAP_FAILED)
		g_error("no memory for %zu more bytes of a table", bytes);
	memory = mapped + -(uintptr_t)mapped % HUGE_PAGE_BYTES;
	munmap(mapped, memory - mapped);
	munmap(memory + bytes, mapped + HUGE_PAGE_BYTES - memory);
	madvise(memory + modest, bytes - modest, MADV_HUGEPAGE);
	return memory;
}

static void release(void *memory, size_t bytes)
{
	if (bytes < HUGE_PAGE_BYTES)
		g_free(memory);
	else
		munmap(memory, bytes);
}

static void new_slots(struct table *table, size_t count)
{
	table->slots = allocate(count * sizeof(*table->slots), 0);
	table->nr_slots = count;
	if (count < SMALL_SLOTS)
		table->most = count / 8;
	else
		table->most = count < table->roomy_slots ? count / 2 : count / 4 * 3;
}

void table_init(struct table *table, size_t entry_size)
{
	/* A slab is the fewest entries that make a whole number of huge pages. */
	*table = (struct table){ .entry_size = entry_size,
				 .roomy_slots = ROOMY_SLOTS,
				 .slab_bits = __builtin_ctzl(HUGE_PAGE_BYTES) -
					      __builtin_ctzl(entry_size) };
	new_slots(table, FIRST_SLOTS);
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i << table->slab_bits < table->count; i++)
		release(table->slabs[i], table->entry_size << table->slab_bits);
	g_free(table->slabs);
	release(table->slots, table->nr_slots * sizeof(*table->slots));
	*table = (struct table){};
}

void table_reset(struct table *table)
{
	struct table old = *table;

	table_init(table, old.entry_size);
	table->roomy_slots = old.roomy_slots;
	table_clear(&old);
}

size_t table_bytes(const struct table *table)
{
	return table->count * table->entry_size + table->nr_slots * sizeof(*table->slots);
}

static inline bool key_equal(const struct key *a, const struct key *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static inline __u32 tag_of(const struct key *key)
{
	return key_hash(*key) >> 32;
}

/* The slot where a probe begins. */
static inline size_t home_of(const struct table *table, __u32 tag)
{
	return tag * table->nr_slots >> 32;
}

static inline size_t next_slot(const struct table *table, size_t slot)
{
	return (slot + 1) & (table->nr_slots - 1);
}

static void place(struct table *table, struct table_slot slot)
{
	size_t i = home_of(table, slot.tag);

	while (table->slots[i].number)
		i = next_slot(table, i);
	table->slots[i] = slot;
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
	release(old, nr_old * sizeof(*old));
}

static void add_slab(struct table *table)
{
	size_t index = table->count >> table->slab_bits;

	table->slabs = g_renew(char *, table->slabs, index + 1);
	table->slabs[index] = allocate(table->entry_size << table->slab_bits,
				       index ? 0 : HUGE_PAGE_BYTES);
}

/* The slot of this key, or the free one where it belongs. */
static inline struct table_slot *probe(const struct table *table, const struct key *key, __u32 tag)
{
	for (size_t i = home_of(table, tag);; i = next_slot(table, i)) {
		struct table_slot *slot = &table->slots[i];

		if (!slot->number ||
		    (slot->tag == tag && key_equal(table_at(table, slot->number - 1), key)))
			return slot;
	}
}

static inline void *find(const struct table *table, const struct key *key, __u32 tag)
{
	const struct table_slot *slot = probe(table, key, tag);

	return slot->number ? table_at(table, slot->number - 1) : NULL;
}

static void *add(struct table *table, const struct key *key, __u32 tag, struct table_slot *slot)
{
	struct key *entry;

	if (!(table->count & ((1UL << table->slab_bits) - 1)))
		add_slab(table);
	entry = table_at(table, table->count++);
	*entry = *key;
	*slot = (struct table_slot){ tag, table->count };
	if (table->count >= table->most)
		grow_index(table);
	return entry;
}

static inline void *entry_of(struct table *table, const struct key *key, __u32 tag)
{
	struct table_slot *slot = probe(table, key, tag);

	return slot->number ? table_at(table, slot->number - 1) : add(table, key, tag, slot);
}

void *table_find(const struct table *table, struct key key)
{
	return find(table, &key, tag_of(&key));
}

size_t table_index(struct table *table, struct key key)
{
	__u32 tag = tag_of(&key);
	struct table_slot *slot = probe(table, &key, tag);

	if (slot->number)
		return slot->number - 1;
	add(table, &key, tag, slot);
	return table->count - 1;
}

/*
 * The entry that most likely has this tag, or else any; the table must not be empty. It looks at
 * two slots and never branches, since a misprediction would cost as much as the rest.
 */
static inline void *guess(const struct table *table, __u32 tag)
{
	size_t home = home_of(table, tag);
	struct table_slot first = table->slots[home], second = table->slots[next_slot(table, home)];
	__u32 number = (first.number & -(__u32)(first.tag == tag)) |
		       (second.number & -(__u32)(second.tag == tag));

	return table_at(table, MIN(number - !!number, table->count - 1));
}

/*
 * A look-up misses the cache twice, on the slot and then on the entry. Each loop starts one of the
 * two for all the keys, and waits for none.
 */
static void guess_all(const struct table *shared, const struct key *keys, size_t count, __u32 *tags,
		      void **entries)
{
	/* The stores below cannot change a copy, so it stays in registers. */
	const struct table table = *shared;

	for (size_t i = 0; i < count; i++) {
		tags[i] = tag_of(&keys[i]);
		__builtin_prefetch(&table.slots[home_of(&table, tags[i])]);
	}
	/* The members that every sample touches are in an entry's first three cache lines. */
	for (size_t i = 0, last = MIN(table.entry_size, 3 * CACHE_LINE_BYTES) - 1; i < count; i++) {
		char *entry = entries[i] = guess(&table, tags[i]);

		__builtin_prefetch(entry);
		__builtin_prefetch(entry + last / 2);
		__builtin_prefetch(entry + last);
	}
}

void table_entries(struct table *table, const struct key *keys, size_t count, void **entries)
{
	__u32 tags[TABLE_BATCH];

	if (table->count <= CACHED_ENTRIES) {
		for (size_t i = 0; i < count; i++)
			entries[i] = entry_of(table, &keys[i], tag_of(&keys[i]));
		return;
	}
	guess_all(table, keys, count, tags, entries);
	for (size_t i = 0; i < count; i++) {
		if (G_UNLIKELY(!key_equal(entries[i], &keys[i])))
			entries[i] = entry_of(table, &keys[i], tags[i]);
	}
}

void table_find_all(const struct table *table, const struct key *keys, size_t count, void **entries)
{
	__u32 tags[TABLE_BATCH];

	if (table->count <= CACHED_ENTRIES) {
		for (size_t i = 0; i < count; i++)
			entries[i] = find(table, &keys[i], tag_of(&keys[i]));
		return;
	}
	guess_all(table, keys, count, tags, entries);
	for (size_t i = 0; i < count; i++) {
		if (!key_equal(entries[i], &keys[i]))
			entries[i] = find(table, &keys[i], tags[i]);
	}
}

static void merge_batch(struct table *sum, const struct table *part, size_t first,
			entry_merger *merge)
{
	size_t count = MIN(part->count - first, TABLE_BATCH), next_new = sum->count;
	struct key keys[TABLE_BATCH] = {};
	void *entries[TABLE_BATCH];

	for (size_t i = 0; i < count; i++)
		keys[i] = *(struct key *)table_at(part, first + i);
	table_entries(sum, keys, count, entries);
	/* The keys all differ, so the new entries come in their order. */
	for (size_t i = 0; i < count; i++) {
		if (next_new < sum->count && entries[i] == table_at(sum, next_new)) {
			memcpy(entries[i], table_at(part, first + i), sum->entry_size);
			next_new++;
		} else {
			merge(entries[i], table_at(part, first + i));
		}
	}
}

void table_merge(struct table *sum, struct table *part, entry_merger *merge)
{
	if (!sum->count) {
		struct table empty = *sum;

		*sum = *part;
		*part = empty;
	}
	for (size_t i = 0; i < part->count; i += TABLE_BATCH)
		merge_batch(sum, part, i, merge);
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

GPtrArray *table_best(const struct table *table, entry_scorer *score, size_t limit,
		      size_t *nr_scored)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct scored));
	struct scored next, bar = {};
	GPtrArray *best;

	for (size_t i = 0; i < table->count; i++) {
		next.entry = table_at(table, i);
		next.score = score(next.entry);
		if (nr_scored)
			*nr_scored += next.score > 0;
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
