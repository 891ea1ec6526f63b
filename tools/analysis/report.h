/* SPDX-License-Identifier: GPL-2.0 */
/* A report, as data: a head, a section from each of its views, and notes. output/ renders it. */
#ifndef ADDRTRACE_REPORT_H
#define ADDRTRACE_REPORT_H

#include "analysis/driver.h"
#include "analysis/keys.h"
#include "analysis/section.h"

struct report {
	const struct driver *driver;
	/* What was sampled, what that stands for, and what is missing. */
	json_t *head;
	/* The same in words: for each label, an array of lines. Empty if there are no samples. */
	json_t *head_lines;
	GPtrArray *sections;
	GPtrArray *views;
};

/* Runs the views of @key, or those of the summary if it is NULL. Clear it also on failure. */
int report_make(struct report *report, struct driver *driver, const struct report_key *key,
		struct view_options options, struct addrtrace_error *error);
void report_clear(struct report *report);

/* These two give a new array of sentences. */
json_t *report_notes(const struct report *report);
/* Binaries are opened when a row needs them, so ask after the last row. */
json_t *report_binary_problems(const struct report *report);

#endif
