// SPDX-License-Identifier: GPL-2.0
/* The rows of --by symbol, --by mapping and --by object. */
#include "analysis/describe.h"
#include "analysis/views/code.h"
#include "analysis/views/data.h"

/* An object has a type if no more than one in this many of its accesses lack it. */
#define STRAYS 10

const struct column variable_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE },
	{ "Variable", "variable", FORMAT_TEXT },
	{ "Binary", "mapping", FORMAT_PATH },
	{ "Mostly from", "source", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

const struct column mapping_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE },
	{ "Mapping", "mapping", FORMAT_PATH },
	{ "Address", "address", FORMAT_TEXT },
	{ "PID", "pid", FORMAT_ID },
	{ "Process", "process", FORMAT_TEXT },
	{ "Mostly from", "source", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

const struct column object_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE },
	{ "Blocks", "blocks", FORMAT_COUNT },
	{ "Type", "type", FORMAT_TEXT },
	{ "Object", "name", FORMAT_TEXT },
	{ "Mostly from", "source", FORMAT_PATH },
	{},
};

const struct column summary_columns[] = {
	{ .group = count_columns },	 { .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE }, { "Data", "name", FORMAT_TEXT },
	{ "Type", "type", FORMAT_TEXT }, {},
};

static void find_busiest_parts(const struct data *data)
{
	for (size_t i = 0; i < data->parts.count; i++) {
		const struct part *part = table_at(&data->parts, i);
		struct region *region = table_at(&data->regions, part->key.detail);
		const struct part **busiest = part->key.owner ? &region->busiest_code :
								&region->busiest_type;

		if (!*busiest ||
		    is_busier(&part->key, part->weight, &(*busiest)->key, (*busiest)->weight))
			*busiest = part;
	}
}

static void note_samples_elsewhere(const struct data *data, struct section *section)
{
	__u64 total = data->view.driver->totals.weight, rest = total - data->unsure;

	for (size_t i = 0; i < data->regions.count; i++)
		rest -= ((const struct region *)table_at(&data->regions, i))->tally.weight;
	if (rest)
		section_note(
			section,
			"%.1f%% of the accesses are in no global variable; --by mapping shows them.",
			percent(rest, total));
	if (data->unsure)
		section_note(
			section,
			"%.1f%% of the accesses cannot be named, as their binary is missing or has changed, or their mapping is unknown; --by mapping shows which.",
			percent(data->unsure, total));
}

static __u64 region_weight(const void *region)
{
	return ((const struct region *)region)->tally.weight ?: 1;
}

void data_section(struct view *view, struct section *section)
{
	struct data *data = (struct data *)view;

	find_busiest_parts(data);
	section->columns = data->kinds->columns;
	section->things = data->kinds->things;
	section_rank(section, &data->regions, region_weight);
	note_samples_elsewhere(data, section);
	if (needs_include(view->needs, NEED_DATA))
		naming_note(&data->naming, section);
}

static void describe_variable(json_t *row, const struct region *region)
{
	g_autofree char *name = symbol_name(region->variable);

	json_set_text(row, "name", name);
	json_set_text(row, "variable", name);
	json_set_count(row, "size", region->variable->span.to - region->variable->span.from);
}

static void describe_mapping(json_t *row, const struct region *region, const struct binary *binary,
			     const struct process *process)
{
	__u64 address = region->extent.from + region->latest->moved;
	g_autoptr(GString) name = g_string_new(binary_short_name(binary));

	if (binary->kind == BINARY_ANONYMOUS)
		g_string_append_printf(name, " %#llx", address);
	if (process->pid)
		g_string_append_printf(name, " in %s %u", process->name ?: "pid", process->pid);
	json_set_text(row, "name", name->str);
	describe_process(row, process);
	if (region->extent.to) {
		json_object_set_new(row, "address", json_address(address));
		json_set_count(row, "size", region->extent.to - region->extent.from);
	}
}

static void describe_object(json_t *row, const struct object *object)
{
	json_set_text(row, "name", object->name);
	if (object->bytes)
		json_set_count(row, "size", object->bytes);
	if (object->blocks)
		json_set_count(row, "blocks", object->blocks);
}

static void describe_names(json_t *row, const struct region *region, const struct objects *objects,
			   struct datum *datum)
{
	const struct part *type = region->busiest_type;

	if (type && region->tally.weight - type->weight <= region->tally.weight / STRAYS)
		datum->type = objects_type_by_id(objects, type->key.value);
	describe_datum(row, datum);
	json_object_del(row, "field");
	if (region->variable)
		json_object_set(row, "object", json_object_get(row, "variable"));
}

json_t *data_row(struct view *view, void *entry)
{
	const struct driver *driver = view->driver;
	const struct region *region = entry;
	struct datum datum = { (struct mapping *)region->latest, .field = NO_FIELD };
	struct binary *binary = region->key.owner ?
					names_binary_by_id(driver->names, region->key.owner) :
					region->latest->binary;
	json_t *row = tally_row(&region->tally, driver);

	if (!region->key.owner) {
		datum.object = objects_by_id(driver->objects, region->key.value);
		describe_object(row, datum.object);
	} else if (region->variable) {
		describe_variable(row, region);
	} else {
		describe_mapping(row, region, binary,
				 names_process_by_id(driver->names, region->key.detail));
	}
	datum.program = binary != datum.mapping->binary ? binary : NULL;
	if (needs_include(view->needs, NEED_DATA))
		describe_names(row, region, driver->objects, &datum);
	json_set_text(row, "mapping", binary->name);
	if (region->busiest_code) {
		describe_source(row, key_code(driver, region->busiest_code->key));
		describe_function(row, key_code(driver, region->busiest_code->key));
	}
	return row;
}
