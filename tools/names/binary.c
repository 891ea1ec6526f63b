// SPDX-License-Identifier: GPL-2.0
#include "names/binary.h"

#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

#include "base/sideband.h"
#include "base/store.h"

/* Above the id of any inode. */
#define LISTED 0x80000000U

struct path {
	struct binary *with_id; /* its latest binary that had a build id */
	struct binary *first_with_id;
	bool lacked_id;
	bool ambiguous; /* it stood for more than one program */
	/* Its latest executable mapping. */
	bool had_code;
	bool had_id;
	struct addrtrace_file file;
	char name[];
};

static struct path *path_of(struct binaries *binaries, const char *name)
{
	struct path *path = g_tree_lookup(binaries->paths, name);

	if (!path) {
		size_t size = strlen(name) + 1;

		path = arena_alloc(&binaries->arena, sizeof(*path) + size);
		g_tree_insert(binaries->paths, memcpy(path->name, name, size), path);
	}
	return path;
}

static int compare_identities(const void *left, const void *right)
{
	const struct binary *a = left, *b = right;

	if (a->path != b->path)
		return (uintptr_t)a->path < (uintptr_t)b->path ? -1 : 1;
	if (a->inode != b->inode)
		return a->inode < b->inode ? -1 : 1;
	if (a->build_id_size != b->build_id_size)
		return a->build_id_size < b->build_id_size ? -1 : 1;
	return memcmp(a->build_id, b->build_id, a->build_id_size);
}

static struct binary *intern(struct binaries *binaries, const struct binary *wanted)
{
	struct binary *binary = g_tree_lookup(binaries->by_identity, wanted);

	if (!binary) {
		binary = arena_copy(&binaries->arena, wanted, sizeof(*wanted));
		g_ptr_array_add(binaries->by_id, binary);
		g_tree_insert(binaries->by_identity, binary, binary);
		g_mutex_init(&binary->lock);
		binary->id = binaries->by_id->len;
		binary->name = binary->path->name;
		binary->all = binaries;
	}
	return binary;
}

static struct binary *intern_memory(struct binaries *binaries, enum binary_kind kind,
				    const char *name)
{
	return intern(binaries, &(struct binary){ .kind = kind,
						  .path = path_of(binaries, name),
						  .is_heap = !strcmp(name, HEAP_NAME),
						  .is_stack = !strcmp(name, "[stack]") });
}

static struct binary *intern_file(struct binaries *binaries, struct path *path,
				  const struct addrtrace_sideband *entry, __u32 inode)
{
	struct binary wanted = {
		.kind = BINARY_FILE,
		.path = path,
		.build_id_size = MIN(entry->build_id_size, ADDRTRACE_BUILD_ID_SIZE),
		.inode = inode,
		.file = inode ? entry->file : (struct addrtrace_file){},
		.first_mapped = entry->time,
	};

	memcpy(wanted.build_id, entry->build_id, wanted.build_id_size);
	return intern(binaries, &wanted);
}

struct binary *binary_special(struct binaries *binaries, const char *name)
{
	return intern_memory(binaries, BINARY_SPECIAL, name);
}

struct binary *binary_listed(struct binaries *binaries, const char *name, __u32 number)
{
	return intern(binaries, &(struct binary){ .kind = BINARY_SPECIAL,
						  .path = path_of(binaries, name),
						  .inode = LISTED | number });
}

bool binary_set_symbols(struct binary *binary, GArray *symbols[SYMBOL_KINDS])
{
	binary->image = image_of_symbols(&binary->all->files, symbols);
	binary->opened = true;
	return binary->image;
}

char *binary_kept_name(const struct binary *binary)
{
	if (binary->build_id_size)
		return store_name(binary->build_id, binary->build_id_size, false);
	return g_strdup_printf("file-%u-%016lx", binary->inode,
			       XXH3_64bits(binary->name, strlen(binary->name)));
}

/* Build ids speak for themselves, so only files without one make a path ambiguous. */
static bool is_same_program(const struct path *path, const struct addrtrace_sideband *entry)
{
	const struct addrtrace_file *a = &path->file, *b = &entry->file;

	if (path->had_id || entry->build_id_size)
		return path->had_id && entry->build_id_size;
	return a->inode == b->inode && a->device == b->device &&
	       (a->generation == b->generation || !a->generation || !b->generation);
}

