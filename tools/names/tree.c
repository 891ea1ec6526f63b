// SPDX-License-Identifier: GPL-2.0
#include "names/tree.h"

struct node {
	struct piece piece;
	struct node *lower;
	struct node *higher;
	__u32 priority; /* no less than that of its children */
	__u32 owner;
};

static struct node *new_node(const struct tree *tree, struct node_pool *pool, struct piece piece)
{
	struct node *node;

	if (!piece.mapping)
		return NULL;
	node = arena_alloc(pool->arena, sizeof(*node));
	node->piece = piece;
	node->priority = g_rand_int(pool->random);
	node->owner = tree->owner;
	return node;
}

static struct node *writable(const struct tree *tree, struct node_pool *pool, struct node *node)
{
	if (node->owner != tree->owner) {
		node = arena_copy(pool->arena, node, sizeof(*node));
		node->owner = tree->owner;
	}
	return node;
}

/* A piece that straddles @address goes to @lower, and loses its upper part. */
static void split(const struct tree *tree, struct node_pool *pool, struct node *node, __u64 address,
		  struct node **lower, struct node **higher)
{
	while (node) {
		node = writable(tree, pool, node);
		if (node->piece.span.from < address) {
			node->piece.span.to = MIN(node->piece.span.to, address);
			*lower = node;
			lower = &node->higher;
			node = node->higher;
		} else {
			*higher = node;
			higher = &node->lower;
			node = node->lower;
		}
	}
	*lower = NULL;
	*higher = NULL;
}

static struct node *join(const struct tree *tree, struct node_pool *pool, struct node *lower,
			 struct node *higher)
{
	struct node *root, **link = &root;

	while (lower && higher) {
		if (lower->priority > higher->priority) {
			*link = writable(tree, pool, lower);
			link = &(*link)->higher;
			lower = *link;
		} else {
			*link = writable(tree, pool, higher);
			link = &(*link)->lower;
			higher = *link;
		}
	}
	*link = lower ?: higher;
	return root;
}

void tree_put(struct tree *tree, struct node_pool *pool, struct piece piece)
{
	const struct piece *last = tree_before(tree->root, piece.span.to);
	bool overlaps = last && last->span.to > piece.span.from;
	struct node *lower, *higher, *replaced;
	struct piece rest = {};

	if (last && last->span.to > piece.span.to)
		rest = (struct piece){ { piece.span.to, last->span.to }, last->mapping };
	split(tree, pool, tree->root, piece.span.from, &lower, &higher);
	if (overlaps)
		split(tree, pool, higher, piece.span.to, &replaced, &higher);
	lower = join(tree, pool, lower, new_node(tree, pool, piece));
	higher = join(tree, pool, new_node(tree, pool, rest), higher);
	tree->root = join(tree, pool, lower, higher);
}

void tree_freeze(struct tree *tree, struct node_pool *pool)
{
	tree->owner = ++pool->nr_owners;
}

const struct piece *tree_before(const struct node *node, __u64 address)
{
	const struct piece *found = NULL;

	while (node) {
		bool before = node->piece.span.from < address;

		found = before ? &node->piece : found;
		node = before ? node->higher : node->lower;
	}
	return found;
}

struct piece tree_at(const struct node *node, __u64 address)
{
	struct piece gap = { { 0, G_MAXUINT64 } };

	while (node && !span_holds(&node->piece.span, address)) {
		span_exclude(&gap.span, node->piece.span, address);
		node = address < node->piece.span.from ? node->lower : node->higher;
	}
	return node ? node->piece : gap;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the tree. */
size_t tree_collect(const struct node *node, struct span span, struct piece *pieces, size_t limit)
{
	size_t count = 0;

	for (; node && count < limit; node = node->higher) {
		if (node->piece.span.to <= span.from)
			continue;
		count += tree_collect(node->lower, span, pieces + count, limit - count);
		if (count == limit || node->piece.span.from >= span.to)
			break;
		pieces[count++] = node->piece;
	}
	return count;
}
