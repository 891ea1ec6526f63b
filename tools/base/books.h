/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_BOOKS_H
#define ADDRTRACE_BOOKS_H

#include <linux/addrtrace.h>
#include <stdbool.h>

/* Every reason that some records give for samples that are not there. */
struct causes {
	__u8 lost; /* ADDRTRACE_LOST_* */
	__u8 halted; /* ADDRTRACE_HALTED_* */
	__u8 thinned; /* ADDRTRACE_WEIGHT_* */
};

static inline void books_add(struct addrtrace_books *sum, const struct addrtrace_books *books)
{
	sum->taken += books->taken;
	sum->written += books->written;
	sum->filtered += books->filtered;
	sum->invalid += books->invalid;
	sum->lost += books->lost;
}

static inline bool books_balance(const struct addrtrace_books *books)
{
	return books->taken == books->written + books->filtered + books->invalid + books->lost;
}

#endif
