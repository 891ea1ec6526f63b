/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view answers one question about a trace. The driver hands it the samples a group at a time.
 * On several threads, each thread fills a part, which is another view of the same type, and the
 * parts are merged into the whole. Groups then come in any order, and what the view gives must not
 * depend on that: add integers, and break ties by key or by access_position().
 */
#ifndef ADDRTRACE_VIEW_H
#define ADDRTRACE_VIEW_H

#include <jansson.h>

#include "analysis/table.h"
#include "names/names.h"

#define GROUP_SIZE TABLE_BATCH

struct datum;
struct driver;
struct section;

/* What a pass must provide. Each costs time. */
enum needs {
	NEED_VADDR = 1,
	NEED_PADDR = 2,
	NEED_NAMES = 4, /* threads, mappings and code; their ids are the same in every pass */
	NEED_TIME_ORDER = 8, /* which puts the pass on one thread, with no parts */
	NEED_ALL = 16, /* the samples that the filter would drop too */
	NEED_OBJECTS = 32 | NEED_NAMES | NEED_VADDR, /* the driver's, which take a pass to learn */
	NEED_DATA = 64 | NEED_OBJECTS, /* the object, type and field of every access */
};

/* A sample that has passed the filter. */
struct access {
	const struct addrtrace_sample *sample;
	__u64 weight; /* for totals and shares; 0 for a detail sample */
	/* For level, latency, TLB and HitM; 0 for a load that leaves those to detail samples. */
	__u64 detail_weight;
	struct thread *thread; /* these two with NEED_NAMES */
	const struct layout *layout;
	__u32 cpu;
};

/*
 * The steps for one sample wait for each other, and for memory. So make each step a short loop of
 * its own over the group, which lets the processor overlap many samples.
 */
struct group {
	struct access accesses[GROUP_SIZE];
	size_t count; /* at least 1 */
	struct names_cache *names; /* this thread's */
	struct datum *data; /* with NEED_DATA: one for each access; see objects/objects.h */
	__u64 usual_weight; /* the trace's weight where sampling is not thinned */
	bool uneven; /* some weight or detail weight here is another */
	const union addrtrace_record *records; /* where the samples lie */
	const union addrtrace_record *records_end;
	__u64 position; /* of the first of those records in the pass */
};

/* What the user asks of a view. */
struct view_options {
	size_t top; /* rows to give; 0 for all */
	bool physical; /* tell memory apart by physical address */
	bool brief; /* leave out what a page of text has no room for */
	bool in_summary; /* it is one view of several: do not refuse a trace that tells it little */
};

/* The first member of every view. */
struct view {
	const struct view_type *type;
	const struct driver *driver;
	struct view_options options;
	/* Itself, unless it is a part. A part may read there what add() and merge() leave alone. */
	struct view *whole;
	unsigned int needs; /* of the next pass; init() and next_pass() may change them */
	int satisfied; /* see view_end_pass() */
};

/* Only @size and add() are required, and merge() unless every pass is in time order. */
struct view_type {
	size_t size; /* of the struct that begins with the struct view */
	unsigned int needs; /* of the first pass */
	const void *data; /* for types that share their functions */

	/* Refuses a trace that cannot answer the question. */
	int (*check)(const struct view *view, struct addrtrace_error *error);
	/* Sets up a whole or a part, which starts as zeros, and frees what it holds. */
	void (*init)(struct view *view);
	void (*clear)(struct view *view);

	void (*add)(struct view *view, const struct group *group);
	/*
	 * Gets the records that are not samples, each CPU's in order. It is called on the whole,
	 * on one thread at a time, but while add() and merge() are running on others.
	 */
	void (*note)(struct view *whole, __u32 cpu, const union addrtrace_record *record);
	/* The part is cleared next, so anything may be moved out of it. */
	void (*merge)(struct view *whole, struct view *part);
	/* The memory of a part, if that grows with the keys. A large one is merged early. */
	size_t (*bytes)(const struct view *part);
	/* Is called on the whole after each pass. Returns true to ask for another. */
	bool (*next_pass)(struct view *whole);

	/* For a report: chooses and ranks the entries to show, and makes the row of one. */
	void (*section)(struct view *whole, struct section *section);
	json_t *(*row)(struct view *whole, void *entry);
};

struct view *view_new(const struct view_type *type, const struct driver *driver,
		      struct view_options options);
struct view *view_new_part(struct view *whole);
void view_free(struct view *view);

/* Says, from any thread, that the view needs no more of this pass. It must then ask for another. */
static inline void view_end_pass(struct view *view)
{
	g_atomic_int_set(&view->whole->satisfied, true);
}

#define for_each_access(name, group)                                    \
	for (const struct access *(name) = (group)->accesses,           \
				 *name##_end = (name) + (group)->count; \
	     (name) < name##_end; (name)++)

/* Orders the samples of a pass, in the same way on any number of threads. */
static inline __u64 access_position(const struct group *group, const struct access *access)
{
	return group->position + ((const union addrtrace_record *)access->sample - group->records);
}

static inline bool needs_include(unsigned int needs, enum needs need)
{
	return (needs & need) == need;
}

/* NULL unless "record --heap" has attached one. */
static inline const struct addrtrace_block *access_block(const struct group *group,
							 const struct access *access)
{
	return addrtrace_block_of((const union addrtrace_record *)access->sample,
				  group->records_end);
}

/* The rest take NEED_NAMES, and the first two NEED_VADDR. None gives NULL. */

static inline struct process *access_owner(const struct group *group, const struct access *access)
{
	return names_owner(group->names, access->thread, access->sample->vaddr);
}

static inline struct mapping *access_mapping(const struct group *group, const struct access *access)
{
	return names_mapping(group->names, access->layout, access->sample->vaddr);
}

static inline struct code access_code(const struct group *group, const struct access *access)
{
	/* Any byte of the instruction will do. */
	__u64 ip = access->sample->ip - !!(access->sample->flags & ADDRTRACE_SAMPLE_IP_NEXT);

	return code_at(names_code_mapping(group->names, access->layout, ip), ip);
}

#endif
