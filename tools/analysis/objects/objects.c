// SPDX-License-Identifier: GPL-2.0
#include "analysis/objects/uses.h"

void findings_init(struct findings *findings)
{
	table_init(&findings->uses, sizeof(struct use));
	table_init(&findings->globals, sizeof(struct global));
	table_init(&findings->areas, sizeof(struct area));
	table_init(&findings->programs, sizeof(struct program));
}

void findings_clear(struct findings *findings)
{
	table_clear(&findings->uses);
	table_clear(&findings->globals);
	table_clear(&findings->areas);
	table_clear(&findings->programs);
}

static void clear_object(void *data)
{
	struct object *object = data;

	g_free(object->name);
	g_free(object->site);
}

struct object *objects_intern(struct objects *objects, struct object wanted,
			      const struct type *type)
{
	__u64 hash = hash_in_scope((__u64)(type ? type->id : 0) << 32 | wanted.kind, wanted.name);
	void *identity = GSIZE_TO_POINTER(hash_in_scope(hash, wanted.site));
	struct object *object = g_hash_table_lookup(objects->by_identity, identity);

	if (object) {
		clear_object(&wanted);
		return object;
	}
	object = arena_copy(&objects->arena, &wanted, sizeof(wanted));
	g_hash_table_insert(objects->by_identity, identity, object);
	g_ptr_array_add(objects->by_id, object);
	object->id = objects->by_id->len;
	return object;
}

static const struct object *fixed_object(struct objects *objects, enum object_kind kind,
					 const char *name)
{
	return objects_intern(objects, (struct object){ 0, kind, g_strdup(name) }, NULL);
}

struct objects *objects_new(struct names *names)
{
	struct objects *objects = g_new0(struct objects, 1);

	objects->names = names;
	objects->by_id = g_ptr_array_new_with_free_func(clear_object);
	objects->by_identity = g_hash_table_new(NULL, NULL);
	findings_init(&objects->found);
	flows_init(&objects->flows);
	objects->allocator = fixed_object(objects, OBJECT_ALLOCATOR, "[allocator]");
	objects->thread_storage = fixed_object(objects, OBJECT_THREAD_LOCAL, "[thread storage]");
	objects->got_entry = type_make(&objects->flows.types, TYPE_POINTER, 8, "(GOT entry)");
	objects->jump_entry = type_make(&objects->flows.types, TYPE_INTEGER, 4, "(jump target)");
	return objects;
}

void objects_free(struct objects *objects)
{
	flows_clear(&objects->flows);
	findings_clear(&objects->found);
	g_hash_table_unref(objects->by_identity);
	g_ptr_array_unref(objects->by_id);
	arena_clear(&objects->arena);
	g_free(objects);
}

const struct object *objects_by_id(const struct objects *objects, __u32 id)
{
	return objects->by_id->pdata[id - 1];
}

const struct type *objects_type_by_id(const struct objects *objects, __u32 id)
{
	return type_by_id(&objects->flows.types, id);
}

/* A pool may have named a range in a global array. */
void locate_data(const struct group *group, struct datum *datum)
{
	for_each_access(access, group) {
		struct mapping *mapping = access_mapping(group, access);
		__u64 address = access->sample->vaddr;

		*datum = (struct datum){ mapping, program_at(mapping, address), .field = NO_FIELD };
		if (datum->program && !logged_block(group, access))
			datum->variable = variable_at(mapping, address);
		datum++;
	}
}

static void set_type(struct datum *datum, const struct type *type, __u64 offset)
{
	datum->type = type;
	datum->field = type_leaf(type, offset, 0).field;
}

static void name_global(struct datum *datum, const struct global *global, __u64 address)
{
	__u64 offset = address - datum->mapping->bias - datum->variable->span.from;
	const struct type *type = global ? global->type : NULL;

	datum->object = global ? global->object : NULL;
	if (type)
		set_type(datum, type, type->flexible ? offset : offset % type->size);
}

static void name_by_meaning(struct datum *datum, const struct use *use)
{
	if (use->meaning.type) {
		datum->type = use->meaning.type;
		datum->field = use->field;
	}
}

