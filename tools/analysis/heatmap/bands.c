// SPDX-License-Identifier: GPL-2.0
/* Sorts the sampled pages into bands, folds the gaps between them, and shares out the rows. */
#include <math.h>

#include "analysis/heatmap/passes.h"
#include "analysis/heatmap/sites.h"

/* A run gets a band of its own if it has one of these parts of the samples or of the pages. */
#define MIN_SAMPLES 0.005
#define MIN_PAGES   0.1
/* Anonymous areas are joined if the last band would otherwise get more than this part. */
#define MAX_LEFT_OVER 0.1
/* A gap is folded if it would take more than this part of its band, and is not tiny. */
#define MAX_GAP		 0.125
#define MIN_FOLDED_BYTES (64ULL << 10)
#define MAX_FOLDS	 16
/* How much a band's height follows its size, and not its samples. */
#define SIZE_BIAS 0.75

/* Neighbouring pages of one name. */
struct run {
	struct page **pages;
	size_t count;
	const struct process *process;
	const struct binary *binary;
	const struct symbol *variable;
	const char *site; /* of a large block */
	__u64 lowest; /* the start of the lowest mapping in it */
	__u64 first_time; /* of its process's samples */
	__u64 weight;
	double importance;
	bool chosen;
};

static int compare_pages(const void *left, const void *right)
{
	const struct page *a = *(struct page **)left, *b = *(struct page **)right;

	if (a->key.owner != b->key.owner)
		return a->key.owner < b->key.owner ? -1 : 1;
	if (a->binary != b->binary)
		return a->binary->id < b->binary->id ? -1 : 1;
	if (a->key.value != b->key.value)
		return a->key.value > b->key.value ? -1 : 1;
	/* One address has been two things in turn, such as a file's page and then its .bss. */
	if (a->first_time != b->first_time)
		return a->first_time < b->first_time ? -1 : 1;
	return key_compare(&a->key, &b->key);
}

static GPtrArray *sorted_pages(const struct map *map)
{
	GPtrArray *pages = g_ptr_array_sized_new(map->pages.count);

	for (size_t i = 0; i < map->pages.count; i++) {
		struct page *page = table_at(&map->pages, i);

		page->index = i;
		page->binary = binary_at(page->mapping, page->key.value);
		g_ptr_array_add(pages, page);
	}
	g_ptr_array_sort(pages, compare_pages);
	return pages;
}

static struct run run_from(const struct map *map, struct page **first)
{
	const struct page *page = *first;
	__u64 address = page->key.value + page->first_offset;
	const struct symbol *variable = variable_at(page->mapping, address);

	if (variable && variable->span.to - variable->span.from < LARGE_BYTES)
		variable = NULL;
	return (struct run){
		.pages = first,
		.process = names_process_by_id(map->view.driver->names, page->key.owner),
		.binary = page->binary,
		.variable = variable,
		.site = page->has_small_blocks ? NULL : site_name_of(map->sites, page),
		.lowest = page->mapping->span.from,
	};
}

static bool continues(const struct run *run, const struct run *next, bool join_anonymous)
{
	if (run->process != next->process || run->binary != next->binary ||
	    run->variable != next->variable || run->site != next->site)
		return false;
	return run->binary->kind != BINARY_ANONYMOUS || join_anonymous || run->site ||
	       next->pages[0]->mapping->span.to > run->lowest;
}

/* In the order in which they appeared. Of one that has no name, only its samples tell that. */
static int compare_processes(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	if (!a->process->name != !b->process->name)
		return a->process->name ? -1 : 1;
	if (!a->process->name && a->first_time != b->first_time)
		return a->first_time < b->first_time ? -1 : 1;
	return (a->process->id > b->process->id) - (a->process->id < b->process->id);
}

/* Of the samples of the process whose pages begin at @first. */
static __u64 first_time_of(const GPtrArray *pages, unsigned int first)
{
	struct page **page = (struct page **)pages->pdata;
	__u64 time = G_MAXUINT64;

	for (unsigned int i = first; i < pages->len && page[i]->key.owner == page[first]->key.owner;
	     i++)
		time = MIN(time, page[i]->first_time);
	return time;
}

