// SPDX-License-Identifier: GPL-2.0
/* --by type and --by field. Samples are counted by field and object, and rows gathered later. */
#include "analysis/keys.h"
#include "analysis/objects/objects.h"
#include "analysis/views/code.h"
#include "analysis/views/plain.h"

/* The key is the field, the type's id and the object's id or 0. */
struct field_view {
	struct plain_view plain;
	struct naming naming;
	struct table rows; /* once the section is made */
};

struct field_row {
	struct counted counted;
	struct key object; /* that has the most of it */
	__u64 object_weight;
};

struct grouping {
	bool by_field;
	const struct column *columns;
	const char *things;
};

static const struct column type_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_COUNT },
	{ "Type", "type", FORMAT_TEXT },
	{ "Mostly in", "object", FORMAT_TEXT },
	{},
};

static const struct column field_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Offset", "offset", FORMAT_ID },
	{ "Type", "type", FORMAT_TEXT },
	{ "Field", "field", FORMAT_TEXT },
	{ "Mostly in", "object", FORMAT_TEXT },
	{},
};

static struct field_view *fields_of(struct view *view)
{
	return (struct field_view *)view;
}

static void fields_clear(struct view *view)
{
	plain_clear(view);
	table_clear(&fields_of(view)->rows);
}

static void fields_add(struct view *view, const struct group *group)
{
	const struct access *accesses[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
	void *entries[GROUP_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		const struct datum *datum = &group->data[i];

		if (!datum->type)
			continue;
		accesses[count] = &group->accesses[i];
		keys[count++] = (struct key){ datum->field, datum->type->id,
					      datum->object ? datum->object->id : 0 };
	}
	if (count)
		table_entries(&fields_of(view)->plain.table, keys, count, entries);
	for (size_t i = 0; i < count; i++)
		tally_add(&((struct counted *)entries[i])->tally, group, accesses[i]);
	if (!view->options.in_summary)
		naming_add(&fields_of(view)->naming, group);
}

static void fields_merge(struct view *whole, struct view *part)
{
	plain_merge(whole, part);
	naming_merge(&fields_of(whole)->naming, &fields_of(part)->naming);
}

/* @sums has a weight for each row and object, which for a type is that of several fields. */
static void gather(struct table *rows, struct table *sums, const struct counted *counted,
		   bool by_field)
{
	struct key key = counted->key;
	struct field_row *row;
	struct counted *sum;

	key.value = by_field ? key.value : 0;
	sum = table_entry(sums, key);
	sum->tally.weight += counted->tally.weight;
	row = table_entry(rows, (struct key){ key.value, key.owner });
	tally_merge(&row->counted.tally, &counted->tally);
	if (!row->object.owner ||
	    is_busier(&key, sum->tally.weight, &row->object, row->object_weight)) {
		row->object = key;
		row->object_weight = sum->tally.weight;
	}
}

static void fields_section(struct view *view, struct section *section)
{
	const struct grouping *grouping = view->type->data;
	struct field_view *fields = fields_of(view);
	g_auto(Table) sums = {};

	table_init(&sums, sizeof(struct counted));
	table_clear(&fields->rows);
	table_init(&fields->rows, sizeof(struct field_row));
	for (size_t i = 0; i < fields->plain.table.count; i++)
		gather(&fields->rows, &sums, table_at(&fields->plain.table, i), grouping->by_field);
	section->columns = grouping->columns;
	section->things = grouping->things;
	section_rank(section, &fields->rows, counted_weight);
	if (!view->options.in_summary)
		naming_note(&fields->naming, section);
}

static void describe_field(json_t *row, const struct type *type, __u64 field)
{
	g_autofree char *path = type_field_path(type, field);

	json_set_text(row, "field", path);
	json_object_set_new(row, "offset",
			    path && field != CONTROL_FIELD ? json_integer((json_int_t)field) :
							     json_null());
}

static json_t *fields_row(struct view *view, void *entry)
{
	const struct grouping *grouping = view->type->data;
	const struct objects *objects = view->driver->objects;
	const struct field_row *found = entry;
	const struct type *type = objects_type_by_id(objects, found->counted.key.owner);
	const struct object *object = found->object.detail ?
					      objects_by_id(objects, found->object.detail) :
					      NULL;
	json_t *row = tally_row(&found->counted.tally, view->driver);

	json_set_text(row, "type", type->name);
	if (grouping->by_field)
		describe_field(row, type, found->counted.key.value);
	else
		json_set_count(row, "size", type->size);
	json_set_text(row, "object", object ? object->name : NULL);
	json_set_text(row, "site", object ? object->site : NULL);
	return row;
}

#define FIELD_VIEW(...)                                                              \
	{                                                                            \
		.size = sizeof(struct field_view), .needs = NEED_DATA,               \
		.data = &(const struct grouping){ __VA_ARGS__ }, .init = plain_init, \
		.clear = fields_clear, .add = fields_add, .merge = fields_merge,     \
		.bytes = plain_bytes, .section = fields_section, .row = fields_row,  \
	}

const struct view_type type_view = FIELD_VIEW(false, type_columns, "types");
const struct view_type field_view = FIELD_VIEW(true, field_columns, "fields");
