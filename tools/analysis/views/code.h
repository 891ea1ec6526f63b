/* SPDX-License-Identifier: GPL-2.0 */
/* Accesses by the instruction that made them, in a table of struct counted. */
#ifndef ADDRTRACE_CODE_H
#define ADDRTRACE_CODE_H

#include "analysis/report.h"

static inline struct key code_key(struct code code, __u32 detail)
{
	return (struct key){ code.offset, code.binary->id, detail };
}

static inline struct code key_code(const struct names *names, struct key key)
{
	return (struct code){ names_binary_by_id(names, key.owner), key.value };
}

/* Of two instructions with these weights, is @a the one to name? A tie goes to the lower. */
static inline bool is_busier(const struct key *a, __u64 a_weight, const struct key *b,
			     __u64 b_weight)
{
	return a_weight != b_weight ? a_weight > b_weight : key_compare(a, b) < 0;
}

/* Counts the scan's group. */
void instructions_add(struct table *instructions, struct scan *scan);
/* One key for a line, wherever it is inlined. Code without lines goes by function. */
struct key line_key(struct code code);
/* Returns the number of functions, shown or not. */
size_t functions_print(const struct table *instructions, struct report *report, const char *name,
		       const char *title);

#endif
