/* SPDX-License-Identifier: GPL-2.0 */
/* Spans of addresses or times, and look-up in a sorted GArray of structures that begin with one. */
#ifndef ADDRTRACE_SPAN_H
#define ADDRTRACE_SPAN_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#define PAGE_BYTES 4096ULL

struct span {
	__u64 from;
	__u64 to; /* first address past it */
};

static inline bool span_holds(const struct span *span, __u64 address)
{
	return address - span->from < span->to - span->from;
}

static inline struct span span_intersect(struct span a, struct span b)
{
	return (struct span){ MAX(a.from, b.from), MIN(a.to, b.to) };
}

/* Narrows @span to the side of @other on which @address lies. */
static inline void span_exclude(struct span *span, struct span other, __u64 address)
{
	if (address < other.from)
		span->to = MIN(span->to, other.from);
	else
		span->from = MAX(span->from, other.to);
}

static inline int span_compare(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->from > b->from) - (a->from < b->from);
}

static inline struct span *span_at(const GArray *array, size_t size, size_t index)
{
	return (struct span *)(array->data + index * size);
}

/*
 * The index of the first span that ends after @address, or the array's length. Sampled addresses
 * are unpredictable, so the search is written to compile without branches.
 */
static inline size_t span_search(const GArray *array, size_t size, __u64 address)
{
	size_t first = 0, count = array->len;

	if (!count)
		return 0;
	while (count > 1) {
		size_t half = count / 2;

		first += span_at(array, size, first + half - 1)->to <= address ? half : 0;
		count -= half;
	}
	return first + (span_at(array, size, first)->to <= address);
}

static inline void *span_find(const GArray *array, size_t size, __u64 address)
{
	size_t index = span_search(array, size, address);

	if (index == array->len || span_at(array, size, index)->from > address)
		return NULL;
	return span_at(array, size, index);
}

#endif
