/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The live blocks of one process. There may be a thousand allocations for each sample, so an
 * allocation or a free only writes one cell, which is found from the block's start as in a page table.
 * A sample pays instead: it looks back over the cells whose blocks could reach it.
 */
#ifndef ADDRTRACE_BLOCKS_H
#define ADDRTRACE_BLOCKS_H

#include "base/heap-log.h"
#include "record/heap/ranges.h"

#define LEAF_BITS	12
#define CACHED_LEAVES	2048
#define SMALL_SHIFT	4
#define MEDIUM_SHIFT	10
#define MIN_ALIGNMENT	8
#define CELL_TIME_SHIFT 16
#define CELL_TIME_BITS	21

/* No two blocks of one layer begin in the same cell. Large and unaligned blocks are in a tree. */
enum layer {
	LAYER_SMALL, /* under 1 KiB, with a cell for each 16 bytes */
	LAYER_SMALL_ODD, /* the same, for those that begin 8 bytes later */
	LAYER_MEDIUM, /* under 64 KiB, with a cell for each KiB */
	NR_LAYERS
};

struct cell {
	__u64 site : HEAP_SITE_BITS; /* 0 if the block has been freed */
	__u64 size : HEAP_SIZE_BITS;
	__u64 offset : 7; /* of the block's start, in units of MIN_ALIGNMENT */
	__u64 changed
	    : CELL_TIME_BITS; /* it wraps, so an old cell can seem new, but no new one old */
};

struct blocks {
	GHashTable *leaves; /* by key; a fork shares them until one side writes */
	struct ranges others;
	__u64 sizes[NR_LAYERS]; /* all that there have been, ORed */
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

/* For the functions below. Returns NULL if there is no such leaf, unless it is to @create one. */
struct cell *blocks_load_leaf(struct blocks *blocks, __u64 key, bool create);

static inline unsigned int layer_shift(enum layer layer)
{
	return layer == LAYER_MEDIUM ? MEDIUM_SHIFT : SMALL_SHIFT;
}

/* It is never 0. */
static inline __u64 leaf_key(enum layer layer, __u64 cell_number)
{
	return (cell_number >> LEAF_BITS) * NR_LAYERS + layer + 1;
}

static inline struct cell *blocks_cell(struct blocks *blocks, enum layer layer, __u64 start,
				       bool create)
{
	__u64 number = start >> layer_shift(layer), key = leaf_key(layer, number);
	const struct cached_leaf *cached = &blocks->cache[key % CACHED_LEAVES];
	struct cell *cells = cached->cells;

	if (G_UNLIKELY(cached->key != key)) {
		cells = blocks_load_leaf(blocks, key, create);
		if (!cells)
			return NULL;
	}
	return &cells[number % (1 << LEAF_BITS)];
}

static inline unsigned int cell_offset(enum layer layer, __u64 start)
{
	return start % (1U << layer_shift(layer)) / MIN_ALIGNMENT;
}

static inline void blocks_add_to(struct blocks *blocks, enum layer layer, struct block block,
				 __u64 time)
{
	struct cell *cell = blocks_cell(blocks, layer, block.start, true);

	blocks->sizes[layer] |= block.size;
	if (G_LIKELY(cell))
		*cell = (struct cell){ block.site, block.size, cell_offset(layer, block.start),
				       time >> CELL_TIME_SHIFT };
}

/* Once the allowance has run out, a block may be left out. */
static inline void blocks_add(struct blocks *blocks, struct block block, __u64 time)
{
	if (G_LIKELY(block.size < 1 << MEDIUM_SHIFT && !(block.start % (1 << SMALL_SHIFT))))
		blocks_add_to(blocks, LAYER_SMALL, block, time);
	else if (block.size >> HEAP_SIZE_BITS || block.start % MIN_ALIGNMENT)
		ranges_add(&blocks->others, block, time);
	else
		blocks_add_to(blocks, block.size >> MEDIUM_SHIFT ? LAYER_MEDIUM : LAYER_SMALL_ODD,
			      block, time);
}

static inline struct block blocks_take_from(struct blocks *blocks, enum layer layer, __u64 start,
					    __u64 time)
{
	struct cell *cell = blocks_cell(blocks, layer, start, false);
	struct block block;

	if (G_UNLIKELY(!cell || !cell->site ||
		       (layer == LAYER_MEDIUM && cell->offset != cell_offset(layer, start))))
		return (struct block){};
	block = (struct block){ start, cell->size, cell->site };
	/* The size is only there to tell a freed cell from one that was never used. */
	*cell = (struct cell){ .size = 1, .changed = time >> CELL_TIME_SHIFT };
	return block;
}

/* As ranges_take(). */
static inline struct block blocks_take(struct blocks *blocks, __u64 start, __u64 time)
{
	struct block block = {};

	if (G_LIKELY(!(start % (1 << SMALL_SHIFT))))
		block = blocks_take_from(blocks, LAYER_SMALL, start, time);
	else if (!(start % MIN_ALIGNMENT))
		block = blocks_take_from(blocks, LAYER_SMALL_ODD, start, time);
	if (G_LIKELY(block.site))
		return block;
	if (!(start % MIN_ALIGNMENT))
		block = blocks_take_from(blocks, LAYER_MEDIUM, start, time);
	return block.site ? block : ranges_take(&blocks->others, start, time);
}

#endif
