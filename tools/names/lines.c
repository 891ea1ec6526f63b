// SPDX-License-Identifier: GPL-2.0
/* Source lines. libdw's own look-up needs .debug_aranges, which clang does not write. */
#include "names/image.h"

#include <dwarf.h>
#include <stdlib.h>
#include <xxhash.h>

/* One of the address ranges of a compilation unit. */
struct unit {
	struct span span;
	Dwarf_Die die;
	Dwarf_Addr bias;
};

static void read_units(struct image *image)
{
	Dwarf_CU *position = NULL;
	struct unit unit;
	Dwarf *dwarf = dwfl_module_getdwarf(image->module, &unit.bias);

	image->files = g_hash_table_new(NULL, NULL);
	image->units = g_array_new(FALSE, FALSE, sizeof(unit));
	while (dwarf && !dwarf_get_units(dwarf, position, &position, NULL, NULL, &unit.die, NULL)) {
		Dwarf_Addr base, from, to;
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&unit.die, next, &base, &from, &to)) > 0) {
			unit.span = (struct span){ from + unit.bias, to + unit.bias };
			/* The linker leaves the functions that it dropped at 0. */
			if (from && from < to)
				g_array_append_val(image->units, unit);
		}
	}
	g_array_sort(image->units, span_compare);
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
static __u32 number_file(struct image *image, const char *path)
{
	for (__u32 file = XXH3_64bits(path, strlen(path));; file++) {
		const char *other = g_hash_table_lookup(image->files, GUINT_TO_POINTER(file));

		if (!file || (other && strcmp(other, path)))
			continue;
		g_hash_table_insert(image->files, GUINT_TO_POINTER(file), (void *)path);
		return file;
	}
}

struct source_line image_line_at(struct image *image, __u64 address)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&image->lock);
	struct unit *unit;
	Dwarf_Line *line;
	const char *path;
	int number;

	if (!image->units)
		read_units(image);
	unit = span_find(image->units, sizeof(*unit), address);
	if (!unit)
		return (struct source_line){};
	line = dwarf_getsrc_die(&unit->die, address - unit->bias);
	path = dwarf_linesrc(line, NULL, NULL);
	if (!path || dwarf_lineno(line, &number))
		return (struct source_line){};
	if (is_system_header(path))
		leave_system_headers(unit, address - unit->bias, &path, &number);
	if (!number)
		return (struct source_line){};
	return (struct source_line){ path, number_file(image, path), number };
}