static GArray *find_runs(const struct map *map, const GPtrArray *pages, bool join_anonymous)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));
	struct run *run = NULL;

	for (unsigned int i = 0; i < pages->len; i++) {
		struct run next = run_from(map, (struct page **)&pages->pdata[i]);

		if (!run || !continues(run, &next, join_anonymous)) {
			next.first_time = run && run->process == next.process ?
						  run->first_time :
						  first_time_of(pages, i);
			g_array_append_val(runs, next);
			run = &g_array_index(runs, struct run, runs->len - 1);
		}
		run->count++;
		run->weight += next.pages[0]->weight;
		run->lowest = MIN(run->lowest, next.lowest);
		run->importance =
			MAX((double)run->weight / (double)map_totals(map)->weight / MIN_SAMPLES,
			    (double)run->count / pages->len / MIN_PAGES);
	}
	g_array_sort(runs, compare_processes);
	return runs;
}

static int compare_importance(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	return (a->importance < b->importance) - (a->importance > b->importance);
}

static int compare_position(const void *left, const void *right)
{
	const struct run *a = left, *b = right;
	__u64 a_top = a->pages[0]->key.value, b_top = b->pages[0]->key.value;

	return compare_processes(a, b) ?: (a_top < b_top) - (a_top > b_top);
}

/* Returns the weight of the runs that are left over. */
static __u64 choose_runs(GArray *runs, unsigned int max_bands)
{
	__u64 left_over = 0;

	g_array_sort(runs, compare_importance);
	for (unsigned int i = 0; i < runs->len; i++) {
		struct run *run = &g_array_index(runs, struct run, i);
		bool last = i == runs->len - 1;

		/* One alone is better named than called "other". */
		run->chosen = (i + 1 < max_bands && run->importance >= 1) || (last && !left_over);
		left_over += run->chosen ? 0 : run->weight;
	}
	g_array_sort(runs, compare_position);
	return left_over;
}

/* Below page @index of the run, which is not its last. */
static __u64 gap_below(const struct run *run, size_t index)
{
	__u64 step = run->pages[index]->key.value - run->pages[index + 1]->key.value;

	return step - MIN(step, PAGE_BYTES);
}

/*
 * The gaps that are wider than the result are folded. The narrower ones keep the axis linear where
 * sampling has merely missed some pages.
 */
static __u64 widest_gap_kept(const struct run *run)
{
	__u64 limit = G_MAXUINT64;

	for (unsigned int round = 0; round < MAX_FOLDS; round++) {
		__u64 bytes = run->count * PAGE_BYTES, widest = 0;

		for (size_t i = 0; i + 1 < run->count; i++) {
			__u64 gap = gap_below(run, i) <= limit ? gap_below(run, i) : 0;

			bytes += gap;
			widest = MAX(widest, gap);
		}
		limit = MAX((__u64)((double)bytes * MAX_GAP), MIN_FOLDED_BYTES);
		if (widest <= limit)
			return widest;
	}
	return limit;
}

/* Puts the run at the bottom of the band. */
static void stack_run(const struct run *run, struct band *band, unsigned int index, __u64 max_gap)
{
	for (size_t i = 0; i < run->count; i++) {
		__u64 gap = i + 1 < run->count ? gap_below(run, i) : 0;

		run->pages[i]->band = index;
		run->pages[i]->depth = band->bytes;
		band->bytes += PAGE_BYTES + (gap <= max_gap ? gap : 0);
		if (gap > max_gap && band->addresses.to)
			g_array_append_val(band->folds, band->bytes);
	}
	band->weight += run->weight;
}

static struct band *add_band(struct map *map, char *name)
{
	struct band band = { .name = name, .folds = g_array_new(FALSE, FALSE, sizeof(__u64)) };

	g_array_append_val(map->bands, band);
	return map_band(map, map->bands->len - 1);
}

