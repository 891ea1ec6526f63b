/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash table that every sample goes through. Entries lie side by side in the order in which
 * they were added, and never move; a small index finds them. Unlike GHashTable, it allocates
 * nothing for a key, and both steps of a look-up can be prefetched.
 */
#ifndef ADDRTRACE_TABLE_H
#define ADDRTRACE_TABLE_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#define CACHE_LINE_BYTES 64ULL
#define HUGE_PAGE_BYTES	 (2ULL << 20)
#define GOLDEN_RATIO	 0x9e3779b97f4a7c15ULL

/* Entries are allocated so many at a time, which makes a whole number of huge pages. */
#define SLAB_ENTRIES (HUGE_PAGE_BYTES / sizeof(__u64))

/* GCC finds that a function that only prefetches has no effect, and drops the calls. */
#define ALWAYS_INLINE __attribute__((always_inline))

/* The first member of every entry. */
struct key {
	__u64 value;
	__u32 owner;
	__u32 detail;
};

struct table_slot {
	__u32 tag; /* the high half of the key's hash */
	__u32 number; /* of the entry, from 1; 0 in a free slot */
};

struct table {
	size_t entry_size;
	size_t count;
	char **slabs;
	struct table_slot *slots;
	size_t nr_slots; /* a power of two */
};

void table_init(struct table *table, size_t entry_size);
void table_clear(struct table *table);

typedef struct table Table;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* Finds the entry, or adds a zeroed one. Returns what table_at() knows it by. */
size_t table_index(struct table *table, struct key key);
/* NULL if it is not there. */
void *table_find(const struct table *table, struct key key);

/* Higher scores come first, and equal ones in the order of their keys. */
typedef __u64 entry_scorer(const void *entry);

/* The best @limit entries (0 for all) of those that score above zero, pointing into the table. */
GPtrArray *table_best(const struct table *table, entry_scorer *score, size_t limit);

int key_compare(const struct key *a, const struct key *b);

static inline bool key_equal(const struct key *a, const struct key *b)
{
	return a->value == b->value && a->owner == b->owner && a->detail == b->detail;
}

static inline __u64 key_hash(struct key key)
{
	__u64 hash = key.value + ((__u64)key.detail << 32 | key.owner) * GOLDEN_RATIO;

	hash *= GOLDEN_RATIO;
	return (hash ^ hash >> 32) * GOLDEN_RATIO;
}

static inline void *table_at(const struct table *table, size_t index)
{
	return table->slabs[index / SLAB_ENTRIES] + index % SLAB_ENTRIES * table->entry_size;
}

/* Finds the entry, or adds a zeroed one. */
static inline void *table_entry(struct table *table, struct key key)
{
	size_t index = table_index(table, key);

	return table_at(table, index);
}

static inline __u32 hash_tag(__u64 hash)
{
	return hash >> 32;
}

/* The slot where a probe begins. */
static inline size_t table_home(const struct table *table, __u32 tag)
{
	return tag * table->nr_slots >> 32;
}

static inline size_t table_step(const struct table *table, size_t slot)
{
	return (slot + 1) & (table->nr_slots - 1);
}

static inline ALWAYS_INLINE void table_prefetch_slot(const struct table *table, __u64 hash)
{
	__builtin_prefetch(&table->slots[table_home(table, hash_tag(hash))]);
}

/*
 * The entry that most likely has this hash, or else any; the table must not be empty. It looks at
 * two slots and never branches, since a misprediction would cost as much as the rest.
 */
static inline struct key *table_guess(const struct table *table, __u64 hash)
{
	size_t home = table_home(table, hash_tag(hash));
	struct table_slot first = table->slots[home];
	struct table_slot second = table->slots[table_step(table, home)];
	__u32 number = (first.number & -(__u32)(first.tag == hash_tag(hash))) |
		       (second.number & -(__u32)(second.tag == hash_tag(hash)));

	return table_at(table, MIN(number - !!number, table->count - 1));
}

/* Enough for an entry that lies in three cache lines. */
static inline ALWAYS_INLINE void table_prefetch_entry(const struct table *table, const void *entry)
{
	__builtin_prefetch(entry);
	__builtin_prefetch(entry + table->entry_size / 2);
	__builtin_prefetch(entry + table->entry_size - 1);
}

#endif
