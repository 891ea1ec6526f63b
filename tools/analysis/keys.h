/* SPDX-License-Identifier: GPL-2.0 */
/* What "report --by" takes. */
#ifndef ADDRTRACE_KEYS_H
#define ADDRTRACE_KEYS_H

#include "analysis/view.h"

/*
 * In the order of the help. A row is the key's name, its number of rows unless --top is given (0
 * for all), and whether --phys goes with it. The key NAME is the view NAME_view.
 */
#define REPORT_KEYS(KEY)         \
	KEY(level, 0, false)     \
	KEY(function, 20, false) \
	KEY(line, 20, false)     \
	KEY(object, 20, false)   \
	KEY(type, 20, false)     \
	KEY(field, 20, false)    \
	KEY(symbol, 20, false)   \
	KEY(mapping, 20, false)  \
	KEY(page, 20, true)      \
	KEY(hugepage, 20, true)  \
	KEY(cacheline, 20, true) \
	KEY(node, 0, true)       \
	KEY(thread, 20, false)   \
	KEY(cpu, 0, false)       \
	KEY(sharing, 10, true)

#define DECLARE_VIEW(name, top, takes_phys) extern const struct view_type name##_view;
REPORT_KEYS(DECLARE_VIEW)

/* Objects, with fewer columns: for the summary. */
extern const struct view_type data_view;

struct report_key {
	const char *name;
	const struct view_type *type;
	size_t top;
	bool takes_phys;
};

/* NULL past the last. */
const struct report_key *report_key_at(unsigned int index);

#endif
