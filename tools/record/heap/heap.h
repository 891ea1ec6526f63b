/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of one process's heap, at the moment up to which its log has been read. */
#ifndef ADDRTRACE_HEAP_H
#define ADDRTRACE_HEAP_H

#include "record/heap/blocks.h"
#include "record/heap/stacks.h"

struct heap {
	struct blocks *blocks;
	struct ranges named;
	struct stacks stacks;
	__u64 time; /* on the TSC, as all times here are */
	/* From this time on some blocks may be missing, so no address is known to be in none. */
	__u64 incomplete_from;
	/* Until this time frees were lost, of blocks that have these bits. NULL if none were. */
	__u64 doubt_until;
	__u64 *doubted;
};

struct heap *heap_new(struct allowance *allowance);
struct heap *heap_fork(struct heap *heap);
/* Makes a fork's @copy doubt what @heap has lost by now. */
void heap_inherit_losses(struct heap *copy, const struct heap *heap);
/* The block may or may not be there, so its addresses get no name. */
void heap_blur(struct heap *heap, struct block block, __u64 time);
void heap_free(struct heap *heap);

/* Events were lost between two times. @frees has HEAP_LOST_BITS. */
void heap_note_loss(struct heap *heap, __u64 from, __u64 until, const __u64 *frees);
/* Forgets the blocks that are in doubt, once the loss has passed. */
void heap_settle(struct heap *heap);
/* Forgets every block, for good. */
void heap_abandon(struct heap *heap);

/* What lay at @address from @since until the heap's time. */
struct finding heap_find(const struct heap *heap, __u64 address, __u64 since);

void heap_allocate(struct heap *heap, __u64 start, __u64 size, __u32 site, __u64 time);
/* Returns the block, if it was known. */
struct block heap_release(struct heap *heap, __u64 start, __u64 time);

#endif
