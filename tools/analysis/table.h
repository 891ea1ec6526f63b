/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash table that every sample goes through. Entries lie side by side in the order in which
 * they were added, and never move; a small index finds them. Unlike GHashTable, it allocates
 * nothing for a key, and looks up many keys at once, so that their cache misses overlap.
 */
#ifndef ADDRTRACE_TABLE_H
#define ADDRTRACE_TABLE_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#define CACHE_LINE_BYTES 64ULL
#define HUGE_PAGE_BYTES	 (2ULL << 20)
#define GOLDEN_RATIO	 0x9e3779b97f4a7c15ULL
#define ALWAYS_INLINE	 __attribute__((always_inline))

/* The most keys that one call looks up. */
#define TABLE_BATCH 128

/* The first member of every entry. Its user gives the three numbers their meaning. */
struct key {
	__u64 value;
	__u32 owner;
	__u32 detail;
};

struct table {
	size_t count;
	/* An index of fewer slots than this is kept half empty, for speed; a larger one fuller. */
	size_t roomy_slots;
	/* The rest is table.c's. */
	size_t entry_size;
	unsigned int slab_bits; /* a slab has 2 to this power of entries */
	char **slabs;
	struct table_slot *slots;
	size_t nr_slots; /* a power of two */
	size_t most; /* entries, before the index grows */
};

void table_init(struct table *table, size_t entry_size);
void table_clear(struct table *table);
/* Drops the entries. */
void table_reset(struct table *table);
size_t table_bytes(const struct table *table);

typedef struct table Table;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* Finds the entry of each key, or adds a zeroed one. */
void table_entries(struct table *table, const struct key *keys, size_t count, void **entries);
/* Likewise, but gives NULL for a key that is not there. */
void table_find_all(const struct table *table, const struct key *keys, size_t count,
		    void **entries);
/* These two take one key, and are slower. The first returns what table_at() knows the entry by. */
size_t table_index(struct table *table, struct key key);
void *table_find(const struct table *table, struct key key);

typedef void entry_merger(void *sum, const void *part);

/* Copies the entries that @sum lacks, and calls @merge for the others. It may empty @part. */
void table_merge(struct table *sum, struct table *part, entry_merger *merge);

/* Higher scores come first, and equal ones in the order of their keys. */
typedef __u64 entry_scorer(const void *entry);

/*
 * The best @limit entries (0 for all) of those that score above zero, pointing into the table. The
 * number of those is added to @nr_scored, unless that is NULL.
 */
GPtrArray *table_best(const struct table *table, entry_scorer *score, size_t limit,
		      size_t *nr_scored);

int key_compare(const struct key *a, const struct key *b);

/* A table uses only the high half. */
static inline __u64 key_hash(struct key key)
{
	__u64 hash = key.value + ((__u64)key.detail << 32 | key.owner) * GOLDEN_RATIO;

	hash *= GOLDEN_RATIO;
	return (hash ^ hash >> 32) * GOLDEN_RATIO;
}

static inline void *table_at(const struct table *table, size_t index)
{
	return table->slabs[index >> table->slab_bits] +
	       (index & ((1UL << table->slab_bits) - 1)) * table->entry_size;
}

/* Finds the entry, or adds a zeroed one. */
static inline void *table_entry(struct table *table, struct key key)
{
	size_t index = table_index(table, key);

	return table_at(table, index);
}

#endif
