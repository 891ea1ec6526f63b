// SPDX-License-Identifier: GPL-2.0
/* The source line of an instruction. */
#include <string.h>
#include <xxhash.h>

#include "names/dwarf/debug.h"

/*
 * "atomic_base.h:618" tells nobody which counter it was. Code that was inlined from a library goes
 * to the line that called it.
 */
static void leave_libraries(struct debug *debug, Dwarf_Addr address, struct source_line *line)
{
	struct frame frames[MAX_FRAMES];
	size_t count = debug_frames_at(debug, address, frames);

	for (size_t i = 1; i < count && frames[i].path && is_library_source(line->path); i++)
		*line = (struct source_line){ frames[i].path, .number = frames[i].line };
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
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&image->with_lines->all->lock);
	struct debug *debug = debug_of(image);
	struct unit *unit = debug_unit_at(debug, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->skeleton, address) : NULL;
	struct source_line line = { dwarf_linesrc(row, NULL, NULL) };

	if (!line.path || dwarf_lineno(row, (int *)&line.number))
		return (struct source_line){};
	if (is_library_source(line.path))
		leave_libraries(debug, address, &line);
	if (!line.number)
		return (struct source_line){};
	line.file = number_source(debug->sources, line.path);
	return line;
}
