// SPDX-License-Identifier: GPL-2.0
/* All goes in the order of its keys, so that no id depends on how threads shared the pass. */
#include "analysis/objects/uses.h"
#include "names/spelling.h"

static __u64 any_entry(const void *entry G_GNUC_UNUSED)
{
	return 1;
}

static GPtrArray *in_order(const struct table *table)
{
	return table_best(table, any_entry, 0, NULL);
}

static struct type *published(struct objects *objects, struct type *type)
{
	if (!type || !type->size)
		return NULL;
	type_publish(&objects->flows.types, type);
	return type;
}

static void conclude_globals(struct objects *objects)
{
	g_autoptr(GPtrArray) globals = in_order(&objects->found.globals);

	for (guint i = 0; i < globals->len; i++) {
		struct global *global = globals->pdata[i];
		struct image *image =
			binary_image(names_binary_by_id(objects->names, global->key.owner));
		const struct symbol *symbol = image_symbol_at(image, SYMBOL_VARIABLE,
							      global->key.value);
		struct object object = { 0, OBJECT_GLOBAL, symbol_name(symbol) };
		struct type *type = flows_variable_type(&objects->flows, image, global->key.value);

		global->type = published(objects, type_element(type));
		global->object = objects_intern(objects, object, global->type);
	}
}

static const struct object *table_of(struct objects *objects, const char *what,
				     const struct binary *binary)
{
	char *name = g_strdup_printf("[%s] of %s", what, binary_short_name(binary));

	return objects_intern(objects, (struct object){ 0, OBJECT_TABLE, name }, NULL);
}

static struct span section_span(const struct image *image, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	/* The name is taken as a suffix, so the code in ".plt.got" has to be passed over. */
	while ((section = elf_file_section(image->file, section, name))) {
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_WRITE)
			return (struct span){ header.sh_addr, header.sh_addr + header.sh_size };
	}
	return (struct span){};
}

static void conclude_programs(struct objects *objects)
{
	g_autoptr(GPtrArray) programs = in_order(&objects->found.programs);

	for (guint i = 0; i < programs->len; i++) {
		struct program *program = programs->pdata[i];
		struct binary *binary = names_binary_by_id(objects->names, program->key.owner);

		program->got[0] = section_span(binary_image(binary), ".got");
		program->got[1] = section_span(binary_image(binary), ".got.plt");
		program->object = table_of(objects, "GOT", binary);
	}
}

static char *name_of_local(struct entry *variable)
{
	struct debug *debug = variable->unit->debug;
	Dwarf_Die scope = variable->die;

	for (int i = 0; i < MAX_NESTING && scope_of(debug, &scope, &scope); i++) {
		if (dwarf_tag(&scope) == DW_TAG_subprogram) {
			g_autofree char *function = variable->unit->language == LANGUAGE_CXX ?
							    scoped_name(debug, &scope) :
							    g_strdup(dwarf_diename(&scope) ?: "");
			g_autofree char *tidy = name_tidy(function);

			return g_strdup_printf("%s in %s", dwarf_diename(&variable->die), tidy);
		}
	}
	return g_strdup(dwarf_diename(&variable->die));
}

static const struct object *variable_of(struct objects *objects, struct meaning *meaning)
{
	struct entry *variable = &meaning->variable;
	bool is_local = meaning->storage == STORAGE_FRAME;
	struct object object = { .kind = is_local ? OBJECT_LOCAL : OBJECT_THREAD_LOCAL };
	const struct type *type;

	if (!variable->die.addr || !dwarf_diename(&variable->die))
		return meaning->storage == STORAGE_THREAD ? objects->thread_storage : NULL;
	type = type_of(&objects->flows.types, *variable);
	object.name = is_local ? name_of_local(variable) :
				 scoped_name(variable->unit->debug, &variable->die);
	object.bytes = type ? type->size : 0;
	return objects_intern(objects, object, meaning->type);
}

static void conclude_meaning(struct objects *objects, struct use *use)
{
	struct code code = { names_binary_by_id(objects->names, use->key.owner), use->key.value };
	struct meaning *meaning = &use->meaning;

	*meaning = flows_meaning(&objects->flows, code, !use->ip_is_next);
	use->by_c_library = is_c_library(code.binary);
	use->by_allocator = !meaning->storage && is_allocator_code(code);
	if (published(objects, meaning->type))
		use->field = type_leaf(meaning->type, meaning->offset, 0).field;
	use->variable = variable_of(objects, meaning);
	if (!meaning->type && !use->key.detail && !use->ip_is_next && reads_jump_table(code))
		use->jump_tables = table_of(objects, "jump tables", code.binary);
}

