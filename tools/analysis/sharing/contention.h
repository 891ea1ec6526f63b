/* SPDX-License-Identifier: GPL-2.0 */
/* Judges one cache line from the samples on it. */
#ifndef ADDRTRACE_CONTENTION_H
#define ADDRTRACE_CONTENTION_H

#include "analysis/objects/objects.h"
#include "analysis/sharing/turns.h"

/* Keeps the absurd weights of a damaged trace from overflowing a score. */
#define MAX_SCORE 0x1p62

/* The samples of one thread, at one offset in a line, from one instruction. */
struct touch {
	struct key key;
	const struct thread *thread;
	const struct process *owner; /* of the memory */
	struct datum datum; /* only its mapping, if the line has held blocks of several sites */
	__u64 site;
	__u64 block; /* its start, or 0 */
	struct code code;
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
	unsigned int size; /* 0 if it was not recorded */
	bool knows_hitm;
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

static inline unsigned int touch_offset(const struct touch *touch)
{
	return touch->vaddr % CACHE_LINE_BYTES;
}

#endif
