/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_BOOKS_H
#define ADDRTRACE_BOOKS_H

#include <linux/addrtrace.h>
#include <stdbool.h>

static inline void books_add(struct addrtrace_books *sum, const struct addrtrace_books *books)
{
	sum->taken += books->taken;
	sum->written += books->written;
	sum->filtered += books->filtered;
	sum->invalid += books->invalid;
	sum->lost += books->lost;
}

/* For samples that were written to the stream, and left out afterwards. */
static inline void books_filter(struct addrtrace_books *books, __u64 samples)
{
	books->written -= samples;
	books->filtered += samples;
}

static inline bool books_balance(const struct addrtrace_books *books)
{
	return books->taken == books->written + books->filtered + books->invalid + books->lost;
}

#endif
