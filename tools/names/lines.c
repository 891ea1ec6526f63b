// SPDX-License-Identifier: GPL-2.0
/* Source lines. libdw's own look-up needs .debug_aranges, which clang does not write. */
#include "names/image.h"

#include <dwarf.h>
#include <stdlib.h>
#include <xxhash.h>

/* A real range takes more of the file than this, with the code or the lines that it stands for. */
#define BYTES_PER_RANGE 16

/* One of the address ranges of a compilation unit. */
struct unit {
	struct span span;
	Dwarf_Die die;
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

/* Asking for the other half of a split unit would make libdw open a .dwo file. Lines need none. */
static void read_units(struct elf_file *file)
{
	/* Every unit could name one long list of ranges. */
	__u64 allowed = file->size / BYTES_PER_RANGE;
	Dwarf_CU *position = NULL;
	struct unit unit;

	file->sources = g_hash_table_new(NULL, NULL);
	file->units = g_array_new(FALSE, FALSE, sizeof(unit));
	open_dwarf(file);
	while (file->dwarf &&
	       !dwarf_get_units(file->dwarf, position, &position, NULL, NULL, &unit.die, NULL)) {
		Dwarf_Addr base, from, to;
		ptrdiff_t next = 0;

		while (allowed && (next = dwarf_ranges(&unit.die, next, &base, &from, &to)) > 0) {
			allowed--;
			unit.span = (struct span){ from, to };
			/* The linker leaves the functions that it dropped at 0. */
			if (from && from < to)
				g_array_append_val(file->units, unit);
		}
	}
	g_array_sort(file->units, span_compare);
}

static bool is_system_header(const char *path)
{
	return g_str_has_prefix(path, "/usr/") && strstr(path, "/include/");
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/*
 * "atomic_base.h:618" tells nobody which counter it was. Code that was inlined from a system header
 * goes to the line that called it.
 */
static void leave_system_headers(struct unit *unit, Dwarf_Addr address, const char **path,
				 int *number)
{
	g_autofree Dwarf_Die *innermost = NULL;
	g_autofree Dwarf_Die *scopes = NULL;
	Dwarf_Files *files;
	int count;

	if (dwarf_getsrcfiles(&unit->die, &files, NULL) ||
	    dwarf_getscopes(&unit->die, address, &innermost) <= 0)
		return;
	count = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < count && is_system_header(*path); i++) {
		const char *caller;

		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		caller = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
		if (!caller)
			return;
		*path = caller;
		*number = (int)number_of(&scopes[i], DW_AT_call_line);
	}
}

/* A hash, so that it does not depend on which lines were asked for before, unless two collide. */
static __u32 number_source(GHashTable *sources, const char *path)
{
	for (__u32 file = XXH3_64bits(path, strlen(path));; file++) {
		const char *other = g_hash_table_lookup(sources, GUINT_TO_POINTER(file));

		if (!file || (other && strcmp(other, path)))
			continue;
		g_hash_table_insert(sources, GUINT_TO_POINTER(file), (void *)path);
		return file;
	}
}

struct source_line image_line_at(struct image *image, __u64 address)
{
	struct elf_file *file = image->with_lines;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->all->lock);
	struct unit *unit;
	Dwarf_Line *line;
	const char *path;
	int number;

	if (!file->units)
		read_units(file);
	unit = span_find(file->units, sizeof(*unit), address);
	if (!unit)
		return (struct source_line){};
	line = dwarf_getsrc_die(&unit->die, address);
	path = dwarf_linesrc(line, NULL, NULL);
	if (!path || dwarf_lineno(line, &number))
		return (struct source_line){};
	if (is_system_header(path))
		leave_system_headers(unit, address, &path, &number);
	if (!number)
		return (struct source_line){};
	return (struct source_line){ path, number_source(file->sources, path), number };
}
