/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a mapping maps: a file, known by its path and its build id or inode, or memory with a name
 * such as "[heap]". A file is opened only when something is asked of it. Binaries last until the
 * program ends.
 */
#ifndef ADDRTRACE_BINARY_H
#define ADDRTRACE_BINARY_H

#include <glib.h>

#include <addrtrace/trace.h>

enum binary_kind {
	BINARY_FILE,
	BINARY_ANONYMOUS,
	BINARY_SPECIAL, /* heap, stack, vdso, kernel, unknown */
};

struct binary {
	__u32 id; /* from 1 */
	enum binary_kind kind;
	const char *name;
	const __u8 *build_id;
	size_t build_id_size;
	/* For a file without a build id, if the trace has them. */
	__u32 inode; /* the id in inodes.h */
	struct addrtrace_file file;
	__u64 first_mapped;
	bool has_code; /* it was mapped executable */
	bool opened;
	bool missing; /* it is a program, and the file that was traced is not at hand */
	struct image *image;
};

/* Where to look for the files that a trace names, if not under "/". */
extern const char *binary_root;

/* Call it before each replay of the sideband. */
void binaries_start(const struct addrtrace_summary *summary,
		    const struct addrtrace_sideband *entries, size_t count);
/* Call it for the MMAP entries in time order. */
struct binary *binary_of(const struct addrtrace_sideband *entry, __u32 inode);
struct binary *binary_special(const char *name);
struct binary *binary_by_id(__u32 id);
/* The name without its directory. */
const char *binary_short_name(const struct binary *binary);

/* NULL if it is no ELF file, or not the one that was traced; the latter is reported once. */
struct image *binary_image(struct binary *binary);
/* What has been reported so far. */
const GPtrArray *binary_problems(void);

#endif
