// SPDX-License-Identifier: GPL-2.0
#include "names/binary.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clocks.h"
#include "base/file-identity.h"
#include "names/compressed.h"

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
	return intern(binaries, &(struct binary){ .kind = kind, .path = path_of(binaries, name) });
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

/* The wall clock at @time, or 0 if unknown. NTP steers it, so both ends of the trace count. */
static __u64 wall_time(const struct addrtrace_summary *trace, __u64 time)
{
	const struct addrtrace_clocks *start, *end = &trace->end_clocks;
	double rate = 1;

	if (!trace->machine || !trace->machine->clocks.realtime)
		return 0;
	start = &trace->machine->clocks;
	if (end->raw > start->raw && end->realtime > start->realtime)
		rate = (double)(end->realtime - start->realtime) / (end->raw - start->raw);
	return start->realtime + (__s64)CLAMP((__s64)(time - start->raw) * rate, -1e18, 1e18);
}

/* "cp -p" writes into the same inode and sets the old mtime, but nobody can set the ctime. */
static bool changed_since(const struct addrtrace_summary *trace, const struct stat *status,
			  __u64 time)
{
	__u64 then = wall_time(trace, time);

	return then && status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec > then;
}

/*
 * The kernel leaves out the build id if that page of the file is not in memory, so a mapping
 * without one may yet be of its path's latest binary. Format 1 has no inode to check that by.
 */
static bool maps_binary(const struct addrtrace_sideband *entry, struct binary *binary)
{
	struct stat status;

	if (!has_inode(entry))
		return true;
	if (binary->all->files.root[0] || stat(entry->name, &status) ||
	    !file_is(&entry->file, entry->name, &status) ||
	    changed_since(binary->all->trace, &status, entry->time))
		return false;
	return binary_image(binary);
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
		if (path->with_id && maps_binary(entry, path->with_id))
			return path->with_id;
		return intern_file(binaries, path, entry, inode);
	}
	binaries->has_late_id |= path->lacked_id && !path->with_id;
	path->with_id = intern_file(binaries, path, entry, inode);
	path->with_id->last_mapped = ++binaries->nr_mapped;
	path->first_with_id = path->first_with_id ?: path->with_id;
	return path->with_id;
}

static bool is_anonymous(const char *name)
{
	return !name[0] || !strcmp(name, "//anon");
}

struct binary *binary_of(struct binaries *binaries, const struct addrtrace_sideband *entry,
			 __u32 inode)
{
	struct binary *binary;
	struct path *path;

	if (is_anonymous(entry->name)) {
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
	};
	inodes_init(&binaries->inodes);
	elf_files_init(&binaries->files, root);
}

void binaries_clear(struct binaries *binaries)
{
	inodes_clear(&binaries->inodes);
	g_tree_unref(binaries->paths);
	g_tree_unref(binaries->by_identity);
	g_ptr_array_unref(binaries->by_id);
	elf_files_clear(&binaries->files);
	arena_clear(&binaries->arena);
}

const char *binary_short_name(const struct binary *binary)
{
	return binary->kind == BINARY_FILE ? strrchr(binary->name, '/') + 1 : binary->name;
}

/* A file that was mapped for its data has no symbols to miss. */
static void reject(struct binary *binary, const char *path, const char *cause)
{
	if (!binary->build_id_size && !binary->has_code)
		return;
	binary->missing = true;
	binary->problem = g_strdup_printf(
		"no symbols from %s: %s; put the traced file %sat that path under --root DIR", path,
		cause, binary->inode ? "" : "there, or ");
}

static const char *mismatch_without_id(const struct binary *binary, const char *path,
				       const struct stat *status)
{
	const struct addrtrace_summary *trace = binary->all->trace;
	__u64 end = wall_time(trace, trace->end_time) / NS_PER_SECOND;
	bool modified = end && (__u64)status->st_mtime > end + 1;

	/* A copy is another inode, so a file under --root is taken on trust if it can be. */
	if (binary->all->files.root[0] && !(binary->inode && binary->path->ambiguous))
		return NULL;
	if (binary->inode && !file_is(&binary->file, path, status))
		return "it was traced without a build id, and another file had that path then";
	if (binary->inode ? changed_since(trace, status, binary->first_mapped) : modified)
		return "it was traced without a build id and has been modified since";
	return NULL;
}

/* Returns why the file is not the one that was traced, or NULL. */
static const char *mismatch(const struct binary *binary, const struct image *image,
			    const char *path, const struct stat *status)
{
	if (!binary->build_id_size)
		return S_ISREG(status->st_mode) ? mismatch_without_id(binary, path, status) : NULL;
	if (!image)
		return "it is no longer an ELF file";
	if (!image_has_build_id(image, binary->build_id, binary->build_id_size))
		return "its build id has changed since it was traced";
	return NULL;
}

static void reject_unreadable(struct binary *binary, const char *path, int code)
{
	binary->error = code;
	reject(binary, path, g_strerror(code));
}

static struct image *open_checked(struct binary *binary)
{
	g_autofree char *path = g_strconcat(binary->all->files.root, binary->name, NULL);
	g_autofree struct image *image = image_open(&binary->all->files, path);
	struct stat status;
	const char *cause;

	if ((!image && errno != ENOEXEC) || stat(path, &status)) {
		reject_unreadable(binary, path, errno);
		return NULL;
	}
	cause = mismatch(binary, image, path, &status);
	if (cause) {
		reject(binary, path, cause);
		return NULL;
	}
	if (image && image->oversized)
		binary->problem = g_strdup_printf(
			"no symbols from %s: %s would expand to over %d times its size; if you trust it, run objcopy --decompress-debug-sections --remove-section .gnu_debugdata on it",
			path, image->oversized == image->file ? "it" : "its debugging file",
			MAX_EXPANSION);
	return g_steal_pointer(&image);
}

void binary_open(struct binary *binary)
{
	g_mutex_lock(&binary->lock);
	if (!binary->opened && binary->kind == BINARY_FILE)
		binary->image = open_checked(binary);
	__atomic_store_n(&binary->opened, true, __ATOMIC_RELEASE);
	g_mutex_unlock(&binary->lock);
}
