// SPDX-License-Identifier: GPL-2.0
#include "names/contents.h"

#include <string.h>

#include "names/dwarf/debug.h"
#include "names/sites.h"

struct gathering {
	GArray *contents;
	GTree *names;
};

static void open_for_sample(struct names_cache *cache, const struct addrtrace_sample *sample)
{
	const struct layout *layout = names_task(cache, sample).layout;
	__u64 ip = sample->ip - !!(sample->flags & ADDRTRACE_SAMPLE_IP_NEXT);

	binary_image(code_at(names_code_mapping(cache, layout, ip), ip).binary);
	program_at(names_mapping(cache, layout, sample->vaddr), sample->vaddr);
}

/* A binary is opened when something is asked of it, so this asks what any report could. */
static void open_binaries(struct names *names, struct addrtrace_trace *trace)
{
	struct names_cache *cache = names_cache_new(names);
	const GPtrArray *sites = names_sites(names);
	struct addrtrace_batch batch;

	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_CPU);
	while (addrtrace_trace_next(trace, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			if (batch.records[i].type == ADDRTRACE_RECORD_SAMPLE)
				open_for_sample(cache, &batch.records[i].sample);
		}
	}
	names_cache_free(cache);
	for (guint i = 0; i < sites->len; i++) {
		const struct site *site = sites->pdata[i];

		for (size_t frame = 0; frame < site->nr_frames; frame++)
			binary_image(site->frames[frame].binary);
	}
}

/* It takes over the name. */
static void add(struct gathering *gathering, struct content content)
{
	if (g_tree_lookup(gathering->names, content.name)) {
		g_free(content.name);
		return;
	}
	g_tree_insert(gathering->names, content.name, content.name);
	g_array_append_val(gathering->contents, content);
}

static void add_debug_file(struct gathering *gathering, const struct binary *binary,
			   struct elf_file *debug, const struct elf_file *owner)
{
	if (debug && debug != binary->image->file)
		add(gathering,
		    (struct content){ debug_file_name(debug, owner), debug, binary->name, true });
}

static void add_binary(struct gathering *gathering, const struct binary *binary)
{
	struct image *image = binary->image;
	Elf_Scn *section = elf_file_section(image->with_lines, NULL, "debugaltlink");
	const Elf_Data *link = section ? elf_rawdata(section, NULL) : NULL;
	struct elf_file *alt = link ? find_alt_file(image->with_lines, link) : NULL;

	add(gathering, (struct content){ binary_kept_name(binary), image->file, binary->name });
	add_debug_file(gathering, binary, image->with_symbols, image->file);
	add_debug_file(gathering, binary, image->with_lines, image->file);
	add_debug_file(gathering, binary, alt, alt);
}

static bool is_needed(const struct binary *binary)
{
	return binary->kind == BINARY_FILE && binary_is_opened(binary) && binary->image;
}

static void clear_content(void *content)
{
	g_free(((struct content *)content)->name);
}

GArray *contents_of(struct names *names, struct addrtrace_trace *trace)
{
	g_autoptr(GTree) seen = g_tree_new((GCompareFunc)strcmp);
	struct gathering gathering = { g_array_new(FALSE, FALSE, sizeof(struct content)), seen };
	struct binaries *binaries = names_binaries(names);

	g_array_set_clear_func(gathering.contents, clear_content);
	open_binaries(names, trace);
	for (guint i = 0; i < binaries->by_id->len; i++) {
		if (is_needed(binaries->by_id->pdata[i]))
			add_binary(&gathering, binaries->by_id->pdata[i]);
	}
	for (guint i = 0; i < binaries->vouched->len; i++)
		add(&gathering, (struct content){ g_strdup(binaries->vouched->pdata[i]) });
	return gathering.contents;
}

static bool is_split(struct image *image)
{
	const GPtrArray *units = debug_of(image)->units;

	for (guint i = 0; i < units->len; i++) {
		Dwarf_Die *skeleton = &((struct unit *)units->pdata[i])->skeleton;

		if (dwarf_hasattr(skeleton, DW_AT_dwo_name) ||
		    dwarf_hasattr(skeleton, DW_AT_GNU_dwo_name))
			return true;
	}
	return false;
}

/* Split DWARF always has a table of addresses, and looking for that spares reading the rest. */
const char *contents_split_binary(struct names *names)
{
	const GPtrArray *binaries = names_binaries(names)->by_id;

	for (guint i = 0; i < binaries->len; i++) {
		struct binary *binary = binaries->pdata[i];

		if (is_needed(binary) &&
		    elf_file_section(binary->image->with_lines, NULL, "debug_addr") &&
		    is_split(binary->image))
			return binary->name;
	}
	return NULL;
}
