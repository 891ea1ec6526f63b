/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The live blocks of one process. There may be a thousand allocations for each sample, so an
 * allocation or a free only writes one cell, which is found from the block's start as in a page
 * table. A sample pays instead: it looks back over the cells whose blocks could reach it.
 */
#ifndef ADDRTRACE_BLOCKS_H
#define ADDRTRACE_BLOCKS_H

#include "base/heap-log.h"
#include "record/heap/ranges.h"

#define LEAF_BITS	 12
#define CACHED_LEAVES	 2048
#define SMALL_SHIFT	 4
#define MEDIUM_SHIFT	 10
#define MIN_ALIGNMENT	 8
#define CELL_OFFSET_BITS 7
#define CELL_TIME_SHIFT	 15
#define CELL_TIME_BITS	 21

/* No two blocks of one layer begin in the same cell. Large and unaligned blocks are in a tree. */
enum layer {
	LAYER_SMALL, /* under 1 KiB, with a cell for each 16 bytes */
	LAYER_SMALL_ODD, /* the same, for those that begin 8 bytes later */
	LAYER_MEDIUM, /* under 64 KiB, with a cell for each KiB */
	NR_LAYERS
};

/*
 * The site is 0 if the block has been freed, and the offset is that of its start, in units of
 * MIN_ALIGNMENT. The time of change is 0 for never. It wraps, so an old cell can seem new.
 */
struct cell {
	__u64 site : HEAP_SITE_BITS;
	__u64 size : HEAP_SIZE_BITS;
	__u64 offset : CELL_OFFSET_BITS;
	__u64 changed : CELL_TIME_BITS;
};

struct blocks {
	GHashTable *leaves; /* by key; a fork shares them until one side writes */
	struct ranges others;
	__u64 sizes[NR_LAYERS]; /* no block has been larger */
	struct cached_leaf {
		__u64 key;
		struct cell *cells; /* which may be written */
	} cache[CACHED_LEAVES];
};

struct blocks *blocks_new(struct allowance *allowance);
struct blocks *blocks_fork(struct blocks *blocks);
void blocks_free(struct blocks *blocks);
void blocks_remove_if(struct blocks *blocks, block_test *test, const void *context, __u64 time);
/* As ranges_find(). @now is no earlier than the latest change. */
void blocks_find(const struct blocks *blocks, __u64 address, __u64 since, __u64 now,
		 struct finding *finding);

/* Once the allowance has run out, a block may be left out. */
void blocks_add(struct blocks *blocks, struct block block, __u64 time);
/* As ranges_take(). */
struct block blocks_take(struct blocks *blocks, __u64 start, __u64 time);

/* It is never 0. */
static inline __u64 leaf_key(enum layer layer, __u64 cell_number)
{
	return (cell_number >> LEAF_BITS) * NR_LAYERS + layer + 1;
}

static inline __u64 cell_time(__u64 time)
{
	return time >> CELL_TIME_SHIFT | 1;
}

/* Where a block of LAYER_SMALL at @start has its cell, if the cached leaf is the right one. */
static inline struct cell *blocks_guess_cell(const struct blocks *blocks, __u64 start)
{
	__u64 number = start >> SMALL_SHIFT;

	return blocks->cache[leaf_key(LAYER_SMALL, number) % CACHED_LEAVES].cells +
	       number % (1 << LEAF_BITS);
}

/*
 * Does the usual case of blocks_add(), or with a site and size of 0 that of blocks_take().
 * Otherwise it returns false. No branch depends on which it is, as no predictor could learn their
 * order.
 */
static inline bool blocks_set_small(struct blocks *blocks, __u64 start, __u32 size, __u32 site,
				    __u64 time)
{
	__u64 key = leaf_key(LAYER_SMALL, start >> SMALL_SHIFT);
	struct cell *cell = blocks_guess_cell(blocks, start);

	if (G_UNLIKELY(blocks->cache[key % CACHED_LEAVES].key != key ||
		       start % (1 << SMALL_SHIFT) || size >> MEDIUM_SHIFT || !(site | cell->site)))
		return false;
	*cell = (struct cell){ site, size, 0, cell_time(time) };
	return true;
}

#endif
