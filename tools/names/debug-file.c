// SPDX-License-Identifier: GPL-2.0
/* Looks for separate debugging files in the places where gdb does, and under the root too. */
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

#include "names/elf-file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID	64

/* The file must have the build id, or if that is empty, the checksum. */
struct search {
	struct elf_file *owner;
	const __u8 *build_id;
	size_t build_id_size;
	GElf_Word crc;
	struct elf_file *found;
};

static bool matches(const struct search *search, struct elf_file *file)
{
	if (search->build_id_size)
		return file->build_id_size == search->build_id_size &&
		       !memcmp(file->build_id, search->build_id, search->build_id_size);
	if (!file->has_crc)
		file->crc = lzma_crc32((const __u8 *)g_mapped_file_get_contents(file->memory),
				       g_mapped_file_get_length(file->memory), 0);
	file->has_crc = true;
	return file->crc == search->crc;
}

static void try_path(struct search *search, const char *top, const char *middle, const char *name)
{
	g_autofree char *path = NULL;
	struct elf_file *file;

	if (search->found)
		return;
	path = g_build_filename(top, middle, name, NULL);
	file = elf_file_open(search->owner->all, path);
	if (file && file != search->owner && matches(search, file))
		search->found = file;
}

static void try_debug_directories(struct search *search, const char *directory, const char *name)
{
	g_autofree char *middle = g_build_filename(DEBUG_DIRECTORY, directory, NULL);

	if (search->owner->all->root[0])
		try_path(search, search->owner->all->root, middle, name);
	try_path(search, "", middle, name);
}

static void try_build_id(struct search *search)
{
	g_autoptr(GString) name = g_string_new(NULL);

	if (!search->build_id_size || search->build_id_size > MAX_BUILD_ID)
		return;
	for (size_t i = 0; i < search->build_id_size; i++)
		g_string_append_printf(name, i ? "%02x" : "%02x/", search->build_id[i]);
	try_debug_directories(search, ".build-id", g_string_append(name, ".debug")->str);
}

/* A package may have had the file in /lib where it is now in /usr/lib, so every tail counts. */
static void try_link(struct search *search, const char *path, const char *link)
{
	g_autofree char *directory = path ? g_path_get_dirname(path) : NULL;

	if (!directory)
		return;
	try_path(search, directory, "", link);
	try_path(search, directory, ".debug", link);
	for (const char *tail = directory; tail; tail = strchr(tail + 1, '/'))
		try_debug_directories(search, tail, link);
	try_debug_directories(search, "", link);
}

struct elf_file *find_debug_file(struct elf_file *file, const char *path)
{
	struct search search = { file, file->build_id, file->build_id_size };
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &search.crc);
	g_autofree char *plain = g_canonicalize_filename(path, NULL);
	g_autofree char *base = g_path_get_basename(path);
	g_autofree char *usual = g_strconcat(base, ".debug", NULL);
	g_autofree char *real = NULL;

	try_build_id(&search);
	if (search.found || (!link && !search.build_id_size))
		return search.found;
	try_link(&search, plain, link ?: usual);
	if (!link)
		try_link(&search, plain, base);
	real = realpath(path, NULL);
	if (g_strcmp0(real, plain))
		try_link(&search, real, link ?: usual);
	return search.found;
}

struct elf_file *find_alt_file(struct elf_file *file, const Elf_Data *link)
{
	const char *name = link->d_buf;
	size_t name_size = name ? strnlen(name, link->d_size) + 1 : link->d_size;
	g_autofree char *real = realpath(file->path, NULL);
	g_autofree char *directory = g_path_get_dirname(real ?: file->path);
	struct search search = { file };

	if (!name || name_size >= link->d_size)
		return NULL;
	search.build_id = (const __u8 *)name + name_size;
	search.build_id_size = link->d_size - name_size;
	try_build_id(&search);
	try_path(&search, name[0] == '/' ? file->all->root : directory, "", name);
	if (name[0] == '/')
		try_path(&search, "", "", name);
	return search.found;
}
