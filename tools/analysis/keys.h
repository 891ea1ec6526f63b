/* SPDX-License-Identifier: GPL-2.0 */
/* What "report --by" takes. */
#ifndef ADDRTRACE_KEYS_H
#define ADDRTRACE_KEYS_H

#include "analysis/view.h"

/* The view of each key; and last, for the summary, that of the objects with fewer columns. */
#define KEY(name, ...) name##_view
extern const struct view_type
#include "analysis/keys.def"
	data_view;
#undef KEY

struct report_key {
	const char *name;
	const struct view_type *type;
	size_t top;
	bool takes_phys;
};

/* NULL past the last. */
const struct report_key *report_key_at(unsigned int index);

#endif