/* A thread library puts a page that cannot be touched below each stack. */
static bool is_guarded(const struct reach *reach)
{
	const struct mapping *below =
		layout_at(reach->layout, reach->mapping->span.from - 1).mapping;

	return below && below->binary->kind == BINARY_ANONYMOUS && !below->prot;
}

static void add_to_stack(struct objects *objects, const struct use *use)
{
	const struct reach *reach = &use->reach;
	struct area *area;

	if (use->meaning.storage != STORAGE_FRAME || !reach->mapping || !is_guarded(reach))
		return;
	area = table_entry(&objects->found.areas, (struct key){ use->key.detail });
	area->several_threads |= reach->several_threads ||
				 (area->thread && area->thread != reach->thread);
	area->thread = reach->thread;
	area->top = MAX(area->top, reach->highest + MAX(use->meaning.below_frame, 1));
}

static char *name_of_stack(const struct area *area)
{
	const struct thread *thread = area->thread;

	if (area->several_threads)
		return g_strdup("[stack] of several threads in turn");
	return g_strdup_printf("[stack] of %s %u", thread->name ?: "thread", thread->tid);
}

static void conclude_stacks(struct objects *objects)
{
	g_autoptr(GPtrArray) areas = in_order(&objects->found.areas);

	for (guint i = 0; i < areas->len; i++) {
		struct area *area = areas->pdata[i];

		if (area->thread)
			area->stack = objects_intern(objects,
						     (struct object){ 0, OBJECT_STACK,
								      name_of_stack(area) },
						     NULL);
	}
}

/* A site that no sample hit still counts towards the blocks and bytes of its line. */
static void conclude_site(struct objects *objects, const struct site *site, const GPtrArray *uses)
{
	struct origin origin = origin_of(&objects->flows, site);
	struct contents *contents;
	struct object *object;

	if (!origin.name)
		return;
	object = objects_intern(objects,
				(struct object){ 0, OBJECT_HEAP, origin.name, origin.site },
				published(objects, origin.element));
	object->blocks += site->blocks;
	object->bytes += site->bytes;
	if (!uses)
		return;
	contents = arena_alloc(&objects->arena, sizeof(*contents));
	contents->object = object;
	contents_choose(contents, &objects->flows, site, &origin, uses);
	published(objects, contents->type);
	for (guint i = 0; i < uses->len; i++)
		((struct use *)uses->pdata[i])->contents = contents;
}

/* The C library's share is mostly memcpy() and the allocator, to which DWARF would add little. */
static void find_undescribed(struct objects *objects, const GPtrArray *uses)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < uses->len; i++) {
		const struct use *use = uses->pdata[i];
		struct binary *binary = names_binary_by_id(objects->names, use->key.owner);
		const struct image *image = binary->kind == BINARY_FILE ? binary_image(binary) :
									  NULL;
		size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, binary)) + use->samples;

		if (!image || image->with_lines->has_lines || use->by_c_library ||
		    (use->contents && use->contents->type) || use->meaning.storage)
			continue;
		g_hash_table_insert(counts, binary, GSIZE_TO_POINTER(count));
		if (count > objects->undescribed_samples) {
			objects->undescribed = binary;
			objects->undescribed_samples = count;
		}
	}
}

static void add_to_site(GHashTable *by_site, struct use *use)
{
	void *id = GUINT_TO_POINTER(use->key.detail & ~USE_OF_SITE);

	if (!g_hash_table_contains(by_site, id))
		g_hash_table_insert(by_site, id, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(by_site, id), use);
}

void objects_conclude(struct objects *objects)
{
	g_autoptr(GHashTable) by_site = g_hash_table_new_full(NULL, NULL, NULL,
							      (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) uses = in_order(&objects->found.uses);
	const GPtrArray *sites = names_sites(objects->names);

	for (guint i = 0; i < uses->len; i++) {
		struct use *use = uses->pdata[i];

		conclude_meaning(objects, use);
		if (use->by_allocator)
			continue;
		if (use->key.detail & USE_OF_SITE)
			add_to_site(by_site, use);
		else
			add_to_stack(objects, use);
	}
	conclude_globals(objects);
	conclude_programs(objects);
	conclude_stacks(objects);
	for (guint i = 0; i < sites->len; i++) {
		const struct site *site = sites->pdata[i];

		conclude_site(objects, site,
			      g_hash_table_lookup(by_site, GUINT_TO_POINTER(site->id)));
	}
	find_undescribed(objects, uses);
}
