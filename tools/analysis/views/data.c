// SPDX-License-Identifier: GPL-2.0
/* Counts for --by symbol, --by mapping and --by object. */
#include "analysis/views/data.h"

#include "analysis/keys.h"
#include "analysis/views/code.h"

/* The accesses of a group that fall in a region. */
struct hits {
	size_t count;
	const struct access *accesses[GROUP_SIZE];
	struct mapping *mappings[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
	void **regions;
};

static bool counts_objects(const struct data *data)
{
	return data->kinds->variables && data->kinds->mappings;
}

static void data_init(struct view *view)
{
	struct data *data = (struct data *)view;

	data->kinds = view->type->data;
	view->needs = counts_objects(data) ? NEED_DATA : NEED_NAMES | NEED_VADDR;
	/* The summary's text has no room for source lines, which are slow to read. */
	data->with_code = !(view->options.in_summary && view->options.brief);
	table_init(&data->regions, sizeof(struct region));
	table_init(&data->parts, sizeof(struct part));
}

static void data_clear(struct view *view)
{
	table_clear(&((struct data *)view)->regions);
	table_clear(&((struct data *)view)->parts);
}

/*
 * Tells apart the places where a process has one binary. The segments of a program are one place,
 * and so are the pieces of one view of a file, all the sizes that a heap or stack has had, and all
 * the addresses that mremap() has given a block.
 */
static __u64 place_of(const struct mapping *mapping, const struct binary *program)
{
	if (program)
		return mapping->bias - mapping->moved;
	if (mapping->binary->kind == BINARY_ANONYMOUS)
		return mapping->block;
	if (mapping->binary->kind == BINARY_SPECIAL)
		return 0;
	if (mapping->binary->missing)
		return mapping->origin - mapping->moved;
	return mapping->span.from - mapping->offset - mapping->moved;
}

static struct datum locate(const struct group *group, const struct access *access,
			   bool with_variable)
{
	struct mapping *mapping = access_mapping(group, access);
	struct datum datum = { mapping, program_at(mapping, access->sample->vaddr) };

	if (with_variable && datum.program)
		datum.variable = variable_at(mapping, access->sample->vaddr);
	return datum;
}

static void find_hits(struct data *data, const struct group *group, struct hits *hits)
{
	const struct datum *named = counts_objects(data) ? group->data : NULL;
	const struct kinds kinds = *data->kinds;
	size_t count = 0;

	for_each_access(access, group) {
		struct datum datum = named ? *named++ : locate(group, access, kinds.variables);
		const struct binary *program = datum.program;
		const struct symbol *variable = datum.variable;
		struct mapping *mapping = datum.mapping;

		if (variable) {
			hits->keys[count] = (struct key){ variable->span.from, program->id };
		} else if (datum.object) {
			hits->keys[count] = (struct key){ datum.object->id };
		} else if (kinds.mappings) {
			hits->keys[count] = (struct key){ place_of(mapping, program),
							  (program ?: mapping->binary)->id,
							  access_owner(group, access)->id };
		} else {
			if (mapping == group->names->unknown || lacks_program(mapping))
				data->unsure += access->weight;
			continue;
		}
		hits->accesses[count] = access;
		hits->mappings[count++] = mapping;
	}
	hits->count = count;
}

static void region_extend(struct region *region, struct span extent, const struct mapping *mapping)
{
	region->extent.from = MIN(region->extent.from, extent.from);
	region->extent.to = MAX(region->extent.to, extent.to);
	if (!region->latest || mapping->id > region->latest->id)
		region->latest = mapping;
}

static void region_cover(struct region *region, struct mapping *mapping, __u64 address)
{
	const struct binary *program = program_at(mapping, address);
	struct span extent = mapping->span;

	if (program)
		extent = (struct span){ program->image->span.from + mapping->bias,
					program->image->span.to + mapping->bias };
	if (!region->latest) {
		region->extent.from = G_MAXUINT64;
		if (region->key.owner && !region->key.detail)
			region->variable = variable_at(mapping, address);
	}
	region_extend(region,
		      (struct span){ extent.from - mapping->moved, extent.to - mapping->moved },
		      mapping);
}

static void number_regions(struct data *data, size_t first)
{
	for (size_t i = first; i < data->regions.count; i++)
		((struct region *)table_at(&data->regions, i))->index = i;
}

/* The keys of the hits are those of parts by now. */
static void count_parts(struct data *data, struct hits *hits)
{
	void *parts[GROUP_SIZE];

	for (size_t i = 0; i < hits->count; i++)
		hits->keys[i].detail = ((struct region *)hits->regions[i])->index;
	table_entries(&data->parts, hits->keys, hits->count, parts);
	for (size_t i = 0; i < hits->count; i++)
		((struct part *)parts[i])->weight += hits->accesses[i]->weight;
}

static void count_code(struct data *data, const struct group *group, struct hits *hits)
{
	for (size_t i = 0; i < hits->count; i++)
		hits->keys[i] = code_key(access_code(group, hits->accesses[i]), 0);
	count_parts(data, hits);
}

/* Every access is a hit when objects are counted. Only those with a type are left after this. */
static void count_types(struct data *data, const struct group *group, struct hits *hits)
{
	size_t count = hits->count;

	hits->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct datum *datum = &group->data[i];

		if (!datum->type || !datum->object || datum->object->kind == OBJECT_STACK)
			continue;
		hits->accesses[hits->count] = hits->accesses[i];
		hits->regions[hits->count] = hits->regions[i];
		hits->keys[hits->count++] = (struct key){ datum->type->id };
	}
	count_parts(data, hits);
}

