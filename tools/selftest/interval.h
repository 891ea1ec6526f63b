/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures a PEBS counter's exact interval. A walk touches one byte after another, so the distance
 * between two samples is the number of accesses from one to the other.
 */
#ifndef ADDRTRACE_INTERVAL_H
#define ADDRTRACE_INTERVAL_H

#include <linux/types.h>
#include <stdbool.h>

#define MAX_EXCESS 2

/* One counter on one CPU. */
struct intervals {
	unsigned int position, distance; /* of the last sample, and from the one before */
	__u64 held; /* distances that equalled the one before */
	__u64 fitting[2 * MAX_EXCESS + 1]; /* those of them that each excess would explain */
};

void intervals_add(struct intervals *intervals, unsigned int position, __u64 weight);
void intervals_merge(struct intervals *sum, const struct intervals *intervals);
/* Are there enough to tell? A counter whose interval varies by itself gives too few. */
bool intervals_are_known(const struct intervals *intervals);
/* Are most of them intervals that the module sets? */
bool intervals_are_as_set(const struct intervals *intervals);
/* Such as "exactly as set" or "1 longer than set". Free the result with g_free(). */
char *intervals_describe(const struct intervals *intervals);

#endif
