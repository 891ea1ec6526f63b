/* SPDX-License-Identifier: GPL-2.0 */
/* The values that a pointer has had over time. */
#ifndef ADDRTRACE_TIMELINE_H
#define ADDRTRACE_TIMELINE_H

#include "names/arena.h"
#include "names/span.h"

struct change {
	__u64 time;
	void *value;
};

/* It starts out zeroed. */
struct timeline {
	struct change *changes;
	size_t count;
};

/* @time must not be earlier than in the previous call. */
void timeline_set(struct timeline *timeline, struct arena *arena, __u64 time, const void *value);
/* NULL before the first change. Narrows @during to the times that have the same answer. */
void *timeline_at(const struct timeline *timeline, __u64 time, struct span *during);

static inline void *timeline_latest(const struct timeline *timeline)
{
	return timeline->count ? timeline->changes[timeline->count - 1].value : NULL;
}

#endif
