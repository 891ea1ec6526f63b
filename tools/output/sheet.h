/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report's rows are JSON objects. A sheet prints them as they are, or as a table of some of their
 * members, so the two forms cannot disagree. It holds only a few rows at a time.
 */
#ifndef ADDRTRACE_SHEET_H
#define ADDRTRACE_SHEET_H

#include <jansson.h>
#include <stdbool.h>

#include "base/words.h"

#define MAX_COLUMNS 20
/* A member with this after its name holds the margin of the member without. */
#define MARGIN_SUFFIX "_margin"

enum format {
	FORMAT_COUNT,
	FORMAT_ROUNDED,
	FORMAT_SIZE,
	FORMAT_ID,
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

struct sheet {
	struct column columns[MAX_COLUMNS + 1]; /* none for JSON */
	const char *indent;
	json_t *held;
	size_t count;
	size_t widths[MAX_COLUMNS];
	bool *shows_doubt; /* if not NULL, it is set when a margin or a mark is printed */
};

void sheet_open_table(struct sheet *sheet, const struct column *columns, const char *indent);
/* Continues an object on stdout with an array called @name. */
void sheet_open_json(struct sheet *sheet, const char *name);
/* Takes over the reference. */
void sheet_add(struct sheet *sheet, json_t *row);
void sheet_close(struct sheet *sheet);

struct words margin_member(const char *member);

/* Continues an object on stdout with the members of @object, and releases it. */
void print_members(json_t *object, bool first);

#endif
