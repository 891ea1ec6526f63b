/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Disjoint pieces of an address space, in a persistent treap. A tree changes its own nodes in
 * place. Once it is frozen they are no longer its own, and it copies those on the way to a change,
 * so the root that it had then stays as it was. Every operation takes logarithmic time.
 */
#ifndef ADDRTRACE_TREE_H
#define ADDRTRACE_TREE_H

#include "names/arena.h"
#include "names/span.h"

/* What is left of a mapping. */
struct piece {
	struct span span;
	struct mapping *mapping;
};

/* What all trees that may share nodes have in common. */
struct node_pool {
	struct arena *arena;
	GRand *random; /* a trace cannot foresee the priorities, and so cannot unbalance a tree */
	__u32 nr_owners;
};

/* It starts out zeroed. */
struct tree {
	struct node *root;
	__u32 owner;
};

/* Replaces whatever lies in the piece's span. A piece without a mapping leaves a gap. */
void tree_put(struct tree *tree, struct node_pool *pool, struct piece piece);
void tree_freeze(struct tree *tree, struct node_pool *pool);

/* The last piece that begins before @address, or NULL. */
const struct piece *tree_before(const struct node *root, __u64 address);
/* The piece or the gap that holds @address. */
struct piece tree_at(const struct node *root, __u64 address);
/* Copies the first pieces that overlap @span, at most @limit, and returns their number. */
size_t tree_collect(const struct node *root, struct span span, struct piece *pieces, size_t limit);

#endif
