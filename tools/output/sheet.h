/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints rows as a table of text. It holds only the first of them, to size the columns by, and
 * shortens the longest names until a line fits the terminal.
 */
#ifndef ADDRTRACE_SHEET_H
#define ADDRTRACE_SHEET_H

#include <stdio.h>

#include "analysis/section.h"

#define MAX_COLUMNS 20

struct sheet {
	bool shows_doubt; /* it has printed a margin, or a figure that is marked as rough */
	/* The rest is sheet.c's. */
	FILE *out;
	struct column columns[MAX_COLUMNS + 1];
	const char *indent;
	json_t *held;
	size_t widths[MAX_COLUMNS];
	size_t name_width; /* to which text is shortened; 0 until the columns are sized */
};

void sheet_open(struct sheet *sheet, FILE *out, const struct column *columns, const char *indent);
/* Takes over the reference. */
void sheet_add(struct sheet *sheet, json_t *row);
void sheet_close(struct sheet *sheet);

#endif
