/* SPDX-License-Identifier: GPL-2.0 */
/* What --by symbol, --by mapping and --by object count, in data.c, and show, in data-rows.c. */
#ifndef ADDRTRACE_DATA_H
#define ADDRTRACE_DATA_H

#include "analysis/objects/objects.h"
#include "analysis/tally.h"

struct kinds {
	bool variables;
	bool mappings; /* with both, every object counts, and a mapping gets what is in none */
	const struct column *columns;
	const char *things;
};

/*
 * A variable or another object is one region in all the processes that have it, and a mapping is
 * one process's. The key of a variable has no detail, and that of another object only its id.
 */
struct region {
	struct key key;
	struct span extent; /* as if mremap() had not moved it */
	const struct mapping *latest; /* of those that were sampled */
	__u32 index; /* in the table */
	struct tally tally;
	const struct symbol *variable;
	/* These two are set once the section is made. */
	const struct part *busiest_code;
	const struct part *busiest_type;
};

/* The weight that one instruction, or one type, has in a region. */
struct part {
	struct key key; /* a type's has its id and no owner; the detail is the region's index */
	__u64 weight;
};

struct data {
	struct view view;
	const struct kinds *kinds;
	bool with_code; /* name the instruction that uses each region most */
	__u64 unsure; /* the weight that is in no region, but might be with the right files */
	struct naming naming;
	struct table regions;
	struct table parts;
};

extern const struct column variable_columns[], mapping_columns[], object_columns[],
	summary_columns[];

void data_section(struct view *view, struct section *section);
json_t *data_row(struct view *view, void *entry);

#endif