static void name_block(struct datum *datum, const struct use *use,
		       const struct addrtrace_block *block, __u64 address)
{
	__u64 offset = address - block->start;
	const struct type *type = contents_at(use->contents, block->size, &offset);

	datum->object = use->contents->object;
	if (type && !use->dissents) {
		set_type(datum, type, offset);
	} else if (!type && contents_has_control_byte(use->contents, block->size, offset)) {
		datum->type = use->contents->type;
		datum->field = CONTROL_FIELD;
	} else if (!type) {
		name_by_meaning(datum, use);
	}
}

/* The C library has code for other work too, so it counts only where the heap is known to be. */
static bool is_allocator_at_work(const struct use *use, const struct area *area,
				 const struct mapping *mapping, bool is_in_no_block)
{
	bool is_likely = use->by_c_library && !use->meaning.storage && is_in_no_block && area &&
			 area->has_blocks;

	return (use->by_allocator || is_likely) && mapping_may_be_heap(mapping);
}

static void name_elsewhere(const struct objects *objects, struct datum *datum,
			   const struct use *use, const struct access *access, bool is_in_no_block)
{
	const struct area *area = NULL;
	bool is_push = use->meaning.pushes && access->sample->flags & ADDRTRACE_SAMPLE_STORE;

	if (objects->found.areas.count && !datum->program)
		area = table_find(&objects->found.areas, area_key(access, datum->mapping));
	if (area && access->sample->vaddr < area->top)
		datum->object = area->stack;
	else if (is_allocator_at_work(use, area, datum->mapping, is_in_no_block))
		datum->object = objects->allocator;
	if (is_push)
		return;
	datum->object = use->variable ?: datum->object;
	name_by_meaning(datum, use);
}

/* Returns whether it is in one of the tables that the compiler and the linker make. */
static bool name_table(const struct objects *objects, struct datum *datum, const struct use *use,
		       __u64 address)
{
	const struct program *program = table_find(&objects->found.programs,
						   (struct key){ 0, datum->program->id });

	address -= datum->mapping->bias;
	if (program &&
	    (span_holds(&program->got[0], address) || span_holds(&program->got[1], address))) {
		datum->object = program->object;
		datum->type = objects->got_entry;
	} else if (use->jump_tables) {
		datum->object = use->jump_tables;
		datum->type = objects->jump_entry;
	}
	return datum->object;
}

static void name_globals(const struct objects *objects, const struct group *group,
			 struct datum *data)
{
	struct key keys[GROUP_SIZE];
	void *globals[GROUP_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		if (data[i].variable)
			keys[count++] = global_key(&data[i]);
	}
	table_find_all(&objects->found.globals, keys, count, globals);
	for (size_t i = 0, next = 0; next < count; i++) {
		if (data[i].variable)
			name_global(&data[i], globals[next++], group->accesses[i].sample->vaddr);
	}
}

void objects_name(const struct objects *objects, const struct group *group, struct datum *data)
{
	struct key keys[GROUP_SIZE];
	void *uses[GROUP_SIZE];

	locate_data(group, data);
	name_globals(objects, group, data);
	for (size_t i = 0; i < group->count; i++)
		keys[i] = use_key(group, &group->accesses[i], data[i].mapping);
	table_find_all(&objects->found.uses, keys, group->count, uses);
	for (size_t i = 0; i < group->count; i++) {
		const struct access *access = &group->accesses[i];
		const struct use *use = uses[i];

		if (!use || data[i].variable)
			continue;
		if (use->contents)
			name_block(&data[i], use, logged_block(group, access),
				   access->sample->vaddr);
		else if (!data[i].program ||
			 !name_table(objects, &data[i], use, access->sample->vaddr))
			name_elsewhere(objects, &data[i], use, access,
				       !access_block(group, access));
	}
}

struct datum objects_name_one(const struct objects *objects, struct names_cache *names,
			      const struct access *access, const union addrtrace_record *end)
{
	struct datum datum;
	struct group one;

	one.accesses[0] = *access;
	one.count = 1;
	one.names = names;
	one.records_end = end;
	objects_name(objects, &one, &datum);
	return datum;
}
