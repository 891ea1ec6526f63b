// SPDX-License-Identifier: GPL-2.0
/* Finds a file's units. libdw's own look-up needs .debug_aranges, which clang does not write. */
#include "names/dwarf/debug.h"

/* A real range takes more of the file than this, with the code or the lines that it stands for. */
#define BYTES_PER_RANGE 16

struct range {
	struct span span;
	struct unit *unit;
};

/* Returns the last of the sections that it has made libdw pass over, or NULL. */
static const Elf_Data *hide_sections(const struct elf_file *file, const char *suffix)
{
	const Elf_Data *data = NULL;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_file_section(file, section, suffix))) {
		data = elf_rawdata(section, NULL);
		gelf_getshdr(section, &header);
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
	return data;
}

/* libdw would follow the link by itself, whatever it leads to. Returns the link, or NULL. */
static const Elf_Data *begin_dwarf(struct elf_file *file)
{
	const Elf_Data *link;

	if (file->dwarf || file->oversized)
		return NULL;
	link = hide_sections(file, "debugaltlink");
	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return link;
}

static void open_dwarf(struct elf_file *file)
{
	const Elf_Data *link = begin_dwarf(file);
	struct elf_file *alt = link && file->dwarf ? find_alt_file(file, link) : NULL;

	if (alt) {
		begin_dwarf(alt);
		dwarf_setalt(file->dwarf, alt->dwarf);
	}
}

static void add_ranges(struct unit *unit, __u64 *allowed)
{
	Dwarf_Addr base, from, to;
	ptrdiff_t next = 0;

	while (*allowed && (next = dwarf_ranges(&unit->skeleton, next, &base, &from, &to)) > 0) {
		struct range range = { { from, to }, unit };

		--*allowed;
		/* The linker leaves the functions that it dropped at 0. */
		if (from && from < to)
			g_array_append_val(unit->debug->ranges, range);
	}
}

static void read_units(struct debug *debug)
{
	/* Every unit could name one long list of ranges. */
	__u64 allowed = debug->file->size / BYTES_PER_RANGE;
	Dwarf *dwarf = debug->file->dwarf;
	struct unit next = { debug };
	Dwarf_CU *position = NULL;

	while (dwarf &&
	       !dwarf_get_units(dwarf, position, &position, NULL, NULL, &next.skeleton, NULL)) {
		struct unit *unit = arena_copy(&debug->arena, &next, sizeof(next));

		g_ptr_array_add(debug->units, unit);
		add_ranges(unit, &allowed);
	}
	g_array_sort(debug->ranges, span_compare);
}

static void clear_unit(void *unit)
{
	g_clear_pointer(&((struct unit *)unit)->functions, g_array_unref);
}

struct debug *debug_of(struct image *image)
{
	struct elf_file *file = image->with_lines;
	struct debug *debug = file->debug;

	if (debug)
		return debug;
	debug = g_new0(struct debug, 1);
	debug->file = file;
	debug->units = g_ptr_array_new_with_free_func(clear_unit);
	debug->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
	for (int i = 0; i < DEBUG_INDEXES; i++)
		debug->indexes[i] = g_hash_table_new(NULL, NULL);
	debug->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	debug->sources = g_hash_table_new(NULL, NULL);
	open_dwarf(file);
	read_units(debug);
	file->debug = debug;
	return debug;
}

void debug_free(struct debug *debug)
{
	dwarf_cfi_end(debug->cfi);
	g_hash_table_unref(debug->sources);
	g_hash_table_unref(debug->children);
	for (int i = 0; i < DEBUG_INDEXES; i++)
		g_hash_table_unref(debug->indexes[i]);
	g_array_unref(debug->ranges);
	g_ptr_array_unref(debug->units);
	arena_clear(&debug->arena);
	g_free(debug);
}

struct unit *debug_unit_at(struct debug *debug, Dwarf_Addr address)
{
	const struct range *range = span_find(debug->ranges, sizeof(*range), address);

	return range ? range->unit : NULL;
}

/* A separate debugging file has no copy of those that the program itself unwinds by. */
Dwarf_CFI *debug_cfi(struct image *image)
{
	struct debug *debug = debug_of(image);

	if (!debug->cfi)
		debug->cfi = dwarf_getcfi_elf(image->file->elf);
	return debug->cfi ?: dwarf_getcfi(debug->file->dwarf);
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* libdw opens a .dwo file by itself, whatever it is, so it is let to only after our own checks. */
static bool has_sound_dwo(struct unit *unit)
{
	const char *name = text_of(&unit->skeleton, DW_AT_dwo_name) ?:
				   text_of(&unit->skeleton, DW_AT_GNU_dwo_name);
	const char *directory = text_of(&unit->skeleton, DW_AT_comp_dir);
	g_autofree char *path = NULL;
	struct elf_file *file;

	if (!name || (name[0] != '/' && !directory))
		return false;
	path = g_build_filename(name[0] == '/' ? "" : directory, name, NULL);
	file = elf_file_open(unit->debug->file->all, path);
	return file && !file->oversized && !elf_file_section(file, NULL, "debugaltlink");
}

static enum language language_or(Dwarf_Die *unit, enum language otherwise)
{
	switch (die_number(unit, DW_AT_language, 0)) {
	case 0:
		return otherwise;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return LANGUAGE_CXX;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return LANGUAGE_FORTRAN;
	default:
		return LANGUAGE_C;
	}
}

void unit_open(struct unit *unit)
{
	Dwarf_Die split = {};

	if (has_sound_dwo(unit))
		dwarf_cu_info(unit->skeleton.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	unit->die = split.addr ? split : unit->skeleton;
	unit->language = language_or(&unit->die, LANGUAGE_C);
}

/* The units that dwz makes have no language of their own. */
enum language language_of(struct entry *entry)
{
	Dwarf_Die unit;

	if (entry->die.cu == entry->unit->die.cu || !dwarf_diecu(&entry->die, &unit, NULL, NULL))
		return entry->unit->language;
	return language_or(&unit, entry->unit->language);
}
