/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and settings as people read them. */
#ifndef ADDRTRACE_WORDS_H
#define ADDRTRACE_WORDS_H

#include <linux/addrtrace.h>
#include <stddef.h>

/* Returned by value, so that several can stand in one printf(). */
struct words {
	char text[96];
};

struct words count_words(__u64 count); /* 1,234,567 */
struct words rounded_words(__u64 count); /* 1.23M */
struct words size_words(__u64 bytes); /* 1.5 MiB */
struct words time_words(__u64 ns); /* 250 ms */
struct words event_words(const struct addrtrace_start *settings); /* loads that missed L3 */

/* These two take printable text. Free the result of shorten() with g_free(). */
size_t display_width(const char *text);
char *shorten(const char *text, size_t width);

static inline double percent(__u64 part, __u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline const char *plural(__u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