static void note_code(struct path *path, const struct addrtrace_sideband *entry)
{
	path->ambiguous |= path->had_code && !is_same_program(path, entry);
	path->had_code = true;
	path->had_id = entry->build_id_size;
	path->file = entry->file;
}

static struct binary *file_of(struct binaries *binaries, struct path *path,
			      const struct addrtrace_sideband *entry, __u32 inode)
{
	if (!entry->build_id_size) {
		path->lacked_id = true;
		if (path->with_id && binary_is_mapped_by(path->with_id, entry))
			return path->with_id;
		return intern_file(binaries, path, entry, inode);
	}
	binaries->has_late_id |= path->lacked_id && !path->with_id;
	path->with_id = intern_file(binaries, path, entry, inode);
	path->with_id->last_mapped = ++binaries->nr_mapped;
	path->first_with_id = path->first_with_id ?: path->with_id;
	return path->with_id;
}

struct binary *binary_of(struct binaries *binaries, const struct addrtrace_sideband *entry,
			 __u32 inode)
{
	struct binary *binary;
	struct path *path;

	if (mapping_is_anonymous(entry->name)) {
		if (!binaries->anonymous)
			binaries->anonymous = intern_memory(binaries, BINARY_ANONYMOUS, "[anon]");
		return binaries->anonymous;
	}
	if (entry->name[0] != '/')
		return binary_special(binaries, entry->name);

	path = path_of(binaries, entry->name);
	if (entry->prot & PROT_EXEC)
		note_code(path, entry);
	binary = file_of(binaries, path, entry, inode);
	binary->has_code |= entry->prot & PROT_EXEC;
	return binary;
}

bool binaries_start_over(struct binaries *binaries)
{
	if (!binaries->has_late_id)
		return false;
	for (unsigned int i = 0; i < binaries->by_id->len; i++) {
		struct path *path = ((struct binary *)binaries->by_id->pdata[i])->path;

		path->with_id = path->first_with_id;
	}
	g_ptr_array_set_size(binaries->vouched, 0);
	inodes_clear(&binaries->inodes);
	inodes_init(&binaries->inodes);
	return true;
}

static int latest_first(const void *left, const void *right)
{
	const struct binary *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->last_mapped < b->last_mapped) - (a->last_mapped > b->last_mapped);
}

/* Ids break ties in reports: of two programs, the one that was mapped last comes first. */
void binaries_renumber(struct binaries *binaries)
{
	g_ptr_array_sort(binaries->by_id, latest_first);
	for (unsigned int i = 0; i < binaries->by_id->len; i++)
		((struct binary *)binaries->by_id->pdata[i])->id = i + 1;
}

static void clear_binary(void *data)
{
	struct binary *binary = data;

	g_free(binary->image);
	g_free(binary->problem);
	g_mutex_clear(&binary->lock);
}

void binaries_init(struct binaries *binaries, const struct addrtrace_summary *summary,
		   const char *root)
{
	*binaries = (struct binaries){
		.trace = summary,
		.by_id = g_ptr_array_new_with_free_func(clear_binary),
		.by_identity = g_tree_new(compare_identities),
		.paths = g_tree_new((GCompareFunc)strcmp),
		.vouched = g_ptr_array_new_with_free_func(g_free),
	};
	inodes_init(&binaries->inodes);
	elf_files_init(&binaries->files, root);
}

void binaries_clear(struct binaries *binaries)
{
	inodes_clear(&binaries->inodes);
	g_ptr_array_unref(binaries->vouched);
	g_tree_unref(binaries->paths);
	g_tree_unref(binaries->by_identity);
	g_ptr_array_unref(binaries->by_id);
	elf_files_clear(&binaries->files);
	arena_clear(&binaries->arena);
}

bool binary_path_is_ambiguous(const struct binary *binary)
{
	return binary->path->ambiguous;
}

const char *binary_short_name(const struct binary *binary)
{
	return binary->kind == BINARY_FILE ? strrchr(binary->name, '/') + 1 : binary->name;
}
