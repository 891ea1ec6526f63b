/* SPDX-License-Identifier: GPL-2.0 */
/* Where separate debugging files may be: in the places where gdb looks, and under a root too. */
#ifndef ADDRTRACE_DEBUG_PATHS_H
#define ADDRTRACE_DEBUG_PATHS_H

#include <glib.h>
#include <linux/types.h>

struct debug_link {
	const char *name; /* NULL if the file has no link */
	const __u8 *build_id; /* of the file that is wanted */
	size_t build_id_size;
};

/* Each adds paths to an array that owns them, the likeliest first. @root is "" for none. */

void debug_paths_by_id(GPtrArray *paths, const char *root, const struct debug_link *link);
/* For the binary at @path. */
void debug_paths_by_name(GPtrArray *paths, const char *root, const char *path,
			 const struct debug_link *link);
/* For the file in which dwz has put what the one at @path has in common with others. */
void debug_paths_of_alt(GPtrArray *paths, const char *root, const char *path,
			const struct debug_link *link);

/* Takes the contents of .gnu_debugaltlink. The name is NULL if they are malformed. */
struct debug_link debug_alt_link(const char *data, size_t size);

#endif
