/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash table that every sample goes through. Unlike GHashTable it holds its entries in place,
 * so a key costs no allocation and a look-up one cache miss. It is split into shards that grow one
 * by one, so growing never needs room for two copies of it.
 */
#ifndef ADDRTRACE_TABLE_H
#define ADDRTRACE_TABLE_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#define CACHE_LINE_BYTES 64ULL
#define HUGE_PAGE_BYTES	 (2ULL << 20)

#define TABLE_SHARD_BITS 3
#define TABLE_SHARDS	 (1 << TABLE_SHARD_BITS)

/* The first member of every entry. */
struct key {
	__u64 value;
	__u32 owner; /* never 0, which marks a free slot */
	__u32 detail;
};

struct table_shard {
	char *slots;
	size_t capacity;
	size_t used;
};

struct table {
	size_t entry_size;
	size_t count;
	struct table_shard shards[TABLE_SHARDS];
};

struct table_cursor {
	unsigned int shard;
	size_t slot;
};

void table_init(struct table *table, size_t entry_size);
void table_clear(struct table *table);

typedef struct table Table;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* For table_entry(). */
void *table_insert(struct table *table, struct key key);
/* Start with a zeroed cursor. NULL after the last entry. */
void *table_next(const struct table *table, struct table_cursor *cursor);

/* Higher scores come first, and equal ones in the order of their keys. */
typedef __u64 entry_scorer(const void *entry);

/* The best @limit entries (0 for all) of those that score above zero, pointing into the table. */
GPtrArray *table_best(const struct table *table, entry_scorer *score, size_t limit);

static inline bool key_equal(const struct key *a, const struct key *b)
{
	return a->value == b->value && a->owner == b->owner && a->detail == b->detail;
}

static inline __u64 key_hash(struct key key)
{
	const __u64 golden_ratio = 0x9e3779b97f4a7c15;
	__u64 hash = (key.value + ((__u64)key.owner << 32 | key.detail) * golden_ratio);

	hash *= golden_ratio;
	return (hash ^ hash >> 32) * golden_ratio;
}

static inline unsigned int table_shard_index(__u64 hash)
{
	return hash >> (64 - TABLE_SHARD_BITS);
}

/* Scales the hash to the capacity, which therefore need not be a power of two. */
static inline struct key *table_home(const struct table *table, __u64 hash)
{
	const struct table_shard *shard = &table->shards[table_shard_index(hash)];
	size_t slot = (__uint128_t)(hash << TABLE_SHARD_BITS) * shard->capacity >> 64;

	return (struct key *)(shard->slots + slot * table->entry_size);
}

/* The entry with this key, or the free slot where it belongs. */
static inline struct key *table_probe(const struct table *table, struct key key)
{
	__u64 hash = key_hash(key);
	struct key *slot = table_home(table, hash);

	while (!key_equal(slot, &key) && slot->owner) {
		const struct table_shard *shard = &table->shards[table_shard_index(hash)];
		char *next = (char *)slot + table->entry_size;

		if (next == shard->slots + shard->capacity * table->entry_size)
			next = shard->slots;
		slot = (struct key *)next;
	}
	return slot;
}

static inline void *table_find(const struct table *table, struct key key)
{
	struct key *slot = table_probe(table, key);

	return slot->owner ? slot : NULL;
}

/* Finds the entry, or adds a zeroed one. Adding an entry may move the others. */
static inline void *table_entry(struct table *table, struct key key)
{
	struct key *slot = table_probe(table, key);

	return slot->owner ? slot : table_insert(table, key);
}

/*
 * The probe often runs on into the next cache line, and a wide entry always does. GCC finds that
 * the function has no effect, and drops the call unless it is made to inline it first.
 */
static inline __attribute__((always_inline)) void table_prefetch(const struct table *table,
								 const struct key *key)
{
	const char *home = (char *)table_home(table, key_hash(*key));

	__builtin_prefetch(home);
	__builtin_prefetch(home + CACHE_LINE_BYTES);
	__builtin_prefetch(home + table->entry_size);
}

#endif
