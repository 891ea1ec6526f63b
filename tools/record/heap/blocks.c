// SPDX-License-Identifier: GPL-2.0
#include "record/heap/blocks.h"

#include <string.h>

#define LEAF_CELLS     (1 << LEAF_BITS)
#define CELL_TIME_MASK ((1ULL << CELL_TIME_BITS) - 1)
#define ENTRY_COST     32 /* of a leaf in a process's table */

struct leaf {
	size_t users;
	struct cell cells[LEAF_CELLS];
};

static unsigned int layer_shift(enum layer layer)
{
	return layer == LAYER_MEDIUM ? MEDIUM_SHIFT : SMALL_SHIFT;
}

static enum layer small_layer(__u64 start)
{
	return start / MIN_ALIGNMENT % 2 ? LAYER_SMALL_ODD : LAYER_SMALL;
}

static struct allowance *allowance_of(const struct blocks *blocks)
{
	return blocks->others.allowance;
}

static struct blocks *alloc_blocks(struct allowance *allowance)
{
	struct blocks *blocks = g_new0(struct blocks, 1);

	allowance->left -= sizeof(*blocks);
	blocks->sizes[LAYER_SMALL] = (1 << MEDIUM_SHIFT) - 1;
	blocks->leaves = g_hash_table_new(NULL, NULL);
	return blocks;
}

struct blocks *blocks_new(struct allowance *allowance)
{
	struct blocks *blocks = alloc_blocks(allowance);

	ranges_init(&blocks->others, allowance);
	return blocks;
}

static void share_leaf(void *key, void *value, void *context)
{
	struct blocks *blocks = context;
	struct leaf *leaf = value;

	leaf->users++;
	allowance_of(blocks)->left -= ENTRY_COST;
	g_hash_table_insert(blocks->leaves, key, leaf);
}

struct blocks *blocks_fork(struct blocks *blocks)
{
	struct blocks *copy = alloc_blocks(allowance_of(blocks));

	ranges_copy(&copy->others, &blocks->others);
	memcpy(copy->sizes, blocks->sizes, sizeof(copy->sizes));
	g_hash_table_foreach(blocks->leaves, share_leaf, copy);
	memset(blocks->cache, 0, sizeof(blocks->cache));
	return copy;
}

static void drop_leaf(void *key G_GNUC_UNUSED, void *value, void *context)
{
	struct allowance *allowance = context;
	struct leaf *leaf = value;

	allowance->left += ENTRY_COST;
	if (--leaf->users)
		return;
	allowance->left += sizeof(*leaf);
	g_free(leaf);
}

void blocks_free(struct blocks *blocks)
{
	allowance_of(blocks)->left += sizeof(*blocks);
	g_hash_table_foreach(blocks->leaves, drop_leaf, allowance_of(blocks));
	g_hash_table_unref(blocks->leaves);
	ranges_clear(&blocks->others);
	g_free(blocks);
}

static struct leaf *find_leaf(const struct blocks *blocks, __u64 key)
{
	return g_hash_table_lookup(blocks->leaves, GSIZE_TO_POINTER(key));
}

/* Makes the leaf writable. Returns NULL if there is none, unless it is to @create one. */
static struct cell *load_leaf(struct blocks *blocks, __u64 key, bool create)
{
	struct leaf *leaf = find_leaf(blocks, key), *shared = leaf;
	struct allowance *allowance = allowance_of(blocks);

	if (!leaf && (!create || allowance->left < 0))
		return NULL;
	if (!leaf || leaf->users > 1) {
		leaf = shared ? g_memdup2(shared, sizeof(*leaf)) : g_new0(struct leaf, 1);
		leaf->users = 0;
		allowance->left -= sizeof(*leaf);
		share_leaf(GSIZE_TO_POINTER(key), leaf, blocks);
		if (shared)
			drop_leaf(NULL, shared, allowance);
	}
	blocks->cache[key % CACHED_LEAVES] = (struct cached_leaf){ key, leaf->cells };
	return leaf->cells;
}

static struct block block_in(struct cell cell, enum layer layer, __u64 number)
{
	return (struct block){ (number << layer_shift(layer)) + cell.offset * MIN_ALIGNMENT,
			       cell.size, cell.site };
}

static struct cell *find_cell(struct blocks *blocks, enum layer layer, __u64 start, bool create)
{
	__u64 number = start >> layer_shift(layer), key = leaf_key(layer, number);
	const struct cached_leaf *cached = &blocks->cache[key % CACHED_LEAVES];
	struct cell *cells = cached->key == key ? cached->cells : load_leaf(blocks, key, create);

