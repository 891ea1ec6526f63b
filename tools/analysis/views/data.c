// SPDX-License-Identifier: GPL-2.0
/* --by symbol and --by mapping, and both at once for the summary. */
#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/tally.h"
#include "analysis/views/code.h"

struct kinds {
	bool variables;
	bool mappings; /* with both, a mapping gets what is in no variable */
	const struct column *columns;
	const char *things;
};

/* A variable is one object in all the processes that have it; a mapping is one process's. */
struct object {
	struct key key;
	struct span extent; /* as if mremap() had not moved it */
	const struct mapping *latest; /* of those that were sampled */
	__u32 index; /* in the table */
	struct tally tally;
	const struct symbol *variable;
	const struct user *busiest; /* once the section is made */
};

/* The weight of one instruction on one object. */
struct user {
	struct key key; /* the instruction, with the object's index as detail */
	__u64 weight;
};

struct data {
	struct view view;
	const struct kinds *kinds;
	bool with_code; /* name the instruction that uses each object most */
	__u64 unsure; /* the weight that is in no object, but might be with the right files */
	struct table objects;
	struct table users;
};

/* The accesses of a group that fall in an object. */
struct hits {
	size_t count;
	const struct access *accesses[GROUP_SIZE];
	struct mapping *mappings[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
	void *objects[GROUP_SIZE];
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

static void data_init(struct view *view)
{
	struct data *data = (struct data *)view;

	data->kinds = view->type->data;
	/* The summary's text has no room for source lines, which take longer to read than the rest. */
	data->with_code = !(view->options.in_summary && view->options.brief);
	table_init(&data->objects, sizeof(struct object));
	table_init(&data->users, sizeof(struct user));
}

static void data_clear(struct view *view)
{
	table_clear(&((struct data *)view)->objects);
	table_clear(&((struct data *)view)->users);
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

/* A variable's key has no detail, and a mapping's has its process. */
static void find_hits(struct data *data, const struct group *group, struct hits *hits)
{
	const struct kinds kinds = *data->kinds;
	size_t count = 0;

	for_each_access(access, group) {
		struct mapping *mapping = access_mapping(group, access);
		__u64 address = access->sample->vaddr;
		const struct binary *program = program_at(mapping, address);
		const struct symbol *variable = kinds.variables && program ?
							variable_at(mapping, address) :
							NULL;

		if (variable) {
			hits->keys[count] = (struct key){ variable->span.from, program->id };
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

static void object_extend(struct object *object, struct span extent, const struct mapping *mapping)
{
	object->extent.from = MIN(object->extent.from, extent.from);
	object->extent.to = MAX(object->extent.to, extent.to);
	if (!object->latest || mapping->id > object->latest->id)
		object->latest = mapping;
}

static void object_cover(struct object *object, struct mapping *mapping, __u64 address)
{
	const struct binary *program = program_at(mapping, address);
	struct span extent = mapping->span;

	if (program)
		extent = (struct span){ program->image->span.from + mapping->bias,
					program->image->span.to + mapping->bias };
	if (!object->latest) {
		object->extent.from = G_MAXUINT64;
		object->variable = object->key.detail ? NULL : variable_at(mapping, address);
	}
	object_extend(object,
		      (struct span){ extent.from - mapping->moved, extent.to - mapping->moved },
		      mapping);
}

static void number_objects(struct data *data, size_t first)
{
	for (size_t i = first; i < data->objects.count; i++)
		((struct object *)table_at(&data->objects, i))->index = i;
}

static void count_users(struct data *data, const struct group *group, struct hits *hits)
{
	void *users[GROUP_SIZE];

	for (size_t i = 0; i < hits->count; i++)
		hits->keys[i] = code_key(access_code(group, hits->accesses[i]),
					 ((struct object *)hits->objects[i])->index);
	table_entries(&data->users, hits->keys, hits->count, users);
	for (size_t i = 0; i < hits->count; i++)
		((struct user *)users[i])->weight += hits->accesses[i]->weight;
}

static void data_add(struct view *view, const struct group *group)
{
	struct data *data = (struct data *)view;
	size_t known = data->objects.count;
	struct hits hits;

	find_hits(data, group, &hits);
	table_entries(&data->objects, hits.keys, hits.count, hits.objects);
	number_objects(data, known);
	for (size_t i = 0; i < hits.count; i++) {
		struct object *object = hits.objects[i];

		if (!object->variable)
			object_cover(object, hits.mappings[i], hits.accesses[i]->sample->vaddr);
		tally_add(&object->tally, group, hits.accesses[i]);
	}
	if (data->with_code)
		count_users(data, group, &hits);
}

static void object_merge(void *sum, const void *entry)
{
	const struct object *part = entry;
	struct object *object = sum;

	tally_merge(&object->tally, &part->tally);
	object_extend(object, part->extent, part->latest);
}

static void user_merge(void *sum, const void *part)
{
	((struct user *)sum)->weight += ((const struct user *)part)->weight;
}

static void data_merge(struct view *whole, struct view *other)
{
	struct data *data = (struct data *)whole, *part = (struct data *)other;
	size_t known = data->objects.count;

	data->unsure += part->unsure;
	table_merge(&data->objects, &part->objects, object_merge);
	number_objects(data, known);
	/* Unless they were the first to come, the part's objects have other indexes in the whole. */
	for (size_t i = 0; known && i < part->users.count; i++) {
		struct key *user = table_at(&part->users, i);
		const struct key *object = table_at(&part->objects, user->detail);

		user->detail = table_index(&data->objects, *object);
	}
	table_merge(&data->users, &part->users, user_merge);
}

static size_t data_bytes(const struct view *view)
{
	const struct data *data = (const struct data *)view;

	return table_bytes(&data->objects) + table_bytes(&data->users);
}

static void find_busiest_users(const struct data *data)
{
	for (size_t i = 0; i < data->users.count; i++) {
		const struct user *user = table_at(&data->users, i);
		struct object *object = table_at(&data->objects, user->key.detail);
		const struct user *busiest = object->busiest;

		if (!busiest || is_busier(&user->key, user->weight, &busiest->key, busiest->weight))
			object->busiest = user;
	}
}

static void note_samples_elsewhere(const struct data *data, struct section *section)
{
	__u64 total = data->view.driver->totals.weight, rest = total - data->unsure;

	for (size_t i = 0; i < data->objects.count; i++)
		rest -= ((const struct object *)table_at(&data->objects, i))->tally.weight;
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

static __u64 object_weight(const void *object)
{
	return ((const struct object *)object)->tally.weight ?: 1;
}

static void data_section(struct view *view, struct section *section)
{
	struct data *data = (struct data *)view;

	find_busiest_users(data);
	section->columns = data->kinds->columns;
	section->things = data->kinds->things;
	section_rank(section, &data->objects, object_weight);
	note_samples_elsewhere(data, section);
}

static void describe_variable(json_t *row, const struct object *object)
{
	g_autofree char *name = symbol_name(object->variable);

	json_set_text(row, "name", name);
	json_set_text(row, "variable", name);
	json_set_count(row, "size", object->variable->span.to - object->variable->span.from);
}

static void describe_mapping(json_t *row, const struct object *object, const struct binary *binary,
			     const struct process *process)
{
	__u64 address = object->extent.from + object->latest->moved;
	g_autoptr(GString) name = g_string_new(binary_short_name(binary));

	if (binary->kind == BINARY_ANONYMOUS)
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

static json_t *data_row(struct view *view, void *entry)
{
	const struct driver *driver = view->driver;
	const struct object *object = entry;
	const struct binary *binary = names_binary_by_id(driver->names, object->key.owner);
	json_t *row = tally_row(&object->tally, driver);

	if (object->variable)
		describe_variable(row, object);
	else
		describe_mapping(row, object, binary,
				 names_process_by_id(driver->names, object->key.detail));
	json_set_text(row, "mapping", binary->name);
	if (object->busiest) {
		describe_source(row, key_code(driver, object->busiest->key));
		describe_function(row, key_code(driver, object->busiest->key));
	}
	return row;
}

#define DATA_VIEW(...)                                                                          \
	{                                                                                       \
		.size = sizeof(struct data), .needs = NEED_NAMES | NEED_VADDR,                  \
		.data = &(const struct kinds){ __VA_ARGS__ }, .init = data_init,                \
		.clear = data_clear, .add = data_add, .merge = data_merge, .bytes = data_bytes, \
		.section = data_section, .row = data_row,                                       \
	}

const struct view_type symbol_view = DATA_VIEW(true, false, variable_columns, "variables");
const struct view_type mapping_view = DATA_VIEW(false, true, mapping_columns, "mappings");
const struct view_type data_view = DATA_VIEW(true, true, mixed_columns, "objects");
