/* SPDX-License-Identifier: GPL-2.0 */
/* The call stacks from which the traced programs allocated, as "record --heap" logs them. */
#ifndef ADDRTRACE_SITES_H
#define ADDRTRACE_SITES_H

#include "names/locate.h"
#include "names/tasks.h"

/* A trace's further frames are ignored. */
#define SITE_MAX_FRAMES 64

struct names;

struct site {
	__u32 id; /* as in struct addrtrace_block */
	const char *label; /* of a range that a pool has named; NULL for the allocator's blocks */
	__u64 blocks; /* all that it allocated, sampled or not */
	__u64 bytes;
	size_t nr_frames;
	struct code frames[]; /* the last byte of each call, beginning with that of the allocator */
};

struct heap_books {
	bool requested; /* the trace was recorded with --heap */
	__u64 logged; /* allocations and frees */
	__u64 lost; /* the blocks that these may have concerned have site 0 */
	const char *refusal; /* a whole line on the first program that has no sites, or NULL */
};

/* NULL if the trace does not describe it. */
const struct site *names_site(const struct names *names, __u64 id);

/* Of struct site, in order of id. It is empty unless allocations were logged. */
const GPtrArray *names_sites(const struct names *names);

const struct heap_books *names_heap_books(const struct names *names);

/* The rest is for names.c. */
struct sites {
	struct arena *arena;
	struct tasks *tasks;
	struct mapping *unknown;
	GTree *by_id;
	GPtrArray *in_order;
	struct heap_books books;
};

void sites_init(struct sites *sites, struct arena *arena, struct tasks *tasks,
		struct mapping *unknown);
void sites_clear(struct sites *sites);
/* Call it for the entries in time order, and then sites_sort(). */
void sites_add(struct sites *sites, const struct addrtrace_sideband *entry);
void sites_sort(struct sites *sites);
const struct site *sites_find(const struct sites *sites, __u64 id);

#endif