	return cells ? &cells[number % LEAF_CELLS] : NULL;
}

static unsigned int cell_offset(enum layer layer, __u64 start)
{
	return start % (1U << layer_shift(layer)) / MIN_ALIGNMENT;
}

void blocks_add(struct blocks *blocks, struct block block, __u64 time)
{
	enum layer layer = block.size >> MEDIUM_SHIFT ? LAYER_MEDIUM : small_layer(block.start);
	struct cell *cell;

	if (block.size >> HEAP_SIZE_BITS || block.start % MIN_ALIGNMENT) {
		ranges_add(&blocks->others, block, time);
		return;
	}
	blocks->sizes[layer] = MAX(blocks->sizes[layer], block.size);
	cell = find_cell(blocks, layer, block.start, true);
	if (cell)
		*cell = (struct cell){ block.site, block.size, cell_offset(layer, block.start),
				       cell_time(time) };
}

static bool take_from(struct blocks *blocks, enum layer layer, struct block *block, __u64 time)
{
	struct cell *cell = find_cell(blocks, layer, block->start, false);

	if (!cell || !cell->site || cell->offset != cell_offset(layer, block->start))
		return false;
	block->size = cell->size;
	block->site = cell->site;
	*cell = (struct cell){ .changed = cell_time(time) };
	return true;
}

struct block blocks_take(struct blocks *blocks, __u64 start, __u64 time)
{
	struct block block = { start };

	if (!(start % MIN_ALIGNMENT) && (take_from(blocks, small_layer(start), &block, time) ||
					 take_from(blocks, LAYER_MEDIUM, &block, time)))
		return block;
	return ranges_take(&blocks->others, start, time);
}

void blocks_remove_if(struct blocks *blocks, block_test *test, const void *context, __u64 time)
{
	g_autoptr(GList) keys = g_hash_table_get_keys(blocks->leaves);

	for (const GList *item = keys; item; item = item->next) {
		__u64 key = GPOINTER_TO_SIZE(item->data);
		const struct cell *cells = load_leaf(blocks, key, false);
		__u64 first = (key - 1) / NR_LAYERS << LEAF_BITS;
		enum layer layer = (key - 1) % NR_LAYERS;

		for (size_t i = 0; i < LEAF_CELLS; i++) {
			struct block block = block_in(cells[i], layer, first + i);

			if (block.site && test(context, block.start))
				take_from(blocks, layer, &block, time);
		}
	}
	ranges_remove_if(&blocks->others, test, context, time);
}

struct search {
	__u64 address;
	__u64 now; /* in the units of a cell's time */
	__u64 recent; /* a cell that is younger than this has changed too late */
	bool near_change;
};

static void search_layer(const struct blocks *blocks, enum layer layer, struct search *search,
			 struct finding *finding)
{
	__u64 reach = MIN(blocks->sizes[layer], search->address);
	__u64 number = (search->address - reach) >> layer_shift(layer);
	__u64 end = (search->address >> layer_shift(layer)) + 1;

	while (reach && number < end) {
		const struct leaf *leaf = find_leaf(blocks, leaf_key(layer, number));
		__u64 stop = MIN(end, (number | (LEAF_CELLS - 1)) + 1);

		for (; leaf && number < stop; number++) {
			struct cell cell = leaf->cells[number % LEAF_CELLS];
			struct block block = block_in(cell, layer, number);
			bool is_recent = search->recent && cell.changed &&
					 ((search->now - cell.changed) & CELL_TIME_MASK) <
						 search->recent;

			search->near_change |= is_recent;
			if (block_holds(&block, search->address) && block.site) {
				finding_add(finding, block);
				finding->in_doubt |= is_recent;
			}
		}
		number = stop;
	}
}

/*
 * A cell forgets the size of its earlier blocks, so any change nearby may have been to the address.
 */
void blocks_find(const struct blocks *blocks, __u64 address, __u64 since, __u64 now,
		 struct finding *finding)
{
	struct search search = { address, cell_time(now) };

	if (since < now)
		search.recent = search.now - cell_time(since) + 1;
	for (enum layer layer = 0; layer < NR_LAYERS; layer++)
		search_layer(blocks, layer, &search, finding);
	ranges_find(&blocks->others, address, since, finding);
	finding->in_doubt |= search.near_change && !finding->block.site;
}
