// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "base/build-id.h"
#include "base/debug-paths.h"
#include "base/elf-section.h"
#include "base/store.h"
#include "record/binaries.h"
#include "record/roots.h"

/* A process may be gone before it is heard of, and a later one may run the same program. */
#define MAX_TRIES 16

static void free_file(void *data)
{
	struct held_file *file = data;

	descriptor_close(file->fd);
	g_bytes_unref(file->build_id);
	g_free(file->path);
	g_free(file->name);
	g_free(file);
}

void held_files_init(struct held_files *held, struct rights rights, unsigned int descriptors)
{
	*held = (struct held_files){ rights, descriptors, g_ptr_array_new_with_free_func(free_file),
				     g_hash_table_new(g_str_hash, g_str_equal) };
}

void held_files_clear(struct held_files *held)
{
	g_hash_table_unref(held->by_name);
	g_ptr_array_unref(held->files);
}

bool has_build_id(int fd, GBytes *build_id)
{
	__u8 found[ADDRTRACE_BUILD_ID_SIZE];
	size_t size = build_id_read(fd, found);

	return size && size == g_bytes_get_size(build_id) &&
	       !memcmp(found, g_bytes_get_data(build_id, NULL), size);
}

static struct held_file *look_up(const struct held_files *held, const struct debug_link *link,
				 bool debug)
{
	g_autofree char *name = store_name(link->build_id, link->build_id_size, debug);

	return g_hash_table_lookup(held->by_name, name);
}

static struct held_file *new_file(const struct debug_link *link, bool debug)
{
	struct held_file *file = g_new(struct held_file, 1);

	*file = (struct held_file){ store_name(link->build_id, link->build_id_size, debug), NULL,
				    g_bytes_new(link->build_id, link->build_id_size), -1, ENOENT };
	return file;
}

static struct held_file *add_file(struct held_files *held, struct held_file *file)
{
	g_ptr_array_add(held->files, file);
	g_hash_table_insert(held->by_name, file->name, file);
	return file;
}

/* Takes over @candidate, from roots.h. Of several failures, one of rights is the one to tell. */
static bool try_file(struct held_files *held, struct held_file *file, int candidate)
{
	int fd = reopen_regular(candidate), failure = errno;

	if (fd >= 0) {
		failure = held->descriptors ? 0 : EMFILE;
		if (fstat(fd, &file->status) || !has_build_id(fd, file->build_id))
			failure = ESTALE;
	}
	if (failure) {
		if (file->failure != EACCES && failure != ENOENT)
			file->failure = failure;
		descriptor_close(fd);
		return false;
	}
	held->descriptors--;
	file->fd = fd;
	file->failure = 0;
	return true;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns NULL if it is nowhere, which is usual, or if it is held already. */
static struct held_file *hold_debug_file(struct held_files *held, int root, const GPtrArray *paths,
					 const struct debug_link *link,
					 const struct held_file *owner)
{
	struct held_file *file;

	if (look_up(held, link, true))
		return NULL;
	file = new_file(link, true);
	for (guint i = 0; i < paths->len; i++) {
		int candidate = open_in_root(root, paths->pdata[i]);
		struct stat status;

		if (candidate >= 0 && !fstat(candidate, &status) &&
		    is_same_file(&status, &owner->status)) {
			close(candidate);
		} else if (try_file(held, file, candidate)) {
			file->path = g_strdup(paths->pdata[i]);
			return add_file(held, file);
		}
	}
	free_file(file);
	return NULL;
}

static void hold_alt_file(struct held_files *held, int root, const struct held_file *owner)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	struct elf_section section;
	struct debug_link link;

	elf_section_read(owner->fd, ".gnu_debugaltlink", &section);
	link = debug_alt_link(section.data, section.size);
	if (!link.name)
		return;
	debug_paths_of_alt(paths, "", owner->path, &link);
	hold_debug_file(held, root, paths, &link, owner);
}

static bool has_section(int fd, const char *name)
{
	struct elf_section section;

	elf_section_read(fd, name, &section);
	return section.size;
}

static void hold_debug_files(struct held_files *held, int root, const struct held_file *binary,
			     struct debug_link link)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	const struct held_file *debug = NULL;
	struct elf_section section;

	if (!has_section(binary->fd, ".debug_line") || !has_section(binary->fd, ".symtab")) {
		elf_section_read(binary->fd, ".gnu_debuglink", &section);
		link.name = *section.data ? section.data : NULL;
		debug_paths_by_id(paths, "", &link);
		debug_paths_by_name(paths, "", binary->path, &link);
		debug = hold_debug_file(held, root, paths, &link, binary);
	}
	hold_alt_file(held, root, debug ?: binary);
}

/*
 * map_files leads to a file that has no path any more, but only an administrator may follow it. It
 * is followed for a user who may read the process's memory anyway, as opening its "exe" shows, and
 * the file itself is then opened with that user's rights.
 */
static int open_mapped(const struct held_files *held, int process,
		       const struct addrtrace_sideband *map)
{
	g_autofree char *name = g_strdup_printf("map_files/%llx-%llx", map->start,
						map->start + map->length);
	int fd = open_entry(process, "exe");

	if (fd < 0)
		return -1;
	close(fd);
	held->rights.restore();
	fd = open_entry(process, name);
	held->rights.lower();
	errno = ENOENT;
	return fd;
}

static struct debug_link link_of(const struct addrtrace_sideband *map)
{
	return (struct debug_link){ NULL, map->build_id, map->build_id_size };
}

bool held_files_want(const struct held_files *held, const struct addrtrace_sideband *map)
{
	struct debug_link link = link_of(map);
	const struct held_file *file = look_up(held, &link, false);

	return !file || (file->fd < 0 && file->tries < MAX_TRIES);
}

/* perf gives a path from the process's root, and /proc gives it from ours if it can. */
void held_files_add(struct held_files *held, const struct addrtrace_sideband *map, int process,
		    int root)
{
	g_auto(Descriptor) own_root = open_own_root();
	struct debug_link link = link_of(map);
	struct held_file *file = look_up(held, &link, false);

	file = file ?: add_file(held, new_file(&link, false));
	file->tries++;
	g_free(file->path);
	file->path = g_strdup(map->name);
	if (try_file(held, file, open_in_root(root, map->name)))
		hold_debug_files(held, root, file, link);
	else if (try_file(held, file, open_in_root(own_root, map->name)))
		hold_debug_files(held, own_root, file, link);
	else if (try_file(held, file, open_mapped(held, process, map)) ||
		 try_file(held, file, open_entry(process, "exe")))
		hold_debug_files(held, root < 0 ? own_root : root, file, link);
}
