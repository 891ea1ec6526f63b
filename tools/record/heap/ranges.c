// SPDX-License-Identifier: GPL-2.0
#include "record/heap/ranges.h"

/* A range and its node in the tree. */
#define RANGE_COST 112

static int by_start(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct block *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void ranges_init(struct ranges *ranges, struct allowance *allowance)
{
	*ranges = (struct ranges){ allowance, g_tree_new_full(by_start, NULL, g_free, NULL) };
}

static void insert(struct ranges *ranges, const struct range *range)
{
	g_tree_insert(ranges->tree, g_memdup2(range, sizeof(*range)), NULL);
	ranges->allowance->left -= RANGE_COST;
	ranges->count++;
}

void ranges_copy(struct ranges *copy, const struct ranges *ranges)
{
	ranges_init(copy, ranges->allowance);
	for (GTreeNode *node = g_tree_node_first(ranges->tree); node; node = g_tree_node_next(node))
		insert(copy, g_tree_node_key(node));
}

void ranges_clear(struct ranges *ranges)
{
	ranges->allowance->left += ranges->count * RANGE_COST;
	g_tree_unref(ranges->tree);
}

static void remove_range(struct ranges *ranges, const struct range *range, __u64 time)
{
	struct range *removed = &ranges->removed[ranges->nr_removed++ % REMEMBERED_RANGES];

	*removed = (struct range){ range->block, time };
	g_tree_remove(ranges->tree, removed);
	ranges->allowance->left += RANGE_COST;
	ranges->count--;
}

/* The last range that begins at or before @address, or NULL. */
static const struct range *last_up_to(const struct ranges *ranges, __u64 address)
{
	GTreeNode *after = g_tree_upper_bound(ranges->tree, &(struct block){ address });
	GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(ranges->tree);

	return node ? g_tree_node_key(node) : NULL;
}

void ranges_remove_overlaps(struct ranges *ranges, struct block block, __u64 time)
{
	__u64 last = block.start + MIN(block.size - 1, ~block.start);
	const struct range *range;

	while (block.size && (range = last_up_to(ranges, last)) &&
	       (range->block.start >= block.start || block_holds(&range->block, block.start)))
		remove_range(ranges, range, time);
}

void ranges_add(struct ranges *ranges, struct block block, __u64 time)
{
	ranges_remove_overlaps(ranges, block, time);
	if (block.size)
		insert(ranges, &(struct range){ block, time });
}

struct block ranges_take(struct ranges *ranges, __u64 start, __u64 time)
{
	const struct range *range = last_up_to(ranges, start);
	struct block block = {};

	if (range && range->block.start == start) {
		block = range->block;
		remove_range(ranges, range, time);
	}
	return block;
}

void ranges_remove_if(struct ranges *ranges, block_test *test, const void *context, __u64 time)
{
	const struct range *range;

	for (__u64 below = G_MAXUINT64; below && (range = last_up_to(ranges, below - 1));) {
		below = range->block.start;
		if (test(context, below))
			remove_range(ranges, range, time);
	}
}

static bool was_removed_since(const struct ranges *ranges, __u64 address, __u64 since)
{
	for (size_t age = 1; age <= MIN(ranges->nr_removed, REMEMBERED_RANGES); age++) {
		const struct range *range =
			&ranges->removed[(ranges->nr_removed - age) % REMEMBERED_RANGES];

		if (range->changed <= since)
			return false;
		if (block_holds(&range->block, address))
			return true;
	}
	return ranges->nr_removed > REMEMBERED_RANGES;
}

void ranges_find(const struct ranges *ranges, __u64 address, __u64 since, struct finding *finding)
{
	const struct range *range = ranges->count ? last_up_to(ranges, address) : NULL;

	if (range && block_holds(&range->block, address)) {
		finding_add(finding, range->block);
		finding->in_doubt |= range->changed > since;
	} else if (!finding->block.site) {
		finding->in_doubt |= was_removed_since(ranges, address, since);
	}
}
