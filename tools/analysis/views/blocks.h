/* SPDX-License-Identifier: GPL-2.0 */
/* For views of aligned blocks of memory: pages and cache lines. */
#ifndef ADDRTRACE_BLOCKS_H
#define ADDRTRACE_BLOCKS_H

#include "analysis/section.h"

#define BLOOM_BITS 18

struct block_shape {
	__u64 size;
	bool physical;
};

/* A Bloom filter of blocks' addresses: a bit for each, shared with a few others. */
struct bloom {
	__u64 words[(1 << BLOOM_BITS) / 64];
};

static inline unsigned int block_needs(struct block_shape shape)
{
	return NEED_NAMES | NEED_VADDR | (shape.physical ? NEED_PADDR : 0);
}

static inline __u64 block_address(struct block_shape shape, const struct access *access)
{
	return (shape.physical ? access->sample->paddr : access->sample->vaddr) & -shape.size;
}

/* The block that an access falls in; owner 0 if its address is absent. */
static inline struct key block_key(struct block_shape shape, const struct group *group,
				   const struct access *access)
{
	__u32 owner = shape.physical ? !!(access->sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR) :
				       access_owner(group, access)->id;

	return (struct key){ block_address(shape, access), owner };
}

static inline size_t bloom_bit(__u64 address)
{
	return address * GOLDEN_RATIO >> (64 - BLOOM_BITS);
}

/* Of the keys in a table. Free it with g_free(). */
static inline struct bloom *bloom_new(const struct table *blocks)
{
	struct bloom *bloom = g_new0(struct bloom, 1);

	for (size_t i = 0; i < blocks->count; i++) {
		size_t bit = bloom_bit(((const struct key *)table_at(blocks, i))->value);

		bloom->words[bit / 64] |= 1ULL << bit % 64;
	}
	return bloom;
}

/* Gives the accesses whose blocks may be in the filter, for less than a look-up in a table. */
static inline size_t bloom_select(const struct bloom *bloom, struct block_shape shape,
				  const struct group *group, const struct access **selected)
{
	size_t count = 0;

	for_each_access(access, group) {
		size_t bit = bloom_bit(block_address(shape, access));

		selected[count] = access;
		count += bloom->words[bit / 64] & 1ULL << bit % 64 ? 1 : 0;
	}
	return count;
}

static inline void note_unplaced(struct section *section, __u64 samples)
{
	if (samples)
		section_note(section, "The rows leave out %s sample%s without a physical address.",
			     count_words(samples).text, plural(samples));
}

#endif
