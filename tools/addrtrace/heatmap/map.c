// SPDX-License-Identifier: GPL-2.0
/* The two passes. */
#include "map.h"

#include "analysis/queue.h"

/* So that two samples in a cell of a sparse map do not look white-hot. */
#define MIN_HOTTEST 8

/* Where a CPU has stood since its latest STATE record. */
struct halt {
	__u64 since;
	enum gap gap;
};

struct filling {
	struct map *map;
	double columns_per_ns;
	struct halt halts[ADDRTRACE_MAX_CPUS];
};

static void set_key(struct queued *queued, const struct scan *scan,
		    G_GNUC_UNUSED const void *context)
{
	queued->mapping = access_mapping(scan, &queued->access);
	queued->key = (struct key){ queued->access.sample->vaddr & -PAGE_BYTES,
				    access_owner(scan, &queued->access)->id,
				    queued->mapping->binary->id };
}

static void cover(struct map *map, __u64 from, __u64 to)
{
	map->first_time = MIN(map->first_time, from);
	map->last_time = MAX(map->last_time, to);
}

/* Loss before the first sample or after the last is to be seen too. */
static void cover_loss(void *context, G_GNUC_UNUSED __u32 cpu, const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_LOST)
		cover(context, record->lost.time, record->lost.until);
}

void map_survey(struct map *map)
{
	struct scan *scan = &map->scan;
	__u64 from, to, previous = 0;
	struct queue queue = { scan, &map->pages };
	const struct queued *next;

	table_init(&map->pages, sizeof(struct page));
	map->first_time = G_MAXUINT64;
	scan->note = cover_loss;
	scan->context = map;
	scan_start(scan, SCAN_TASKS);
	while ((next = queue_next(&queue, set_key))) {
		struct page *page = table_entry(&map->pages, next->key);

		if (!page->mapping) {
			page->mapping = next->mapping;
			page->first_offset = next->sample.vaddr % PAGE_BYTES;
		}
		page->weight += next->access.weight;
		cover(map, next->sample.time, next->sample.time);
		map->distinct_times += next->sample.time != previous;
		previous = next->sample.time;
	}
	map->tasks = g_steal_pointer(&scan->tasks);

	filter_window(scan->input.summary, &from, &to);
	map->first_time = MAX(map->first_time, from);
	map->last_time = MAX(MIN(map->last_time, to), map->first_time);
}

static unsigned int column_at(const struct filling *filling, __u64 time)
{
	const struct map *map = filling->map;
	__u64 elapsed = CLAMP(time, map->first_time, map->last_time) - map->first_time;

	return MIN((unsigned int)((double)elapsed * filling->columns_per_ns), map->columns - 1);
}

static void mark(const struct filling *filling, __u64 from, __u64 to, enum gap gap)
{
	struct map *map = filling->map;

	if (!gap || to < map->first_time || from > map->last_time)
		return;
	for (unsigned int i = column_at(filling, from); i <= column_at(filling, to); i++)
		map->slices[i].gap = MAX(map->slices[i].gap, gap);
}

/* A CPU that is offline, or has ended, runs nothing that could be missed. */
static enum gap gap_of(unsigned int halted)
{
	if (halted & (ADDRTRACE_HALTED_OFFLINE | ADDRTRACE_HALTED_ENDED))
		return GAP_NONE;
	if (halted & ADDRTRACE_HALTED_UNAVAILABLE)
		return GAP_LOST;
	if (halted & (ADDRTRACE_HALTED_PAUSED | ADDRTRACE_HALTED_SUSPENDED))
		return GAP_PAUSED;
	return halted & ADDRTRACE_HALTED_THROTTLED ? GAP_THROTTLED : GAP_NONE;
}

static void mark_gaps(void *context, __u32 cpu, const union addrtrace_record *record)
{
	struct filling *filling = context;
	struct halt *halt = &filling->halts[cpu];

	if (record->type == ADDRTRACE_RECORD_LOST) {
		mark(filling, record->lost.time, record->lost.until, GAP_LOST);
	} else if (record->type == ADDRTRACE_RECORD_STATE) {
		mark(filling, halt->since, record->state.time, halt->gap);
		*halt = (struct halt){ record->state.time, gap_of(record->state.halted) };
	}
}

static void plot(struct map *map, struct page *page, __u64 address, unsigned int column)
{
	const struct band *band = map_band(map, page->band);
	__u64 depth = page->depth + (PAGE_BYTES - 1 - address % PAGE_BYTES);
	unsigned int row = (unsigned int)((double)depth * band->rows / (double)band->bytes);
	__u32 *cell =
		&map->cells[(band->first_row + MIN(row, band->rows - 1)) * map->columns + column];

	*cell += *cell < G_MAXUINT32;
	map->hottest = MAX(map->hottest, *cell);
	map->slices[column].pages += page->columns_seen <= column;
	map->slices[column].new_pages += !page->columns_seen;
	page->columns_seen = MAX(page->columns_seen, column + 1);
}

void map_fill(struct map *map, const struct shape *shape)
{
	g_autofree struct filling *filling = g_new0(struct filling, 1);
	struct scan *scan = &map->scan;
	struct queue queue = { scan, &map->pages };
	const struct queued *next;

	/* A batch of samples can share one time; finer columns would show false gaps. */
	map->columns = CLAMP(map->distinct_times / 2, 1, shape->columns);
	map_lay_out(map, shape);
	map->cells = g_new0(__u32, (size_t)map->rows * map->columns);
	map->slices = g_new0(struct slice, map->columns);
	map->hottest = MIN_HOTTEST;
	filling->map = map;
	filling->columns_per_ns = map->columns / ((double)(map->last_time - map->first_time) + 1);

	scan->note = mark_gaps;
	scan->context = filling;
	scan_start(scan, SCAN_TASKS);
	while ((next = queue_next(&queue, set_key))) {
		struct page *page = table_find(&map->pages, next->key);

		if (page)
			plot(map, page, next->sample.vaddr, column_at(filling, next->sample.time));
	}
	scan->note = NULL;
	/* A stream that is cut off has no closing STATE. */
	for (unsigned int cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++)
		mark(filling, filling->halts[cpu].since, map->last_time, filling->halts[cpu].gap);
}

void map_clear(struct map *map)
{
	g_clear_pointer(&map->slices, g_free);
	g_clear_pointer(&map->cells, g_free);
	g_clear_pointer(&map->bands, g_array_unref);
	g_clear_pointer(&map->tasks, tasks_free);
	table_clear(&map->pages);
}
