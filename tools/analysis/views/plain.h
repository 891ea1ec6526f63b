/* SPDX-License-Identifier: GPL-2.0 */
/* A view that keeps a tally for each key, and ranks the keys by weight. See threads.c. */
#ifndef ADDRTRACE_PLAIN_H
#define ADDRTRACE_PLAIN_H

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/tally.h"

struct plain_key {
	/* Accesses with equal keys make one row. It runs on several threads at once. */
	struct key (*key_of)(const struct group *group, const struct access *access);
	/* Adds to the row, which holds the tally, the members that say what the key stands for. */
	void (*describe)(json_t *row, struct key key, const struct driver *driver);
	const struct column *columns;
	const char *things; /* as in "The first 20 of 96 threads" */
};

/* Initializes a struct view_type from its needs and the members of a struct plain_key. */
#define PLAIN_VIEW(pass_needs, ...)                                                          \
	{                                                                                    \
		.size = sizeof(struct plain_view), .init = plain_init, .clear = plain_clear, \
		.merge = plain_merge, .bytes = plain_bytes, .needs = (pass_needs),           \
		.data = &(const struct plain_key){ __VA_ARGS__ }, .add = plain_add,          \
		.section = plain_section, .row = plain_row,                                  \
	}

struct plain_view {
	struct view view;
	struct table table; /* of struct counted */
};

/* For PLAIN_VIEW(). */
void plain_init(struct view *view);
void plain_clear(struct view *view);
void plain_merge(struct view *whole, struct view *part);
size_t plain_bytes(const struct view *view);
void plain_add(struct view *view, const struct group *group);
void plain_section(struct view *view, struct section *section);
json_t *plain_row(struct view *view, void *entry);

#endif
