/* SPDX-License-Identifier: GPL-2.0 */
/* Accesses by the global variable or the mapping that they fall in. */
#ifndef ADDRTRACE_DATA_H
#define ADDRTRACE_DATA_H

#include "analysis/report.h"

enum data_kinds {
	DATA_VARIABLES = 1,
	DATA_MAPPINGS = 2, /* with both, a mapping gets what is in no variable */
};

struct data {
	enum data_kinds kinds;
	bool with_code; /* name the instruction that uses each object most */
	__u64 unsure; /* the weight that is in no object, but might be with the right files */
	struct table objects;
	struct table users; /* the weight of each instruction on each object */
};

void data_init(struct data *data, enum data_kinds kinds, bool with_code);
void data_clear(struct data *data);
/* Counts the scan's group, and takes out of it what is of another kind. */
void data_add(struct data *data, struct scan *scan);
void data_print(const struct data *data, struct report *report, const char *name,
		const char *title);

#endif
