// SPDX-License-Identifier: GPL-2.0
/* The two passes. */
#include "analysis/heatmap/map.h"

/*
 * The second pass is in time so that a page need remember only the latest column that counted it,
 * and the first so that both give a process the same id.
 */
#define NEEDS (SCAN_TASKS | SCAN_VADDR | SCAN_IN_TIME)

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
	struct halt thinnings[ADDRTRACE_MAX_CPUS]; /* likewise, since its latest WEIGHT record */
	struct cpus ring_thins; /* their weights make up for what the ring had no room for */
};

static struct key page_key(struct access *access, const struct scan *scan,
			   G_GNUC_UNUSED void *context)
{
	access->mapping = access_mapping(scan, access);
	return (struct key){ access->sample->vaddr & -PAGE_BYTES, access_owner(scan, access)->id,
			     access->mapping->binary->id };
}

/* Gives keys to the accesses that have a weight, and drops the rest: the detail samples. */
static void set_keys(struct map *map)
{
	struct scan *scan = &map->scan;

	if (scan->detail_samples) {
		struct access *kept = scan->group;

		for (struct access *access = scan->group; access < scan->group_end; access++) {
			*kept = *access;
			kept += !!kept->weight;
		}
		scan->group_end = kept;
	}
	scan_set_keys(scan, &map->pages, page_key, NULL);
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

static void survey_access(struct map *map, const struct access *access)
{
	struct page *page = access_entry(&map->pages, access);

	if (!page->mapping) {
		page->mapping = access->mapping;
		page->first_offset = access->sample->vaddr % PAGE_BYTES;
	}
	page->weight += access->weight;
	map->lightest = MIN(map->lightest, access->weight);
	map->heaviest = MAX(map->heaviest, access->weight);
	cover(map, access->sample->time, access->sample->time);
}

void map_survey(struct map *map)
{
	struct scan *scan = &map->scan;
	__u64 from, to, previous = 0;

	table_init(&map->pages, sizeof(struct page));
	map->first_time = G_MAXUINT64;
	map->lightest = G_MAXUINT64;
	scan->note = cover_loss;
	scan->context = map;
	scan_start(scan, NEEDS);
	while (scan_next(scan)) {
		set_keys(map);
		for (struct access *access = scan->group; access < scan->group_end; access++) {
			survey_access(map, access);
			map->distinct_times += access->sample->time != previous;
			previous = access->sample->time;
		}
	}

	filter_window(&scan->input.filter, scan->input.summary, &from, &to);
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

static void move_on(const struct filling *filling, struct halt *halt, __u64 time, enum gap gap)
{
	mark(filling, halt->since, time, halt->gap);
	*halt = (struct halt){ time, gap };
}

static void mark_gaps(void *context, __u32 cpu, const union addrtrace_record *record)
{
	struct filling *filling = context;

	if (record->type == ADDRTRACE_RECORD_LOST) {
		bool thinned = record->lost.causes == ADDRTRACE_LOST_RING_FULL &&
			       cpus_has(&filling->ring_thins, cpu);

		mark(filling, record->lost.time, record->lost.until,
		     thinned ? GAP_THINNED : GAP_LOST);
	} else if (record->type == ADDRTRACE_RECORD_STATE) {
		move_on(filling, &filling->halts[cpu], record->state.time,
			gap_of(record->state.halted));
	} else if (record->type == ADDRTRACE_RECORD_WEIGHT) {
		move_on(filling, &filling->thinnings[cpu], record->weight.time,
			record->weight.causes ? GAP_THINNED : GAP_NONE);
	}
}

static unsigned int row_at(const struct map *map, const struct page *page, __u64 address)
{
	const struct band *band = map_band(map, page->band);
	__u64 depth = page->depth + (PAGE_BYTES - 1 - address % PAGE_BYTES);
	unsigned int row = (unsigned int)((double)depth * band->rows / (double)band->bytes);

	return band->first_row + MIN(row, band->rows - 1);
}

static void count_working_set(struct map *map, struct page *page, unsigned int column)
{
	map->slices[column].pages += page->columns_seen <= column;
	map->slices[column].new_pages += !page->columns_seen;
	page->columns_seen = MAX(page->columns_seen, column + 1);
}

static void plot_group(const struct filling *filling)
{
	struct map *map = filling->map;
	struct scan *scan = &map->scan;
	__u64 *cells[SCAN_GROUP], weights[SCAN_GROUP];
	size_t count = 0;

	set_keys(map);
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		struct page *page = access_find(&map->pages, access);
		unsigned int column = column_at(filling, access->sample->time);

		/* Only if the file has changed since the survey. */
		if (!page)
			continue;
		count_working_set(map, page, column);
		weights[count] = access->weight;
		cells[count++] =
			&map->cells[row_at(map, page, access->sample->vaddr) * map->columns +
				    column];
	}
	for (size_t i = 0; i < count; i++) {
		*cells[i] += weights[i];
		map->hottest = MAX(map->hottest, *cells[i]);
	}
}

void map_fill(struct map *map, const struct shape *shape)
{
	g_autofree struct filling *filling = g_new0(struct filling, 1);
	struct scan *scan = &map->scan;

	/* A batch of samples can share one time; finer columns would show false gaps. */
	map->columns = CLAMP(map->distinct_times / 2, 1, shape->columns);
	map_lay_out(map, shape);
	map->cells = g_new0(__u64, (size_t)map->rows * map->columns);
	map->slices = g_new0(struct slice, map->columns);
	map->hottest = MIN_HOTTEST * map->lightest;
	filling->map = map;
	filling->columns_per_ns = map->columns / ((double)(map->last_time - map->first_time) + 1);
	for (unsigned int cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++)
		if (scan->input.notes[cpu].thinning_causes & ADDRTRACE_WEIGHT_RING)
			cpus_add(&filling->ring_thins, cpu);

	scan->note = mark_gaps;
	scan->context = filling;
	scan_start(scan, NEEDS);
	while (scan_next(scan))
		plot_group(filling);
	scan->note = NULL;
	/* No record ends the last weight, and a stream that is cut off has no closing STATE. */
	for (unsigned int cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++) {
		move_on(filling, &filling->halts[cpu], map->last_time, GAP_NONE);
		move_on(filling, &filling->thinnings[cpu], map->last_time, GAP_NONE);
	}
}

void map_clear(struct map *map)
{
	g_clear_pointer(&map->slices, g_free);
	g_clear_pointer(&map->cells, g_free);
	g_clear_pointer(&map->bands, g_array_unref);
	table_clear(&map->pages);
}
