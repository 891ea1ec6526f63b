// SPDX-License-Identifier: GPL-2.0
#include "names/timeline.h"

#include <string.h>

void timeline_set(struct timeline *timeline, struct arena *arena, __u64 time, const void *value)
{
	const struct change *old = timeline->changes;
	size_t count = timeline->count;

	if (count && old[count - 1].time == time) {
		count--;
	} else if (!(count & (count - 1))) {
		/* The array is full whenever its length is a power of two. */
		timeline->changes = arena_alloc(arena, (2 * count ?: 1) * sizeof(*old));
		if (count)
			memcpy(timeline->changes, old, count * sizeof(*old));
	}
	timeline->changes[count] = (struct change){ time, (void *)value };
	timeline->count = count + 1;
}

void *timeline_at(const struct timeline *timeline, __u64 time, struct span *during)
{
	size_t next = 0, end = timeline->count;

	while (next < end) {
		size_t middle = (next + end) / 2;

		if (timeline->changes[middle].time <= time)
			next = middle + 1;
		else
			end = middle;
	}
	if (next < timeline->count)
		during->to = MIN(during->to, timeline->changes[next].time);
	if (!next)
		return NULL;
	during->from = MAX(during->from, timeline->changes[next - 1].time);
	return timeline->changes[next - 1].value;
}
