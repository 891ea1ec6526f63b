// SPDX-License-Identifier: GPL-2.0
/* The second pass: the weight in each cell, and the working set and the gaps of each column. */
#include "analysis/heatmap/passes.h"

/* So that two samples in a cell of a sparse map do not look white-hot. */
#define MIN_HOTTEST 8
#define WORD_BITS   64

/* It lasts until the next record of the type that began it. */
struct open_gap {
	__u64 since;
	enum gap gap;
};

struct open_gaps {
	struct stream_notes notes; /* of the first pass, and so of the whole stream */
	struct open_gap state;
	struct open_gap weight;
};

static size_t words_per_column(const struct map *map)
{
	return (map->pages.count + WORD_BITS - 1) / WORD_BITS;
}

void map_begin_cells(struct map *map, const struct shape *shape)
{
	const struct input *input = map->view.driver->input;

	map->columns = CLAMP(g_hash_table_size(map->times) / MIN_TIMES_PER_COLUMN, 1,
			     shape->columns);
	map->columns_per_ns = map->columns / ((double)(map->last_time - map->first_time) + 1);
	map->cells = g_new0(__u64, (size_t)map->rows * map->columns);
	map->slices = g_new0(struct slice, map->columns);
	map->sampled = g_new0(__u64, words_per_column(map) * map->columns);
	map->open_gaps = g_new0(struct open_gaps, ADDRTRACE_MAX_CPUS);
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		__u32 cpu = input->summary->streams[i].start.cpu;

		map->open_gaps[cpu].notes = input->notes[cpu];
	}
}

static unsigned int column_at(const struct map *map, __u64 time)
{
	__u64 elapsed = CLAMP(time, map->first_time, map->last_time) - map->first_time;

	return MIN((unsigned int)((double)elapsed * map->columns_per_ns), map->columns - 1);
}

static unsigned int row_at(const struct map *map, const struct page *page, __u64 address)
{
	const struct band *band = map_band(map, page->band);
	__u64 depth = page->depth + (PAGE_BYTES - 1 - address % PAGE_BYTES);
	unsigned int row = (unsigned int)((double)depth * band->rows / (double)band->bytes);

	return band->first_row + MIN(row, band->rows - 1);
}

/* Most bits are set already, and looking first spares the threads a locked write. */
static void set_shared_bit(__u64 *bits, size_t index)
{
	__u64 *word = &bits[index / WORD_BITS], bit = 1ULL << index % WORD_BITS;

	if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
		__atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
}

void map_add_cells(struct map *part, const struct counted *counted)
{
	const struct map *map = (const struct map *)part->view.whole;
	size_t words = words_per_column(map);
	void *pages[GROUP_SIZE];

	table_find_all(&map->pages, counted->keys, counted->count, pages);
	for (size_t i = 0; i < counted->count; i++) {
		const struct access *access = counted->accesses[i];
		const struct page *page = pages[i];
		unsigned int column = column_at(map, access->sample->time);

		/* Only if the file has changed since the first pass. */
		if (!page)
			continue;
		set_shared_bit(&map->sampled[column * words], page->index);
		part->cells[row_at(map, page, access->sample->vaddr) * map->columns + column] +=
			access->weight;
	}
}

static void mark(struct map *map, __u64 from, __u64 to, enum gap gap)
{
	if (!gap || to < map->first_time || from > map->last_time)
		return;
	for (unsigned int i = column_at(map, from); i <= column_at(map, to); i++)
		map->slices[i].gap = MAX(map->slices[i].gap, gap);
}

static void replace_gap(struct map *map, struct open_gap *open, __u64 time, enum gap gap)
{
	mark(map, open->since, time, open->gap);
	*open = (struct open_gap){ time, gap };
}

void map_mark_gap(struct map *map, __u32 cpu, const union addrtrace_record *record)
{
	struct open_gaps *open = &map->open_gaps[cpu];
	enum gap gap = stream_notes_gap(&open->notes, record);

	if (record->type == ADDRTRACE_RECORD_LOST)
		mark(map, record->lost.time, record->lost.until, gap);
	else if (record->type == ADDRTRACE_RECORD_STATE)
		replace_gap(map, &open->state, record->state.time, gap);
	else if (record->type == ADDRTRACE_RECORD_WEIGHT)
		replace_gap(map, &open->weight, record->weight.time, gap);
}

void map_merge_cells(struct map *whole, const struct map *part)
{
	for (size_t i = 0; i < (size_t)whole->rows * whole->columns; i++)
		whole->cells[i] += part->cells[i];
}

/* No record ends the last weight, and a stream that is cut off has no closing STATE. */
static void close_gaps(struct map *map)
{
	const struct addrtrace_summary *summary = map->view.driver->input->summary;

	for (size_t i = 0; i < summary->nr_streams; i++) {
		struct open_gaps *open = &map->open_gaps[summary->streams[i].start.cpu];

		replace_gap(map, &open->state, map->last_time, GAP_NONE);
		replace_gap(map, &open->weight, map->last_time, GAP_NONE);
	}
}

static void count_working_set(struct map *map)
{
	size_t words = words_per_column(map);
	__u64 *earlier = g_new0(__u64, words);
	const __u64 *bits = map->sampled;

	for (struct slice *slice = map->slices; slice < map->slices + map->columns; slice++) {
		for (size_t i = 0; i < words; i++, bits++) {
			if (!*bits)
				continue;
			slice->pages += __builtin_popcountll(*bits);
			slice->new_pages += __builtin_popcountll(*bits & ~earlier[i]);
			earlier[i] |= *bits;
		}
	}
	g_free(earlier);
}

void map_end_cells(struct map *map)
{
	close_gaps(map);
	count_working_set(map);
	map->hottest = MIN_HOTTEST * map->lightest;
	for (size_t i = 0; i < (size_t)map->rows * map->columns; i++)
		map->hottest = MAX(map->hottest, map->cells[i]);
}