static void clear_band(void *element)
{
	struct band *band = element;

	g_array_unref(band->folds);
	g_free(band->process);
	g_free(band->name);
}

static char *name_of_run(const struct map *map, const struct run *run)
{
	const char *site = run->site ?: site_name_of_all(map->sites, run->pages, run->count);

	if (site)
		return g_strdup(site);
	return run->variable ? symbol_name(run->variable) :
			       g_strdup(binary_short_name(run->binary));
}

static void add_chosen(struct map *map, const struct run *run, bool name_process)
{
	const struct process *process = run->process;
	struct band *band = add_band(map, name_of_run(map, run));

	if (name_process && process->pid)
		band->process = g_strdup_printf("%s %u", process->name ?: "pid", process->pid);
	band->addresses.from = run->pages[run->count - 1]->key.value;
	band->addresses.to = run->pages[0]->key.value + PAGE_BYTES;
	stack_run(run, band, map->bands->len - 1, widest_gap_kept(run));
}

static void make_bands(struct map *map, const GArray *runs)
{
	const struct run *first = &g_array_index(runs, struct run, 0), *end = first + runs->len;
	struct band *other = NULL;

	map->bands = g_array_new(FALSE, FALSE, sizeof(struct band));
	g_array_set_clear_func(map->bands, clear_band);
	for (const struct run *run = first; run < end; run++)
		if (run->chosen)
			add_chosen(map, run, first->process != end[-1].process);
	for (const struct run *run = first; run < end; run++) {
		if (run->chosen)
			continue;
		if (!other)
			other = add_band(map,
					 g_strdup_printf("%u others", runs->len - map->bands->len));
		stack_run(run, other, map->bands->len - 1, 0);
	}
}

/* Sizes differ by factors of millions, so heights follow their square roots. */
static void share_rows(struct map *map, const struct shape *shape)
{
	unsigned int spare = (shape->rows - map->bands->len * shape->min_band_rows) /
			     shape->row_step;
	double total_size = 0, claimed = 0;
	unsigned int given = 0;

	for (unsigned int i = 0; i < map->bands->len; i++)
		total_size += sqrt((double)map_band(map, i)->bytes);
	for (unsigned int i = 0; i < map->bands->len; i++) {
		struct band *band = map_band(map, i);
		unsigned int steps;

		claimed += SIZE_BIAS * sqrt((double)band->bytes) / total_size +
			   (1 - SIZE_BIAS) * (double)band->weight / (double)map_totals(map)->weight;
		steps = lround(claimed * spare) - given;
		given += steps;
		band->first_row = map->rows;
		band->rows = shape->min_band_rows + steps * shape->row_step;
		map->rows += band->rows;
	}
}

/* The runs of a process are together. Of equals, the first wins. */
static const struct process *busiest_process(const GArray *runs)
{
	const struct process *process = NULL, *busiest = NULL;
	__u64 weight = 0, most = 0;

	for (unsigned int i = 0; i < runs->len; i++) {
		const struct run *run = &g_array_index(runs, struct run, i);

		weight = (run->process == process ? weight : 0) + run->weight;
		process = run->process;
		if (weight > most) {
			most = weight;
			busiest = process;
		}
	}
	return busiest;
}

void map_lay_out(struct map *map, const struct shape *shape)
{
	g_autoptr(GPtrArray) pages = sorted_pages(map);
	g_autoptr(GArray) runs = NULL;

	map->sites = site_names_new(map->view.driver->names);
	runs = find_runs(map, pages, false);
	if ((double)choose_runs(runs, shape->max_bands) >
	    MAX_LEFT_OVER * (double)map_totals(map)->weight) {
		g_array_unref(runs);
		runs = find_runs(map, pages, true);
		choose_runs(runs, shape->max_bands);
	}
	map->busiest = busiest_process(runs);
	make_bands(map, runs);
	share_rows(map, shape);
	g_clear_pointer(&map->sites, site_names_free);
}
