// SPDX-License-Identifier: GPL-2.0
/* The heat map as a view. It is in its second pass once it has cells. */
#include "analysis/heatmap/passes.h"

static struct map *map_of(struct view *view)
{
	return (struct map *)view;
}

static void find_keys(struct counted *counted, const struct group *group)
{
	size_t count = 0;

	for_each_access(access, group) {
		struct mapping *mapping = access_mapping(group, access);

		counted->accesses[count] = access;
		counted->mappings[count] = mapping;
		counted->keys[count] = (struct key){ access->sample->vaddr & -PAGE_BYTES,
						     access_owner(group, access)->id,
						     mapping->binary->id };
		count += !!access->weight;
	}
	counted->count = count;
}

static void map_init(struct view *view)
{
	struct map *map = map_of(view), *whole = map_of(view->whole);

	table_init(&map->pages, sizeof(struct page));
	map->first_time = G_MAXUINT64;
	map->lightest = G_MAXUINT64;
	map->losses.from = G_MAXUINT64;
	map->times = g_hash_table_new(NULL, NULL);
	if (whole->cells)
		map->cells = g_new0(__u64, (size_t)whole->rows * whole->columns);
}

static void map_clear(struct view *view)
{
	struct map *map = map_of(view);

	g_free(map->open_gaps);
	g_free(map->sampled);
	g_free(map->slices);
	g_free(map->cells);
	g_clear_pointer(&map->bands, g_array_unref);
	g_hash_table_unref(map->times);
	table_clear(&map->pages);
}

static void map_add(struct view *view, const struct group *group)
{
	struct map *map = map_of(view);
	struct counted counted;

	find_keys(&counted, group);
	if (map->cells)
		map_add_cells(map, &counted);
	else
		map_add_pages(map, group, &counted);
}

static void map_note(struct view *whole, __u32 cpu, const union addrtrace_record *record)
{
	struct map *map = map_of(whole);

	if (map->cells)
		map_mark_gap(map, cpu, record);
	else if (record->type == ADDRTRACE_RECORD_LOST)
		map_note_loss(map, &record->lost);
}

static void map_merge(struct view *whole, struct view *part)
{
	if (map_of(whole)->cells)
		map_merge_cells(map_of(whole), map_of(part));
	else
		map_merge_pages(map_of(whole), map_of(part));
}

static size_t map_bytes(const struct view *part)
{
	return table_bytes(&((const struct map *)part)->pages);
}

static bool map_next_pass(struct view *whole)
{
	struct map *map = map_of(whole);
	struct shape shape;

	if (map->cells)
		map_end_cells(map);
	if (map->cells || !map->pages.count)
		return false;
	shape = map->choose_shape(map->context, map_totals(map)->samples);
	map_end_pages(map);
	map_lay_out(map, &shape);
	map_begin_cells(map, &shape);
	return true;
}

static const struct view_type map_view = {
	.size = sizeof(struct map),
	.needs = NEED_NAMES | NEED_VADDR,
	.init = map_init,
	.clear = map_clear,
	.add = map_add,
	.note = map_note,
	.merge = map_merge,
	.bytes = map_bytes,
	.next_pass = map_next_pass,
};

struct map *map_new(const struct driver *driver, shaper *choose_shape, const void *context)
{
	struct map *map = map_of(view_new(&map_view, driver, (struct view_options){}));

	map->choose_shape = choose_shape;
	map->context = context;
	return map;
}
