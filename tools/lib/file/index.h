/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each CPU's records lie, as lists of pieces. A long trace of many CPUs has millions, so the
 * lists are chains of pages, and the pages past a budget go to a temporary file.
 */
#ifndef ADDRTRACE_INDEX_H
#define ADDRTRACE_INDEX_H

#include "lib/file/format.h"

#define PAGE_PIECES 31

/* A chunk, or a run of records in a file that cat saved. */
struct piece {
	__u64 offset;
	__u32 count;
	__u32 source;
};

struct index_page {
	__u64 next;
	struct piece pieces[PAGE_PIECES];
};

struct index {
	GArray *pages;
	size_t pages_in_memory; /* at most */
	__u64 nr_pages;
	int spill;
};

struct piece_list {
	__u64 count;
	__u64 first_page;
	__u64 last_page;
	struct index_page last; /* is stored only once it is full */
};

struct piece_cursor {
	__u64 position; /* zero it to go to the start */
	struct index_page page;
};

void index_init(struct index *index);
void index_clear(struct index *index);
int index_append(struct index *index, struct piece_list *list, struct piece piece,
		 struct addrtrace_error *error);
/* Returns false at the end of the list, or if the temporary file cannot be read. */
bool index_next(const struct index *index, const struct piece_list *list,
		struct piece_cursor *cursor, struct piece *piece);

#endif
