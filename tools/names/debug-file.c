// SPDX-License-Identifier: GPL-2.0
/* Looks for separate debugging files: in the archive, in their usual places, and in the store. */
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

#include "base/debug-paths.h"
#include "base/store.h"
#include "names/kept.h"

/* The file must have the link's build id, or if that is empty, the checksum. */
struct search {
	struct elf_file *owner;
	struct debug_link link;
	GElf_Word crc;
};

static bool matches(const struct search *search, struct elf_file *file)
{
	const struct debug_link *link = &search->link;

	if (!file || file == search->owner)
		return false;
	if (link->build_id_size)
		return file->build_id_size == link->build_id_size &&
		       !memcmp(file->build_id, link->build_id, link->build_id_size);
	return elf_file_crc(file) == search->crc;
}

__u32 elf_file_crc(struct elf_file *file)
{
	if (!file->has_crc)
		file->crc = lzma_crc32((const __u8 *)g_mapped_file_get_contents(file->memory),
				       g_mapped_file_get_length(file->memory), 0);
	file->has_crc = true;
	return file->crc;
}

static char *name_by(const __u8 *build_id, size_t size, __u32 crc)
{
	return size ? store_name(build_id, size, true) :
		      g_strdup_printf("crc-%08x" STORE_DEBUG_SUFFIX, crc);
}

char *debug_file_name(struct elf_file *debug, const struct elf_file *owner)
{
	if (owner->build_id_size)
		return name_by(owner->build_id, owner->build_id_size, 0);
	return name_by(NULL, 0, elf_file_crc(debug));
}

static struct elf_file *find(const struct search *search, const GPtrArray *paths)
{
	g_autofree char *name = name_by(search->link.build_id, search->link.build_id_size,
					search->crc);
	struct elf_files *files = search->owner->all;
	struct elf_file *file = kept_in_archive(files, name, name);

	if (matches(search, file))
		return file;
	for (guint i = 0; i < paths->len; i++) {
		file = elf_file_open(files, paths->pdata[i]);
		if (matches(search, file))
			return file;
	}
	file = kept_in_store(files, name);
	return matches(search, file) ? file : NULL;
}

/* A binary that has been stripped since it was traced has the same build id as its copy. */
static struct elf_file *find_unstripped(const struct search *search)
{
	g_autofree char *name = store_name(search->link.build_id, search->link.build_id_size,
					   false);
	struct elf_file *file = *name ? kept_in_store(search->owner->all, name) : NULL;

	if (!matches(search, file))
		return NULL;
	return file->has_lines > search->owner->has_lines ||
			       file->has_symtab > search->owner->has_symtab ?
		       file :
		       NULL;
}

struct elf_file *find_debug_file(struct elf_file *file, const char *path)
{
	struct search search = { file, { NULL, file->build_id, file->build_id_size } };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *plain = g_canonicalize_filename(path, NULL);
	g_autofree char *real = realpath(path, NULL);
	const char *root = file->all->root;

	search.link.name = dwelf_elf_gnu_debuglink(file->elf, &search.crc);
	if (!search.link.name && !file->build_id_size)
		return NULL;
	debug_paths_by_id(paths, root, &search.link);
	debug_paths_by_name(paths, root, plain, &search.link);
	if (real && strcmp(real, plain))
		debug_paths_by_name(paths, root, real, &search.link);
	return find(&search, paths) ?: find_unstripped(&search);
}

struct elf_file *find_alt_file(struct elf_file *file, const Elf_Data *link)
{
	struct search search = { file, debug_alt_link(link->d_buf, link->d_size) };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *real = realpath(file->path, NULL);

	if (!search.link.name)
		return NULL;
	debug_paths_of_alt(paths, file->all->root, real ?: file->path, &search.link);
	return find(&search, paths);
}
