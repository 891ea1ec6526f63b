/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the data of each sample: its object, the type of one element, and the field. A pass of its
 * own first learns which instructions touch which sites, variables and stacks. All the reading of
 * code and DWARF is done after that pass, so naming a sample takes a few look-ups and no lock.
 */
#ifndef ADDRTRACE_OBJECTS_H
#define ADDRTRACE_OBJECTS_H

#include "analysis/view.h"
#include "names/types/type.h"

enum object_kind {
	OBJECT_GLOBAL,
	OBJECT_HEAP, /* all the blocks of one site */
	OBJECT_ALLOCATOR, /* its headers and lists, and the blocks that it holds at that time */
	OBJECT_STACK,
	OBJECT_LOCAL,
	OBJECT_THREAD_LOCAL,
	OBJECT_TABLE, /* that the compiler or the linker has made */
};

/* Any object but a mapping. */
struct object {
	__u32 id; /* from 1 */
	enum object_kind kind;
	char *name;
	char *site; /* "PATH:LINE", or NULL */
	__u64 blocks; /* 0 unless it is on the heap */
	__u64 bytes; /* of all its blocks, or of the variable; 0 if not known */
};

/* What a sample accessed. */
struct datum {
	struct mapping *mapping;
	struct binary *program; /* whose image holds the address, or NULL */
	const struct symbol *variable; /* a global one, or NULL */
	const struct object *object; /* or NULL */
	const struct type *type; /* NULL if it is not known */
	__u64 field; /* in the type, or NO_FIELD */
};

/* How much of a report's weight has a name. */
struct naming {
	__u64 with_object;
	__u64 with_type;
	__u64 on_stack;
	__u64 typed_on_stack;
	__u64 unlogged; /* it has no object, and is in memory of the kind that a heap is made of */
};

struct objects;

struct objects *objects_new(struct names *names);
void objects_free(struct objects *objects);

/* For the driver, which runs it before any view that has NEED_OBJECTS. */
extern const struct view_type learning_view;

/* One datum for each access. Until the learning view has run, only global variables are named. */
void objects_name(const struct objects *objects, const struct group *group, struct datum *data);

/* The same for one sample, whose block follows it if that is before @end. */
struct datum objects_name_one(const struct objects *objects, struct names_cache *names,
			      const struct access *access, const union addrtrace_record *end);

const struct object *objects_by_id(const struct objects *objects, __u32 id);
const struct type *objects_type_by_id(const struct objects *objects, __u32 id);

/* describe.c */

void naming_add(struct naming *naming, const struct group *group);
void naming_merge(struct naming *sum, const struct naming *part);
/* Adds the shares to the section's facts, and a note that also says how to name more. */
void naming_note(const struct naming *naming, struct section *section);

/* Of its object, or of the file or the stack that is mapped there; or NULL. */
const char *datum_object_name(const struct datum *datum);
/* Adds object, site, type and field to a row, with null for what is not known. */
void describe_datum(json_t *row, const struct datum *datum);

#endif
