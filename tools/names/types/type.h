/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layouts of a program's types, without typedefs, qualifiers or anything else that takes no
 * memory. A struct is one object here, however many units and binaries define it.
 */
#ifndef ADDRTRACE_TYPE_H
#define ADDRTRACE_TYPE_H

#include "names/dwarf/debug.h"

/* A field is known by its offset in the type, with every index of an array taken as 0. */
#define NO_FIELD G_MAXUINT64
/* The byte that a Rust hash table keeps for each element, apart from it. */
#define CONTROL_FIELD (NO_FIELD - 1)

enum type_kind {
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_OPAQUE, /* its inside is not known, and its size may be 0 for that reason */
	TYPE_ARRAY, /* its size is 0 if its bounds are not constant */
	TYPE_STRUCT,
	TYPE_UNION,
};

struct member {
	struct span span;
	const char *name; /* NULL if a path leaves it out, as it does a base class */
	struct type *type;
};

struct type {
	enum type_kind kind;
	__u64 size;
	struct type *element; /* of an array, and itself none */
	size_t nr_members;
	struct member *members; /* of a struct, in order and disjoint */
	bool flexible; /* it may go on past its size */
	/* If set, any pointer to bytes in this struct really points to those. */
	struct type *contents;

	/* The rest is for the functions below. */
	struct entry entry;
	Dwarf_Die alias; /* the typedef that names it, if its address is set */
	const char *hidden; /* the name of its only member, which a class derived from it shows */
	__u64 signature;
	bool has_target;
	struct type *target;
	const char *name;
	__u32 id;
};

/* Where a walk down into a type has come to. */
struct leaf {
	const struct type *type; /* NULL if that is no member */
	__u64 within; /* the offset in that */
	__u64 stride; /* an unknown multiple of this is added, and no array has explained it */
	__u64 field;
	const struct member *member; /* the last that has a name */
	struct type *contents;
};

struct types {
	struct arena arena;
	GHashTable *by_die;
	GHashTable *by_signature;
	GHashTable *by_name;
	GPtrArray *by_id;
	int nesting;
};

/* read.c. These may not run on two threads at once. */

void types_init(struct types *types);
void types_clear(struct types *types);
/* NULL for void, a function, or what cannot be read. */
struct type *type_from(struct types *types, struct entry type);
/* Of a variable or member, or of a function's result. */
struct type *type_of(struct types *types, struct entry entry);
/* The element that a pointer points to, or NULL if that says nothing of the memory there. */
struct type *type_target(struct types *types, struct type *pointer);

/* spell.c. Nor may these. */

/* Gives the type its name and id, both the same for all types that are spelt and laid out alike. */
void type_publish(struct types *types, struct type *type);
/* A scalar that no DWARF describes. It is published already. */
struct type *type_make(struct types *types, enum type_kind kind, __u64 size, const char *name);
/* As in "pos.x", or NULL if the type has no such field. Free it with g_free(). */
char *type_field_path(const struct type *type, __u64 field);

static inline const struct type *type_by_id(const struct types *types, __u32 id)
{
	return types->by_id->pdata[id - 1];
}

/* leaf.c */

/* Takes one step down. It stops at a union, as the address does not tell its members apart. */
bool leaf_descend(struct leaf *leaf);
struct leaf type_leaf(const struct type *type, __u64 offset, __u64 stride);
/* Whether the byte at @offset of @outer can be the byte at @inner_offset of an @inner. */
bool type_holds(const struct type *outer, __u64 offset, const struct type *inner,
		__u64 inner_offset);

static inline bool type_is_scalar(const struct type *type)
{
	return type->kind <= TYPE_POINTER;
}

/* A pointer to these may point to anything. */
static inline bool type_is_byte(const struct type *type)
{
	return type->kind == TYPE_INTEGER && type->size == 1;
}

static inline struct type *type_element(struct type *type)
{
	return type && type->kind == TYPE_ARRAY ? type->element : type;
}

/* members.c, for read.c */

void read_members(struct types *types, struct type *type);

#endif
