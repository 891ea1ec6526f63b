/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a view gives to a report. A row is a JSON object, and a table shows some of its members, so
 * the two forms cannot disagree. Rows are made on demand, since there may be millions.
 */
#ifndef ADDRTRACE_SECTION_H
#define ADDRTRACE_SECTION_H

#include "analysis/view.h"
#include "base/words.h"

/* A member with this after its name holds the margin of the member without. */
#define MARGIN_SUFFIX "_margin"

enum format {
	FORMAT_COUNT, /* 1,234,567 */
	FORMAT_ROUNDED, /* 1.23M */
	FORMAT_SIZE, /* 1.5 MiB */
	FORMAT_ID, /* 1234567 */
	FORMAT_PERCENT,
	FORMAT_RATE, /* a percentage, with a mark if its margin is wide */
	FORMAT_AVERAGE, /* with that mark too */
	FORMAT_MARGIN, /* in points; left empty where it does not matter */
	/* The rest are aligned to the left. */
	FORMAT_BAR, /* of a percentage */
	FORMAT_TEXT,
	FORMAT_PATH, /* without its directory */
};

/* A column in which no row has a value is left out. An empty one ends a list. */
struct column {
	const char *title;
	const char *member;
	enum format format;
	const struct column *group; /* instead of the above: a list to put here */
};

enum section_form {
	SECTION_TABLE,
	SECTION_FINDINGS, /* of sharing: each row has a table of its own, its "accesses" */
};

struct section {
	struct view *view;
	const char *name; /* in JSON */
	const char *title; /* NULL if it is a report's only section */
	/* The view fills in the rest. */
	enum section_form form;
	const struct column *columns;
	GPtrArray *entries; /* for row(), in order; if the view has no row(), the rows themselves */
	const char *things; /* what the rows are, as in "threads"; NULL if they are never cut off */
	size_t total; /* of those things, with a row or not */
	json_t *facts; /* an object, for what is known beside the rows */
	char *caption; /* a line that says those facts in words, or NULL */
	GPtrArray *notes; /* from section_note() */
};

/* After the driver has run. The view must outlast the section. */
struct section *section_new(struct view *view, const char *name, const char *title);
void section_free(struct section *section);
/* A new reference. @index is below entries->len. */
json_t *section_row(const struct section *section, size_t index);

/* For views: the first entries of a table, as many as the user asks for. */
void section_rank(struct section *section, const struct table *table, entry_scorer *score);
/* For views without row(). Takes over the reference. */
void section_add_row(struct section *section, json_t *row);
/* For views: a sentence for the foot of the report. */
void section_note(struct section *section, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct words margin_member(const char *member);

#endif
