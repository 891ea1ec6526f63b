/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a cache line of shared memory the same key in every process, wherever each has mapped it.
 * Private mappings keep the key of their process: the first store to a page makes a copy of it.
 */
#ifndef ADDRTRACE_SHARED_MEMORY_H
#define ADDRTRACE_SHARED_MEMORY_H

#include "analysis/views/blocks.h"

/* In a key, in place of a process. The key's detail is then the id, and its value the offset. */
#define OWNER_INODE G_MAXUINT32
#define OWNER_MAPPING \
	(G_MAXUINT32 - 1) /* of an unknown file, which only forks are known to share */

#define REGION_SLOTS 4096

struct shared_memory {
	struct block_shape shape;
	/* By region_slot(): has any process had shared memory there? It saves most look-ups. */
	bool regions[REGION_SLOTS];
	unsigned int nr_mappings; /* that @regions covers */
	GArray *users; /* of each inode; at index 0, of all unknown files */
};

void shared_memory_init(struct shared_memory *memory, bool physical);
void shared_memory_clear(struct shared_memory *memory);
/* Call it before asking for keys. It looks only at mappings that are new. */
void shared_memory_find(struct shared_memory *memory, const struct names *names);
/* For line_key_of(). */
struct key shared_memory_key(struct shared_memory *memory, const struct group *group,
			     const struct access *access);

/* Did several processes use writable shared mappings whose files the trace does not identify? */
bool shared_memory_unidentified(const struct shared_memory *memory);
/* The name of some writable shared memory that only one process was seen to use, or NULL. */
const char *shared_memory_with_one_user(const struct shared_memory *memory);

static inline size_t region_slot(__u64 address)
{
	return address / HUGE_PAGE_BYTES % REGION_SLOTS;
}

static inline struct key line_key_of(struct shared_memory *memory, const struct group *group,
				     const struct access *access)
{
	if (G_UNLIKELY(memory->regions[region_slot(access->sample->vaddr)]))
		return shared_memory_key(memory, group, access);
	return block_key(memory->shape, group, access);
}

static inline bool key_is_shared(const struct key *key)
{
	return key->owner >= OWNER_MAPPING;
}

#endif
