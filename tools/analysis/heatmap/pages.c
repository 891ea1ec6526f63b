// SPDX-License-Identifier: GPL-2.0
/* The first pass: which pages were sampled, and over what time. */
#include "analysis/heatmap/passes.h"

#define MAX_TIMES (MIN_TIMES_PER_COLUMN * MAP_MAX_COLUMNS)

static bool comes_first(const struct page *page, __u64 time, __u64 position)
{
	return !page->mapping || time < page->first_time ||
	       (time == page->first_time && position < page->first_position);
}

static void add_site(struct page *page, __u32 site, bool has_small_blocks)
{
	page->has_small_blocks |= has_small_blocks;
	if (site)
		page->site = page->site && page->site != site ? SEVERAL_SITES : site;
}

static void add_time(struct map *map, __u64 time)
{
	if (g_hash_table_size(map->times) < MAX_TIMES)
		g_hash_table_add(map->times, GSIZE_TO_POINTER(time));
}

void map_add_pages(struct map *map, const struct group *group, const struct counted *counted)
{
	__u64 lightest = map->lightest, heaviest = map->heaviest;
	__u64 first_time = map->first_time, last_time = map->last_time;
	void *pages[GROUP_SIZE];

	table_entries(&map->pages, counted->keys, counted->count, pages);
	for (size_t i = 0; i < counted->count; i++) {
		const struct access *access = counted->accesses[i];
		struct page *page = pages[i];
		__u64 time = access->sample->time;
		const struct addrtrace_block *block = access_block(group, access);

		if (block && block->site)
			add_site(page, block->site, block->size < LARGE_BYTES);
		if (comes_first(page, time, access_position(group, access))) {
			page->first_time = time;
			page->first_position = access_position(group, access);
			page->mapping = counted->mappings[i];
			page->first_offset = access->sample->vaddr % PAGE_BYTES;
			first_time = MIN(first_time, time);
		}
		page->weight += access->weight;
		lightest = MIN(lightest, access->weight);
		heaviest = MAX(heaviest, access->weight);
		last_time = MAX(last_time, time);
	}
	map->lightest = lightest;
	map->heaviest = heaviest;
	map->first_time = first_time;
	map->last_time = last_time;
	if (g_hash_table_size(map->times) < MAX_TIMES) {
		for (size_t i = 0; i < counted->count; i++)
			add_time(map, counted->accesses[i]->sample->time);
	}
}

void map_note_loss(struct map *map, const struct addrtrace_lost *lost)
{
	map->losses.from = MIN(map->losses.from, lost->time);
	map->losses.to = MAX(map->losses.to, lost->until);
}

static void merge_page(void *sum, const void *part)
{
	struct page *page = sum, other = *(const struct page *)part;

	if (comes_first(page, other.first_time, other.first_position)) {
		other = *page;
		*page = *(const struct page *)part;
	}
	page->weight += other.weight;
	add_site(page, other.site, other.has_small_blocks);
}

void map_merge_pages(struct map *whole, struct map *part)
{
	GHashTableIter times;
	void *time;

	table_merge(&whole->pages, &part->pages, merge_page);
	whole->lightest = MIN(whole->lightest, part->lightest);
	whole->heaviest = MAX(whole->heaviest, part->heaviest);
	whole->first_time = MIN(whole->first_time, part->first_time);
	whole->last_time = MAX(whole->last_time, part->last_time);
	g_hash_table_iter_init(&times, part->times);
	while (g_hash_table_iter_next(&times, &time, NULL))
		add_time(whole, GPOINTER_TO_SIZE(time));
}

/* Loss before the first sample or after the last is to be seen too. */
void map_end_pages(struct map *map)
{
	const struct input *input = map->view.driver->input;
	__u64 from, to;

	filter_window(&input->filter, input->summary, &from, &to);
	map->first_time = MAX(MIN(map->first_time, map->losses.from), from);
	map->last_time = MAX(MIN(MAX(map->last_time, map->losses.to), to), map->first_time);
}
