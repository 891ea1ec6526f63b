// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/debug-paths.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID	64

static void add(GPtrArray *paths, const char *top, const char *middle, const char *name)
{
	g_ptr_array_add(paths, g_build_filename(top, middle, name, NULL));
}

static void add_debug_directories(GPtrArray *paths, const char *root, const char *directory,
				  const char *name)
{
	g_autofree char *middle = g_build_filename(DEBUG_DIRECTORY, directory, NULL);

	if (root[0])
		add(paths, root, middle, name);
	add(paths, "", middle, name);
}

void debug_paths_by_id(GPtrArray *paths, const char *root, const struct debug_link *link)
{
	g_autoptr(GString) name = g_string_new(NULL);

	if (!link->build_id_size || link->build_id_size > MAX_BUILD_ID)
		return;
	for (size_t i = 0; i < link->build_id_size; i++)
		g_string_append_printf(name, i ? "%02x" : "%02x/", link->build_id[i]);
	add_debug_directories(paths, root, ".build-id", g_string_append(name, ".debug")->str);
}

/* A package may have had the file in /lib where it is now in /usr/lib, so every tail counts. */
static void add_near(GPtrArray *paths, const char *root, const char *directory, const char *name)
{
	add(paths, directory, "", name);
	add(paths, directory, ".debug", name);
	for (const char *tail = directory; tail; tail = strchr(tail + 1, '/'))
		add_debug_directories(paths, root, tail, name);
	add_debug_directories(paths, root, "", name);
}

void debug_paths_by_name(GPtrArray *paths, const char *root, const char *path,
			 const struct debug_link *link)
{
	g_autofree char *directory = g_path_get_dirname(path);
	g_autofree char *base = g_path_get_basename(path);
	g_autofree char *usual = g_strconcat(base, ".debug", NULL);

	add_near(paths, root, directory, link->name ?: usual);
	if (!link->name)
		add_near(paths, root, directory, base);
}

void debug_paths_of_alt(GPtrArray *paths, const char *root, const char *path,
			const struct debug_link *link)
{
	g_autofree char *directory = g_path_get_dirname(path);

	debug_paths_by_id(paths, root, link);
	add(paths, link->name[0] == '/' ? root : directory, "", link->name);
	if (link->name[0] == '/' && root[0])
		add(paths, "", "", link->name);
}

struct debug_link debug_alt_link(const char *data, size_t size)
{
	size_t name_size = data ? strnlen(data, size) + 1 : size;

	if (name_size >= size)
		return (struct debug_link){};
	return (struct debug_link){ data, (const __u8 *)data + name_size, size - name_size };
}
