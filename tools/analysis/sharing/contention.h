/* SPDX-License-Identifier: GPL-2.0 */
/* Judges one cache line from the samples on it. */
#ifndef ADDRTRACE_CONTENTION_H
#define ADDRTRACE_CONTENTION_H

#include "analysis/sharing/turns.h"

/* Keeps the absurd weights of a damaged trace from overflowing a score. */
#define MAX_SCORE 0x1p62

/* Its place has held blocks of more than one site. */
#define SEVERAL_BLOCKS G_MAXUINT32

/* A heap block that a touch is in. */
struct kept_block {
	struct key key;
	struct addrtrace_block block;
};

/* The samples of one thread, at one offset in a line, from one instruction. */
struct touch {
	struct key key;
	const struct thread *thread;
	const struct layout *layout;
	struct code code;
	__u64 ip;
	__u64 vaddr;
	__u64 first_time;
	__u64 last_time;
	__u64 samples; /* these three leave out detail samples */
	__u64 loads;
	__u64 writes;
	__u64 hitm;
	__u64 weight;
	__u64 write_weight;
	__u64 detail_weight;
	__u64 hitm_weight;
	__u32 block; /* its index among the kept ones, plus 1; 0 for none; or SEVERAL_BLOCKS */
	__u8 size; /* 0 if it was not recorded */
	bool knows_hitm;
	__u16 flags; /* of its first sample, as are the place and the block */
};

struct verdict {
	__u64 score; /* roughly the transfers, and good only for ranking; 0 if it is not shared */
	__u64 conflicts;
	__u64 hitm;
	__u64 proofs; /* conflicts, or HitM that prove a write; 0 if it only changes hands */
	__u64 samples;
	unsigned int threads;
	bool same_bytes; /* true sharing */
};

/* Reorders the touches. */
struct verdict contention_judge(GPtrArray *touches, const struct turns *turns,
				struct evidence evidence);

/* Its type is 0 if there is none, and its site if it is not known. */
static inline struct addrtrace_block touch_block(const struct table *blocks,
						 const struct touch *touch)
{
	if (!touch->block || touch->block == SEVERAL_BLOCKS)
		return (struct addrtrace_block){ touch->block ? ADDRTRACE_RECORD_BLOCK : 0 };
	return ((const struct kept_block *)table_at(blocks, touch->block - 1))->block;
}

static inline unsigned int touch_offset(const struct touch *touch)
{
	return touch->vaddr % CACHE_LINE_BYTES;
}

#endif
