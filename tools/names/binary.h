/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a mapping maps: a file, known by its path and its build id or inode, or memory with a name
 * such as "[heap]". A file is opened only when something is asked of it.
 */
#ifndef ADDRTRACE_BINARY_H
#define ADDRTRACE_BINARY_H

#include <addrtrace/trace.h>

#include "names/arena.h"
#include "names/image.h"
#include "names/inodes.h"

#define HEAP_NAME "[heap]"

enum binary_kind {
	BINARY_FILE,
	BINARY_ANONYMOUS,
	BINARY_SPECIAL, /* heap, stack, vdso, kernel, a module, JIT code, unknown */
};

struct binary {
	__u32 id; /* from 1 */
	enum binary_kind kind;
	const char *name;
	__u8 build_id[ADDRTRACE_BUILD_ID_SIZE];
	__u32 build_id_size;
	/* For a file without a build id, if the trace has them. */
	__u32 inode; /* the id in inodes.h */
	struct addrtrace_file file;
	__u64 first_mapped;
	bool has_code; /* it was mapped executable */
	bool is_heap;
	bool is_stack; /* of a first thread */
	__u64 last_mapped; /* a serial number; 0 without a build id */
	struct binaries *all;
	struct path *path;

	/* The rest is valid once binary_image() has returned. */
	GMutex lock; /* also for placing its mappings */
	bool opened;
	bool missing; /* it is a program, and the file that was traced is not at hand */
	struct image *image;
	char *problem; /* why it is missing, or gives fewer names than it has */
	int error; /* the errno behind that, or 0 */
};

struct binaries {
	const struct addrtrace_summary *trace;
	struct elf_files files;
	struct arena arena;
	GPtrArray *by_id;
	GPtrArray *vouched; /* for an archive: names for the mappings that were given a build id */
	GTree *by_identity;
	GTree *paths;
	struct inodes inodes;
	struct binary *anonymous;
	__u64 nr_mapped;
	bool has_late_id;
};

void binaries_init(struct binaries *binaries, const struct addrtrace_summary *summary,
		   const char *root);
void binaries_clear(struct binaries *binaries);
/*
 * If a path was mapped without a build id before it was mapped with one, the two may be one binary.
 * This then returns true, and the same entries should be given again.
 */
bool binaries_start_over(struct binaries *binaries);
void binaries_renumber(struct binaries *binaries);

/* Call it for the MMAP entries in time order. */
struct binary *binary_of(struct binaries *binaries, const struct addrtrace_sideband *entry,
			 __u32 inode);
struct binary *binary_special(struct binaries *binaries, const char *name);
/* One that is like no other of its name, but for the same @number. See listing.h. */
struct binary *binary_listed(struct binaries *binaries, const char *name, __u32 number);
/* Gives one that is no file an image, which takes over these. Returns whether it could. */
bool binary_set_symbols(struct binary *binary, GArray *symbols[SYMBOL_KINDS]);
/* Its name in an archive and, if it has a build id, in the store. Free it with g_free(). */
char *binary_kept_name(const struct binary *binary);
/* The name without its directory. */
const char *binary_short_name(const struct binary *binary);

/* Between binary.c and binary-file.c. */
bool binary_path_is_ambiguous(const struct binary *binary);
bool binary_is_mapped_by(struct binary *binary, const struct addrtrace_sideband *entry);

/* For binary_image(). */
void binary_open(struct binary *binary);

static inline bool binary_is_opened(const struct binary *binary)
{
	return __atomic_load_n(&binary->opened, __ATOMIC_ACQUIRE);
}

/* NULL if it is no ELF file, or if neither the one that was traced nor a copy is at hand. */
static inline struct image *binary_image(struct binary *binary)
{
	if (G_UNLIKELY(!binary_is_opened(binary)))
		binary_open(binary);
	return binary->image;
}

#endif
