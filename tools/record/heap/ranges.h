/* SPDX-License-Identifier: GPL-2.0 */
/* Blocks of any size and alignment, in a tree. Times are the TSC's. */
#ifndef ADDRTRACE_RANGES_H
#define ADDRTRACE_RANGES_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#define REMEMBERED_RANGES 64

struct block {
	__u64 start;
	__u64 size;
	__u32 site; /* the process's own number for it; 0 if there is no block */
};

/* What lay at an address, all through some interval. */
struct finding {
	struct block block;
	bool in_doubt;
};

/* The bytes that all processes' blocks and sites may still take. It can run below zero. */
struct allowance {
	__s64 left;
};

struct range {
	struct block block;
	__u64 changed;
};

struct ranges {
	struct allowance *allowance;
	GTree *tree; /* of struct range, which never overlap */
	size_t count;
	struct range removed[REMEMBERED_RANGES];
	size_t nr_removed;
};

typedef bool block_test(const void *context, __u64 start);

static inline bool block_holds(const struct block *block, __u64 address)
{
	return address - block->start < block->size;
}

/* Two blocks at one address mean that a free was missed. */
static inline void finding_add(struct finding *finding, struct block block)
{
	finding->in_doubt |= finding->block.site != 0;
	finding->block = block;
}

void ranges_init(struct ranges *ranges, struct allowance *allowance);
void ranges_copy(struct ranges *copy, const struct ranges *ranges);
void ranges_clear(struct ranges *ranges);
/* It replaces those that it overlaps. */
void ranges_add(struct ranges *ranges, struct block block, __u64 time);
/* Removes and returns the block that begins at @start, if there is one. */
struct block ranges_take(struct ranges *ranges, __u64 start, __u64 time);
void ranges_remove_overlaps(struct ranges *ranges, struct block block, __u64 time);
void ranges_remove_if(struct ranges *ranges, block_test *test, const void *context, __u64 time);
/* Adds what is at @address to @finding, which is in doubt if that has changed after @since. */
void ranges_find(const struct ranges *ranges, __u64 address, __u64 since, struct finding *finding);

#endif
