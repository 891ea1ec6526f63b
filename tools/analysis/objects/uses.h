/* SPDX-License-Identifier: GPL-2.0 */
/* What the learning pass finds, and what is concluded from it. This is private to objects/. */
#ifndef ADDRTRACE_USES_H
#define ADDRTRACE_USES_H

#include "analysis/objects/objects.h"
#include "analysis/views/code.h"
#include "names/origin.h"

#define EXAMPLES_PER_USE 4
/* In the detail of a use's key: the rest is a site's id, and not an anonymous mapping's. */
#define USE_OF_SITE 0x80000000U

/* One sample in a block. */
struct example {
	__u32 rank; /* a hash of the rest; 0 for no example */
	__u64 offset;
	__u64 size; /* of the block */
};

/* Who has used an anonymous mapping, and how far up. */
struct reach {
	__u64 highest; /* address */
	struct mapping *mapping;
	const struct layout *layout; /* when that was first accessed */
	__u64 time;
	const struct thread *thread;
	bool several_threads;
};

/* What the blocks of one call stack hold. */
struct contents {
	const struct object *object;
	struct type *type; /* NULL if it is not known */
	__u64 start; /* of the first element in the block */
	enum {
		HOLDS_ONE, /* and perhaps other things behind it */
		HOLDS_ARRAY,
		HOLDS_HASH_TABLE,
	} form;
};

/* One instruction's samples in the blocks of one site, in one anonymous mapping, or elsewhere. */
struct use {
	struct key key;
	struct meaning meaning;
	const struct object *variable; /* that of the meaning */
	const struct object *jump_tables; /* if it reads one */
	const struct contents *contents; /* for a site */
	__u64 field; /* that of the meaning */
	bool dissents; /* its meaning is at odds with the contents */
	bool by_c_library;
	bool by_allocator;
	bool ip_is_next;
	__u64 samples;
	union {
		struct example examples[EXAMPLES_PER_USE]; /* highest rank first */
		struct reach reach;
	};
};

struct global {
	struct key key; /* its address and its program */
	const struct object *object;
	struct type *type; /* of one element */
};

/* Of an anonymous mapping, by its id; or of a process's [heap], by 0 and the process's id. */
struct area {
	struct key key;
	bool has_blocks;
	bool several_threads;
	const struct thread *thread; /* whose stack it is */
	const struct object *stack;
	__u64 top; /* of the highest frame; the thread's own variables lie above that */
};

/* A program whose image has samples in no variable. */
struct program {
	struct key key; /* its id, as the owner */
	struct span got[2]; /* the sections of its global offset table */
	const struct object *object; /* of that */
};

struct findings {
	struct table uses;
	struct table globals;
	struct table areas;
	struct table programs;
};

struct objects {
	struct names *names;
	struct findings found;
	struct flows flows;
	struct arena arena;
	GPtrArray *by_id;
	GHashTable *by_identity;
	const struct object *allocator;
	const struct object *thread_storage; /* the C library's, and variables that lack DWARF */
	const struct type *got_entry;
	const struct type *jump_entry;
	/* The binary without DWARF that has the most samples without a type, and their number. */
	const struct binary *undescribed;
	__u64 undescribed_samples;
};

static inline const struct addrtrace_block *logged_block(const struct group *group,
							 const struct access *access)
{
	const struct addrtrace_block *block = access_block(group, access);

	return block && block->site && block->site < USE_OF_SITE &&
			       access->sample->vaddr - block->start < block->size ?
		       block :
		       NULL;
}

static inline struct key use_key(const struct group *group, const struct access *access,
				 const struct mapping *mapping)
{
	const struct addrtrace_block *block = logged_block(group, access);
	__u32 place = mapping->binary->kind == BINARY_ANONYMOUS ? mapping->block : 0;

	return code_key(access_code(group, access), block ? USE_OF_SITE | block->site : place);
}

static inline struct key area_key(const struct access *access, const struct mapping *mapping)
{
	if (mapping->binary->kind == BINARY_ANONYMOUS)
		return (struct key){ mapping->block };
	return (struct key){ 0, access->thread->process->id };
}

static inline bool mapping_may_be_heap(const struct mapping *mapping)
{
	return mapping->binary->kind == BINARY_ANONYMOUS || mapping->binary->is_heap;
}

static inline struct key global_key(const struct datum *datum)
{
	return (struct key){ datum->variable->span.from, datum->program->id };
}

/* objects.c */
void findings_init(struct findings *findings);
void findings_clear(struct findings *findings);
/* Sets the mapping, the program and the variable of each, and clears the rest. */
void locate_data(const struct group *group, struct datum *data);
/* Takes over the strings. An object with the same name, site and @type is made only once. */
struct object *objects_intern(struct objects *objects, struct object object,
			      const struct type *type);

/* conclude.c: reads the code and the DWARF for all that was found. */
void objects_conclude(struct objects *objects);

/* contents.c: chooses a type that fits the site's uses, and marks those that dissent. */
void contents_choose(struct contents *contents, struct flows *flows, const struct site *site,
		     const struct origin *origin, const GPtrArray *uses);
/* The type at @offset of a block of @size, or NULL. Makes @offset one in that type. */
struct type *contents_at(const struct contents *contents, __u64 size, __u64 *offset);
bool contents_has_control_byte(const struct contents *contents, __u64 size, __u64 offset);

#endif
