// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "lib/file/index.h"
#include "lib/file/sources.h"

#define MEMORY_BUDGET (8 << 20)

void index_init(struct index *index)
{
	*index = (struct index){
		.pages = g_array_new(FALSE, FALSE, sizeof(struct index_page)),
		.pages_in_memory = MEMORY_BUDGET / sizeof(struct index_page),
		.spill = -1,
	};
}

void index_clear(struct index *index)
{
	g_array_unref(index->pages);
	if (index->spill >= 0)
		close(index->spill);
}

static __u64 spill_offset(const struct index *index, __u64 number)
{
	return (number - index->pages_in_memory) * sizeof(struct index_page);
}

static int store_page(struct index *index, __u64 number, const struct index_page *page,
		      struct addrtrace_error *error)
{
	if (number < index->pages_in_memory) {
		g_array_set_size(index->pages, MAX(index->pages->len, number + 1));
		g_array_index(index->pages, struct index_page, number) = *page;
		return 0;
	}
	if (index->spill < 0)
		index->spill = temporary_file(error);
	if (index->spill < 0)
		return index->spill;
	return temporary_write(index->spill, spill_offset(index, number), page, sizeof(*page),
			       error);
}

static bool load_page(const struct index *index, __u64 number, struct index_page *page)
{
	if (number >= index->pages_in_memory)
		return pread(index->spill, page, sizeof(*page), spill_offset(index, number)) ==
		       sizeof(*page);
	*page = g_array_index(index->pages, struct index_page, number);
	return true;
}

int index_append(struct index *index, struct piece_list *list, struct piece piece,
		 struct addrtrace_error *error)
{
	if (!list->count) {
		list->first_page = index->nr_pages++;
		list->last_page = list->first_page;
	} else if (list->count % PAGE_PIECES == 0) {
		int err;

		list->last.next = index->nr_pages++;
		err = store_page(index, list->last_page, &list->last, error);
		if (err)
			return err;
		list->last_page = list->last.next;
	}
	list->last.pieces[list->count++ % PAGE_PIECES] = piece;
	return 0;
}

bool index_next(const struct index *index, const struct piece_list *list,
		struct piece_cursor *cursor, struct piece *piece)
{
	if (cursor->position == list->count)
		return false;
	if (cursor->position % PAGE_PIECES == 0) {
		__u64 number = cursor->position ? cursor->page.next : list->first_page;

		if (number == list->last_page)
			cursor->page = list->last;
		else if (!load_page(index, number, &cursor->page))
			return false;
	}
	*piece = cursor->page.pieces[cursor->position++ % PAGE_PIECES];
	return true;
}
