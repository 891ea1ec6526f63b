/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One address space at one moment. A sample can be timed a little after its access, so what is
 * unmapped keeps its name until something else is put there.
 */
#ifndef ADDRTRACE_SPACE_H
#define ADDRTRACE_SPACE_H

#include "names/binary.h"
#include "names/span.h"

/* It outlives its place in the address space, so that results can point to it. */
struct mapping {
	struct span span;
	__u64 offset; /* into the file */
	struct binary *binary;
	__u32 id; /* from 1 */
	__u32 block; /* the id that it had before mremap() first moved or resized it */
	__u64 moved; /* how far it has come since then */
	__u32 prot;
	__u32 inode; /* its file's id in inodes.h, the same in every process; 0 if unknown */
	bool shared; /* MAP_SHARED: stores reach all who map that file */
	/* For a file: where the run of its mappings that this one belongs to begins. */
	__u64 origin;
	/* For memory that follows a file's mapping, and so may be its .bss. */
	struct mapping *follows;
	/* locate.c works these out on first use. */
	bool placed;
	struct binary *program; /* the executable or library that is loaded here, or NULL */
	__u64 bias; /* run-time address minus the linker's */
	struct span loaded; /* the linker's addresses for which that bias holds */
};

/* What is left of a mapping. */
struct piece {
	struct span span;
	struct mapping *mapping;
	bool unmapped;
};

/* A call of mremap() that has yet to return. */
struct remap {
	struct span from;
	GArray *pieces; /* what lay there when the call began; NULL if there is no call */
	bool stays; /* the old range remains mapped */
};

struct space {
	GArray *pieces;
	struct piece running; /* where the latest instruction was, as the next most likely is */
	const struct binary *executable; /* the first file that it mapped */
	bool has_heap;
	bool borrowed; /* since a fork: to be copied before it is changed */
};

/* Adds a mapping to @all, which owns it and gives it its id. */
struct mapping *mapping_new(GPtrArray *all, struct binary *binary, struct span span);

void space_init(struct space *space);
void space_fork(struct space *child, struct space *parent);
void space_clear(struct space *space);
void space_map(struct space *space, const struct addrtrace_sideband *entry, __u32 inode,
	       GPtrArray *all);

void space_unmap(struct space *space, const struct addrtrace_sideband *entry);
void space_begin_remap(struct space *space, const struct addrtrace_sideband *entry,
		       struct remap *remap);
void space_end_remap(struct space *space, const struct addrtrace_sideband *entry,
		     struct remap *remap, GPtrArray *all);
void remap_clear(struct remap *remap);

static inline const struct piece *space_find(const struct space *space, __u64 address)
{
	return span_find(space->pieces, sizeof(struct piece), address);
}

#endif