static void data_add(struct view *view, const struct group *group)
{
	struct data *data = (struct data *)view;
	size_t known = data->regions.count;
	void *regions[GROUP_SIZE];
	struct hits hits;

	find_hits(data, group, &hits);
	table_entries(&data->regions, hits.keys, hits.count, regions);
	hits.regions = regions;
	number_regions(data, known);
	for (size_t i = 0; i < hits.count; i++) {
		struct region *region = hits.regions[i];

		if (!region->variable)
			region_cover(region, hits.mappings[i], hits.accesses[i]->sample->vaddr);
		tally_add(&region->tally, group, hits.accesses[i]);
	}
	if (data->with_code)
		count_code(data, group, &hits);
	if (counts_objects(data)) {
		count_types(data, group, &hits);
		naming_add(&data->naming, group);
	}
}

static void region_merge(void *sum, const void *entry)
{
	const struct region *part = entry;
	struct region *region = sum;

	tally_merge(&region->tally, &part->tally);
	region_extend(region, part->extent, part->latest);
}

static void part_merge(void *sum, const void *part)
{
	((struct part *)sum)->weight += ((const struct part *)part)->weight;
}

static void data_merge(struct view *whole, struct view *other)
{
	struct data *data = (struct data *)whole, *part = (struct data *)other;
	size_t known = data->regions.count;

	data->unsure += part->unsure;
	naming_merge(&data->naming, &part->naming);
	table_merge(&data->regions, &part->regions, region_merge);
	number_regions(data, known);
	/* Unless they came first, the part's regions have other indexes in the whole. */
	for (size_t i = 0; known && i < part->parts.count; i++) {
		struct key *key = table_at(&part->parts, i);
		const struct key *region = table_at(&part->regions, key->detail);

		key->detail = table_index(&data->regions, *region);
	}
	table_merge(&data->parts, &part->parts, part_merge);
}

static size_t data_bytes(const struct view *view)
{
	const struct data *data = (const struct data *)view;

	return table_bytes(&data->regions) + table_bytes(&data->parts);
}

#define DATA_VIEW(...)                                                                        \
	{                                                                                     \
		.size = sizeof(struct data), .data = &(const struct kinds){ __VA_ARGS__ },    \
		.init = data_init, .clear = data_clear, .add = data_add, .merge = data_merge, \
		.bytes = data_bytes, .section = data_section, .row = data_row,                \
	}

const struct view_type symbol_view = DATA_VIEW(true, false, variable_columns, "variables");
const struct view_type mapping_view = DATA_VIEW(false, true, mapping_columns, "mappings");
const struct view_type object_view = DATA_VIEW(true, true, object_columns, "objects");
const struct view_type data_view = DATA_VIEW(true, true, summary_columns, "objects");
