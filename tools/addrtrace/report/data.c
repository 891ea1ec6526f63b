// SPDX-License-Identifier: GPL-2.0
/* --by symbol and --by mapping */
#include "data.h"

#include "code.h"
#include "text.h"

/* A variable is one object in all the processes that have it; a mapping is one process's. */
struct object {
	struct counted counted;
	__u32 index; /* in order of first sample */
	struct binary *binary;
	const struct symbol *variable;
	const struct process *process;
	struct span extent;
};

struct user {
	struct key key; /* the instruction, with the object's index as detail */
	__u64 weight;
};

static const struct column variable_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE },
	{ "Variable", "variable", FORMAT_TEXT },
	{ "Binary", "mapping", FORMAT_PATH },
	{ "Mostly from", "source", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

static const struct column mapping_columns[] = {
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

static const struct column mixed_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Size", "size", FORMAT_SIZE },
	{ "Data", "name", FORMAT_TEXT },
	{},
};

static const struct column *const columns[] = {
	[DATA_VARIABLES] = variable_columns,
	[DATA_MAPPINGS] = mapping_columns,
	[DATA_VARIABLES | DATA_MAPPINGS] = mixed_columns,
};

void data_init(struct data *data, enum data_kinds kinds)
{
	data->kinds = kinds;
	table_init(&data->objects, sizeof(struct object));
	table_init(&data->users, sizeof(struct user));
}

void data_clear(struct data *data)
{
	table_clear(&data->objects);
	table_clear(&data->users);
}

static struct object *object_entry(struct data *data, struct key key, struct binary *binary)
{
	struct object *object = table_entry(&data->objects, key);

	if (!object->binary) {
		object->index = data->objects.count - 1;
		object->binary = binary;
		object->extent.from = G_MAXUINT64;
	}
	return object;
}

static struct object *variable_object(struct data *data, struct mapping *mapping, __u64 address)
{
	const struct symbol *variable = symbol_at(mapping, SYMBOL_VARIABLE, address);
	struct object *object;

	if (!variable)
		return NULL;
	object = object_entry(data, (struct key){ variable->span.from, mapping->program->id },
			      mapping->program);
	object->variable = variable;
	return object;
}

/* All of a file's mappings, and all the sizes that a heap or stack has had, make one object. */
static struct object *mapping_object(struct data *data, const struct process *process,
				     struct mapping *mapping, __u64 address)
{
	struct binary *program = program_at(mapping, address);
	struct binary *binary = program ?: mapping->binary;
	struct key key = { binary->kind == BINARY_ANONYMOUS ? mapping->id : 0, binary->id,
			   process->id };
	struct object *object = object_entry(data, key, binary);
	struct span extent = mapping->span;

	if (program)
		extent = (struct span){ program->image->span.from + mapping->bias,
					program->image->span.to + mapping->bias };
	object->process = process;
	object->extent.from = MIN(object->extent.from, extent.from);
	object->extent.to = MAX(object->extent.to, extent.to);
	return object;
}

void data_add(struct data *data, const struct scan *scan, const struct access *access,
	      struct code code)
{
	struct mapping *mapping = access_mapping(scan, access);
	__u64 address = access->sample->vaddr;
	struct object *object = NULL;
	struct user *user;

	if (data->kinds & DATA_VARIABLES)
		object = variable_object(data, mapping, address);
	if (!object && data->kinds & DATA_MAPPINGS)
		object = mapping_object(data, access_owner(scan, access), mapping, address);
	if (!object)
		return;
	tally_add(&object->counted.tally, access);
	user = table_entry(&data->users, code_key(code, object->index));
	user->weight += access->weight;
}

/* By object index. Free the array with g_free(). */
static const struct user **find_busiest_users(const struct data *data)
{
	const struct user **busiest = g_new0(const struct user *, data->objects.count);
	struct table_cursor cursor = {};
	const struct user *user;

	while ((user = table_next(&data->users, &cursor)))
		if (!busiest[user->key.detail] || user->weight > busiest[user->key.detail]->weight)
			busiest[user->key.detail] = user;
	return busiest;
}

static void describe_variable(json_t *row, const struct object *object)
{
	g_autofree char *name = symbol_name(object->variable);

	row_text(row, "name", name);
	row_text(row, "variable", name);
	row_count(row, "size", object->variable->span.to - object->variable->span.from);
}

static void describe_mapping(json_t *row, const struct object *object)
{
	const struct process *process = object->process;
	g_autoptr(GString) name = g_string_new(binary_short_name(object->binary));

	if (object->binary->kind == BINARY_ANONYMOUS)
		g_string_append_printf(name, " %#llx", object->extent.from);
	if (process->pid)
		g_string_append_printf(name, " in %s %u", process->name ?: "pid", process->pid);
	row_text(row, "name", name->str);
	describe_process(row, process);
	if (object->extent.to) {
		json_object_set_new(row, "address", json_address(object->extent.from));
		row_count(row, "size", object->extent.to - object->extent.from);
	}
}

void data_print(const struct data *data, struct report *report, const char *name, const char *title)
{
	g_autoptr(GPtrArray) best = table_best(&data->objects, counted_weight, report->top);
	const struct user **busiest = find_busiest_users(data);
	/* Reading a binary's lines takes longer than the rest of a summary. */
	bool with_code = report->json || columns[data->kinds] != mixed_columns;
	struct sheet sheet;

	report_section(report, &sheet, name, title, columns[data->kinds]);
	for (unsigned int i = 0; i < best->len; i++) {
		const struct object *object = best->pdata[i];
		json_t *row = tally_row(&object->counted.tally, &report->scan);

		if (object->variable)
			describe_variable(row, object);
		else
			describe_mapping(row, object);
		row_text(row, "mapping", object->binary->name);
		if (with_code) {
			describe_source(row, key_code(busiest[object->index]->key));
			describe_function(row, key_code(busiest[object->index]->key));
		}
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	g_free(busiest);
}

static void note_samples_elsewhere(const struct data *data, struct report *report)
{
	struct table_cursor cursor = {};
	__u64 rest = report->scan.weight;
	const struct counted *object;

	while ((object = table_next(&data->objects, &cursor)))
		rest -= object->tally.weight;
	if (rest)
		report_note(
			report,
			"%.1f%% of the accesses are in no global variable; --by mapping shows them.",
			percent(rest, report->scan.weight));
}

static void report_data(struct report *report, enum data_kinds kinds, const char *things)
{
	struct access access;
	struct data data;

	data_init(&data, kinds);
	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan, &access))
		data_add(&data, &report->scan, &access, access_code(&report->scan, &access));
	report_begin(report);
	data_print(&data, report, "rows", NULL);
	report_rows_total(report, data.objects.count, things);
	note_samples_elsewhere(&data, report);
	data_clear(&data);
}

void report_symbol(struct report *report)
{
	report_data(report, DATA_VARIABLES, "variables");
}

void report_mapping(struct report *report)
{
	report_data(report, DATA_MAPPINGS, "mappings");
}
