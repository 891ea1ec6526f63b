// SPDX-License-Identifier: GPL-2.0
/* --by symbol and --by mapping */
#include "analysis/views/data.h"

#include "analysis/views/code.h"
#include "base/text.h"

/* A variable is one object in all the processes that have it; a mapping is one process's. */
struct object {
	struct counted counted;
	__u32 index; /* in the table */
	struct binary *binary;
	const struct symbol *variable;
	const struct process *process;
	struct span extent; /* as if mremap() had not moved it */
	const struct mapping *latest; /* of those that were sampled */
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

void data_init(struct data *data, enum data_kinds kinds, bool with_code)
{
	data->kinds = kinds;
	data->with_code = with_code;
	data->unsure = 0;
	table_init(&data->objects, sizeof(struct object));
	table_init(&data->users, sizeof(struct user));
}

void data_clear(struct data *data)
{
	table_clear(&data->objects);
	table_clear(&data->users);
}

/*
 * Tells apart the places where a process has one binary. The segments of a program are one place,
 * and so are the pieces of one view of a file, all the sizes that a heap or stack has had, and all
 * the addresses that mremap() has given a block.
 */
static __u64 place_of(struct mapping *mapping, __u64 address)
{
	if (program_at(mapping, address))
		return mapping->bias - mapping->moved;
	if (mapping->binary->kind == BINARY_ANONYMOUS)
		return mapping->block;
	if (mapping->binary->kind == BINARY_SPECIAL)
		return 0;
	if (mapping->binary->missing)
		return mapping->origin - mapping->moved;
	return mapping->span.from - mapping->offset - mapping->moved;
}

/* A variable's key has no detail, and a mapping's has its process. Other kinds get no owner. */
static struct key object_key(struct access *access, const struct scan *scan, void *context)
{
	const struct data *data = context;
	struct mapping *mapping = access_mapping(scan, access);
	const struct symbol *variable = NULL;
	__u64 address = access->sample->vaddr;

	access->mapping = mapping;
	if (data->kinds & DATA_VARIABLES)
		variable = variable_at(mapping, address);
	if (variable)
		return (struct key){ variable->span.from, mapping->program->id };
	if (!(data->kinds & DATA_MAPPINGS))
		return (struct key){};
	return (struct key){ place_of(mapping, address), binary_at(mapping, address)->id,
			     access_owner(scan, access)->id };
}

static void object_init(struct object *object, const struct data *data, const struct scan *scan,
			const struct access *access)
{
	object->index = data->objects.count - 1;
	object->binary = names_binary_by_id(scan->names, access->key.owner);
	object->extent.from = G_MAXUINT64;
	object->latest = access->mapping;
	if (access->key.detail)
		object->process = access_owner(scan, access);
	else
		object->variable = variable_at(access->mapping, access->sample->vaddr);
}

static void object_extend(struct object *object, struct mapping *mapping, __u64 address)
{
	const struct binary *program = program_at(mapping, address);
	struct span extent = mapping->span;

	if (program)
		extent = (struct span){ program->image->span.from + mapping->bias,
					program->image->span.to + mapping->bias };
	object->extent.from = MIN(object->extent.from, extent.from - mapping->moved);
	object->extent.to = MAX(object->extent.to, extent.to - mapping->moved);
	if (mapping->id > object->latest->id)
		object->latest = mapping;
}

static struct key user_key(struct access *access, const struct scan *scan, void *indexes)
{
	return code_key(access_code(scan, access), ((__u32 *)indexes)[access - scan->group]);
}

/* Leaves in the group only the accesses that fall in an object, and gives the index of each. */
static void count_objects(struct data *data, struct scan *scan, __u32 *indexes)
{
	struct access *kept = scan->group;

	scan_set_keys(scan, &data->objects, object_key, data);
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		struct object *object;

		if (!access->key.owner) {
			if (access->mapping == scan->cache->unknown ||
			    lacks_program(access->mapping))
				data->unsure += access->weight;
			continue;
		}
		object = access_entry(&data->objects, access);
		if (!object->binary)
			object_init(object, data, scan, access);
		object_extend(object, access->mapping, access->sample->vaddr);
		tally_add(&object->counted.tally, access);
		*indexes++ = object->index;
		if (kept != access)
			*kept = *access;
		kept++;
	}
	scan->group_end = kept;
}

