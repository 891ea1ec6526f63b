/* SPDX-License-Identifier: GPL-2.0 */
/* Keys for instructions and source lines. */
#ifndef ADDRTRACE_CODE_H
#define ADDRTRACE_CODE_H

#include "analysis/driver.h"

static inline struct key code_key(struct code code, __u32 detail)
{
	return (struct key){ code.offset, code.binary->id, detail };
}

static inline struct code key_code(const struct driver *driver, struct key key)
{
	return (struct code){ names_binary_by_id(driver->names, key.owner), key.value };
}

/* Of two instructions with these weights, is @a the one to name? A tie goes to the lower. */
static inline bool is_busier(const struct key *a, __u64 a_weight, const struct key *b,
			     __u64 b_weight)
{
	return a_weight != b_weight ? a_weight > b_weight : key_compare(a, b) < 0;
}

/* One key for a line, wherever it is inlined. Code without lines goes by function. */
struct key line_key(struct code code);

#endif
