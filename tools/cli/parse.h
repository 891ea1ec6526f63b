/* SPDX-License-Identifier: GPL-2.0 */
/* Values as people type them. Letter case and surrounding blanks never matter. */
#ifndef ADDRTRACE_PARSE_H
#define ADDRTRACE_PARSE_H

#include <glib.h>
#include <linux/types.h>

/*
 * Stores the value of @text in @target and returns NULL, or else returns what is wrong with it.
 * The caller puts the option and the text before that phrase, and does not free it.
 */
typedef const char *value_parser(const char *text, void *target);

/* Returns the name with this index, counting from 0, or NULL past the last. */
typedef const char *choice_lister(unsigned int index);

struct address_range {
	__u64 from;
	__u64 to; /* first address past the range; 0 for no end */
};

value_parser parse_flag; /* bool */
value_parser parse_text; /* const char *, not empty */
value_parser parse_count; /* __u64: 4096, 0x1000, 64k (64,000), 64Ki, 1.5M, 1e6, 400,000 */
value_parser parse_positive; /* __u64: a count above zero */
value_parser parse_positive32; /* __u32: likewise */
value_parser parse_size; /* __u64 bytes above zero: 64k (65,536), 1M, 1.5GiB, 2MB */
value_parser parse_duration; /* __u64 nanoseconds: 2s, 500ms, 1.5min; a bare number is seconds */
value_parser parse_percent; /* __u32 above zero: 5, 5% */
value_parser parse_pid; /* __u32 above zero */
value_parser parse_cpus; /* struct cpus, added to: 0-3,8 */
value_parser parse_address; /* __u64, hexadecimal with or without 0x */
value_parser parse_range; /* struct address_range: FROM-TO, FROM- or FROM+SIZE */

/* Finds @text among the choices, ignoring case, '-' and '_'. Failing that, suggests or lists. */
const char *parse_choice(const char *text, choice_lister *choices, unsigned int *index);
/* The choice that @text is probably a slip for, or NULL. */
const char *closest_choice(const char *text, choice_lister *choices);
/* "a, b, c" with ", " as @separator. Free the result with g_free(). */
char *join_choices(choice_lister *choices, const char *separator);

/* Formats a parser's complaint. It lasts until the next call. */
const char *complaint(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