void data_add(struct data *data, struct scan *scan)
{
	__u32 indexes[SCAN_GROUP];

	count_objects(data, scan, indexes);
	if (!data->with_code)
		return;
	scan_set_keys(scan, &data->users, user_key, indexes);
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		struct user *user = access_entry(&data->users, access);

		user->weight += access->weight;
	}
}

/* By object index. Free the array with g_free(). */
static const struct user **find_busiest_users(const struct data *data)
{
	const struct user **busiest = g_new0(const struct user *, data->objects.count);

	for (size_t i = 0; i < data->users.count; i++) {
		const struct user *user = table_at(&data->users, i);
		const struct user *rival = busiest[user->key.detail];

		if (!rival || is_busier(&user->key, user->weight, &rival->key, rival->weight))
			busiest[user->key.detail] = user;
	}
	return busiest;
}

static void describe_variable(json_t *row, const struct object *object)
{
	g_autofree char *name = symbol_name(object->variable);

	json_set_text(row, "name", name);
	json_set_text(row, "variable", name);
	json_set_count(row, "size", object->variable->span.to - object->variable->span.from);
}

static void describe_mapping(json_t *row, const struct object *object)
{
	const struct process *process = object->process;
	__u64 address = object->extent.from + object->latest->moved;
	g_autoptr(GString) name = g_string_new(binary_short_name(object->binary));

	if (object->binary->kind == BINARY_ANONYMOUS)
		g_string_append_printf(name, " %#llx", address);
	if (process->pid)
		g_string_append_printf(name, " in %s %u", process->name ?: "pid", process->pid);
	json_set_text(row, "name", name->str);
	describe_process(row, process);
	if (object->extent.to) {
		json_object_set_new(row, "address", json_address(address));
		json_set_count(row, "size", object->extent.to - object->extent.from);
	}
}

void data_print(const struct data *data, struct report *report, const char *name, const char *title)
{
	g_autoptr(GPtrArray) best = table_best(&data->objects, counted_weight, report->top);
	const struct user **busiest = find_busiest_users(data);
	struct sheet sheet;

	report_section(report, &sheet, name, title, columns[data->kinds]);
	for (unsigned int i = 0; i < best->len; i++) {
		const struct object *object = best->pdata[i];
		json_t *row = tally_row(&object->counted.tally, &report->scan);

		if (object->variable)
			describe_variable(row, object);
		else
			describe_mapping(row, object);
		json_set_text(row, "mapping", object->binary->name);
		if (data->with_code) {
			struct code code = key_code(report->scan.names,
						    busiest[object->index]->key);

			describe_source(row, code);
			describe_function(row, code);
		}
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	g_free(busiest);
}

static void note_samples_elsewhere(const struct data *data, struct report *report)
{
	__u64 rest = report->scan.weight - data->unsure;

	for (size_t i = 0; i < data->objects.count; i++)
		rest -= ((const struct counted *)table_at(&data->objects, i))->tally.weight;
	if (rest)
		report_note(
			report,
			"%.1f%% of the accesses are in no global variable; --by mapping shows them.",
			percent(rest, report->scan.weight));
	if (data->unsure)
		report_note(
			report,
			"%.1f%% of the accesses cannot be named, as their binary is missing or has changed, or their mapping is unknown; --by mapping shows which.",
			percent(data->unsure, report->scan.weight));
}

static void report_data(struct report *report, enum data_kinds kinds, const char *things)
{
	struct data data;

	data_init(&data, kinds, true);
	scan_start(&report->scan, SCAN_TASKS | SCAN_VADDR);
	while (scan_next(&report->scan))
		data_add(&data, &report->scan);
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
