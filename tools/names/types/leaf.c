// SPDX-License-Identifier: GPL-2.0
/* From an offset in a type to the member there. */
#include "names/types/type.h"

/* Unions within unions multiply the ways down, so a search looks at no more members than this. */
#define MAX_SEARCHED 1024

static const struct member *member_at(const struct type *type, __u64 offset)
{
	const GArray members = { (char *)type->members, type->nr_members };

	return span_find(&members, sizeof(struct member), offset);
}

/* A compiler folds the constant of "b[i - 2]" into the offset, which may then lie before b. */
static bool may_index_next_member(const struct leaf *leaf, const struct member *member)
{
	const struct member *next = member + 1;

	return leaf->stride && next < leaf->type->members + leaf->type->nr_members &&
	       next->type->kind == TYPE_ARRAY && member->type->kind == TYPE_ARRAY &&
	       leaf->within - member->span.from >= member->span.to - leaf->within;
}

static bool enter_member(struct leaf *leaf)
{
	const struct member *member = member_at(leaf->type, leaf->within);

	if (!member || may_index_next_member(leaf, member)) {
		leaf->type = NULL;
		leaf->field = NO_FIELD;
		return false;
	}
	leaf->contents = leaf->type->contents ?: leaf->contents;
	leaf->member = member->name ? member : leaf->member;
	leaf->type = member->type;
	leaf->within -= member->span.from;
	leaf->field += member->span.from;
	return true;
}

bool leaf_descend(struct leaf *leaf)
{
	if (leaf->type->kind != TYPE_ARRAY)
		return leaf->type->kind == TYPE_STRUCT && enter_member(leaf);
	leaf->type = leaf->type->element;
	leaf->within %= leaf->type->size;
	if (leaf->stride && leaf->stride % leaf->type->size == 0)
		leaf->stride = 0;
	return true;
}

struct leaf type_leaf(const struct type *type, __u64 offset, __u64 stride)
{
	struct leaf leaf = { type, offset, stride };

	while (leaf_descend(&leaf))
		continue;
	return leaf;
}

/* Programs are free with signedness, and with what a pointer points to. */
static bool are_alike(const struct type *a, const struct type *b)
{
	return a == b || (type_is_scalar(a) && a->kind == b->kind && a->size == b->size);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the type. */
static bool search(struct leaf leaf, const struct type *inner, __u64 field, int *allowed)
{
	do {
		if (are_alike(leaf.type, inner))
			return type_leaf(inner, leaf.within, 0).field == field;
	} while (leaf_descend(&leaf));

	for (size_t i = 0; leaf.type && i < leaf.type->nr_members && --*allowed > 0; i++) {
		const struct member *member = &leaf.type->members[i];

		if (span_holds(&member->span, leaf.within) &&
		    search((struct leaf){ member->type, leaf.within - member->span.from }, inner,
			   field, allowed))
			return true;
	}
	return false;
}

bool type_holds(const struct type *outer, __u64 offset, const struct type *inner,
		__u64 inner_offset)
{
	int allowed = MAX_SEARCHED;

	return search((struct leaf){ outer, offset }, inner,
		      type_leaf(inner, inner_offset, 0).field, &allowed);
}
