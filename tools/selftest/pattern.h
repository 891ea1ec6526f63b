/* SPDX-License-Identifier: GPL-2.0 */
/* Loops whose every access is known, and the memory that they run on. */
#ifndef ADDRTRACE_PATTERN_H
#define ADDRTRACE_PATTERN_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/enums.h"

#define PATTERN_PAGE 4096
#define SPLIT_LOADS  4
#define WALK_BYTES   (4 * PATTERN_PAGE)
/* A pattern makes a multiple of this many accesses at a time. */
#define BURST 4096

enum pattern {
	PATTERN_HOT, /* loads of one word */
	PATTERN_COLD, /* loads of more lines than one set of any L1 cache holds */
	PATTERN_FLUSHED, /* loads of lines that no cache holds */
	PATTERN_SPLIT, /* one loop of SPLIT_LOADS loads, each of its own word */
	PATTERN_LOAD_WALK, /* loads of one byte after another */
	PATTERN_HOT_STORE, /* the first that stores */
	PATTERN_COLD_STORE,
	PATTERN_STORE_WALK,
	PATTERN_COUNT
};

/* Sets of patterns have a bit for each. */
#define PATTERN_SET(name) (1U << PATTERN_##name)
#define STORE_PATTERNS	  (PATTERN_SET(COUNT) - PATTERN_SET(HOT_STORE))
#define LOAD_PATTERNS	  (PATTERN_SET(HOT_STORE) - 1)
#define WALK_PATTERNS	  (PATTERN_SET(LOAD_WALK) | PATTERN_SET(STORE_WALK))

/* The first member that is at least @from, or -1. */
static inline int patterns_next(unsigned int set, int from)
{
	return __builtin_ffs(set >> from << from) - 1;
}

#define for_each_pattern(pattern, set)                            \
	for (int pattern = patterns_next(set, 0); (pattern) >= 0; \
	     (pattern) = patterns_next(set, (pattern) + 1))

struct loop {
	__u64 access; /* the first instruction */
	__u64 end;
};

/* The memory of some threads. No two of them use the same cache line. */
struct arena {
	char *memory;
	size_t size;
	size_t threads;
	struct loop loops[PATTERN_COUNT];
};

/* What an address tells of the access. */
struct access {
	size_t thread;
	enum pattern pattern;
	unsigned int position; /* which load of the split loop, or which byte of a walk */
	__u64 ip;
};

namer pattern_name;

/* Returns false with errno set. */
bool arena_map(struct arena *arena, size_t threads);
void arena_unmap(struct arena *arena);
/* Each thread does this for itself, so that no other core has ever written its lines. */
void arena_lay_out(const struct arena *arena, size_t thread);
/* Returns false if no pattern touches exactly this address. */
bool arena_find(const struct arena *arena, __u64 address, struct access *access);

void pattern_run(const struct arena *arena, size_t thread, enum pattern pattern, __u64 accesses);

static inline bool pattern_stores(enum pattern pattern)
{
	return STORE_PATTERNS >> pattern & 1;
}

static inline bool loop_holds(struct loop loop, __u64 ip)
{
	return loop.access <= ip && ip < loop.end;
}

#endif
