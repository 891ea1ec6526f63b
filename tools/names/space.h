/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An address space, and every layout that it has had. A sample can be timed a little after its
 * access, so what is unmapped keeps its name until something else is put there.
 */
#ifndef ADDRTRACE_SPACE_H
#define ADDRTRACE_SPACE_H

#include "names/binary.h"
#include "names/tree.h"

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
	/* It is executable and no program's file, so a JIT compiler or a copy has filled it. */
	bool generated;
	/* For such memory: a mapping of the one program whose text may have been moved into it. */
	struct mapping *beside;
	struct listing *listing; /* if it stands for one of listing.h */
	/* locate.c works these out on first use. */
	bool placed;
	bool holds_text; /* of that program */
	struct binary *program; /* the executable or library that is loaded here, or NULL */
	__u64 bias; /* run-time address minus the linker's */
	struct span loaded; /* the linker's addresses for which that bias holds */
};

/* What all address spaces of a trace have in common. */
struct spaces {
	struct node_pool pool;
	struct binaries *binaries;
	GPtrArray *mappings; /* by id */
	bool no_remaps; /* the recorder said that it could not follow munmap() and mremap() */
};

/* An address space at one moment. It never changes, so forks can share it. NULL is empty. */
struct layout;
/* A call of mremap() that has yet to return. */
struct remap;

/* It starts out zeroed. */
struct space {
	const struct layout *layout; /* the latest */
	struct tree named; /* the same, in the form that can be changed */
	struct tree mapped; /* without what has been unmapped */
	struct mapping *executable; /* the first mapping of a file */
	struct mapping *jit; /* stands for its generated code, if the trace has names for that */
	bool has_heap;
	bool has_generated_code;
};

void spaces_init(struct spaces *spaces, struct arena *arena, struct binaries *binaries);
void spaces_clear(struct spaces *spaces);
struct mapping *mapping_new(struct spaces *spaces, struct binary *binary, struct span span);

void space_fork(struct spaces *spaces, struct space *child, struct space *parent);
void space_map(struct spaces *spaces, struct space *space, const struct addrtrace_sideband *entry);
void space_unmap(struct spaces *spaces, struct space *space,
		 const struct addrtrace_sideband *entry);
const struct remap *space_begin_remap(struct spaces *spaces, struct space *space,
				      const struct addrtrace_sideband *entry);
/* @remap is NULL if the beginning of the call was not seen. */
void space_end_remap(struct spaces *spaces, struct space *space,
		     const struct addrtrace_sideband *entry, const struct remap *remap);

/* The piece or the gap that holds @address. */
struct piece layout_at(const struct layout *layout, __u64 address);
/* For a layout with generated code: what stands for that in its process, or NULL. */
struct mapping *layout_jit(const struct layout *layout);

#endif
