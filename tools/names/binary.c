// SPDX-License-Identifier: GPL-2.0
#include "names/binary.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "base/file-identity.h"
#include "names/image.h"
#include "names/inodes.h"
#include "lib/host/machine.h"

const char *binary_root = "";

static GPtrArray *binaries;
static GHashTable *by_identity;
/* The latest binary that each path had with a build id. */
static GHashTable *by_name;
/* The paths that stood for more than one program. */
static GHashTable *ambiguous;
static GPtrArray *problems;
static const struct addrtrace_summary *trace;

static guint hash_identity(const void *key)
{
	const struct binary *binary = key;

	return g_str_hash(binary->name) + binary->inode;
}

static gboolean same_identity(const void *left, const void *right)
{
	const struct binary *a = left, *b = right;

	return !strcmp(a->name, b->name) && a->inode == b->inode &&
	       a->build_id_size == b->build_id_size &&
	       (!a->build_id_size || !memcmp(a->build_id, b->build_id, a->build_id_size));
}

static struct binary *intern(struct binary wanted)
{
	struct binary *binary = g_hash_table_lookup(by_identity, &wanted);

	if (!binary) {
		wanted.id = binaries->len + 1;
		binary = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(binaries, binary);
		g_hash_table_add(by_identity, binary);
	}
	if (binary->build_id_size)
		g_hash_table_insert(by_name, (void *)binary->name, binary);
	return binary;
}

struct binary *binary_special(const char *name)
{
	return intern((struct binary){ .kind = BINARY_SPECIAL, .name = name });
}

/* The wall clock at @time, or 0 if unknown. NTP steers it, so both ends of the trace count. */
static __u64 wall_time(__u64 time)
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
static bool changed_since(const struct stat *status, __u64 time)
{
	__u64 then = wall_time(time);

	return then && status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec > then;
}

/*
 * The kernel leaves out the build id if that page of the file is not in memory, so a mapping
 * without one may yet be of its path's latest binary. Format 1 has no inode to check that by.
 */
static struct binary *namesake_of(const struct addrtrace_sideband *entry)
{
	struct binary *binary = g_hash_table_lookup(by_name, entry->name);
	struct stat status;

	if (!binary || !has_inode(entry))
		return binary;
	if (stat(entry->name, &status) || !file_is(&entry->file, entry->name, &status) ||
	    changed_since(&status, entry->time))
		return NULL;
	return binary_image(binary) && !binary_root[0] ? binary : NULL;
}

struct binary *binary_of(const struct addrtrace_sideband *entry, __u32 inode)
{
	struct binary *binary = NULL;

	if (!entry->name[0] || !strcmp(entry->name, "//anon"))
		return intern((struct binary){ .kind = BINARY_ANONYMOUS, .name = "[anon]" });
	if (entry->name[0] != '/')
		return binary_special(entry->name);

	if (!entry->build_id_size)
		binary = namesake_of(entry);
	if (!binary)
		binary = intern((struct binary){
			.kind = BINARY_FILE,
			.name = entry->name,
			.build_id = entry->build_id,
			.build_id_size = MIN(entry->build_id_size, ADDRTRACE_BUILD_ID_SIZE),
			.inode = inode,
			.file = inode ? entry->file : (struct addrtrace_file){},
			.first_mapped = entry->time,
		});
	binary->has_code |= entry->prot & PROT_EXEC;
	return binary;
}

static bool map_one_file(const struct addrtrace_sideband *a, const struct addrtrace_sideband *b)
{
	if (a->build_id_size || b->build_id_size)
		return a->build_id_size && b->build_id_size;
	return a->file.inode == b->file.inode && a->file.device == b->file.device &&
	       (a->file.generation == b->file.generation || !a->file.generation ||
		!b->file.generation);
}

/* Build ids speak for themselves, so only files without one make a path ambiguous. */
static void find_ambiguous_paths(const struct addrtrace_sideband *entries, size_t count)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);

	for (const struct addrtrace_sideband *entry = entries; count--; entry++) {
		const struct addrtrace_sideband *earlier;

		if (entry->type != ADDRTRACE_SIDEBAND_MMAP || !(entry->prot & PROT_EXEC))
			continue;
		earlier = g_hash_table_lookup(latest, entry->name);
		if (earlier && !map_one_file(earlier, entry))
			g_hash_table_add(ambiguous, (void *)entry->name);
		g_hash_table_insert(latest, (void *)entry->name, (void *)entry);
	}
}

void binaries_start(const struct addrtrace_summary *summary,
		    const struct addrtrace_sideband *entries, size_t count)
{
	if (!binaries) {
		binaries = g_ptr_array_new();
		by_identity = g_hash_table_new(hash_identity, same_identity);
		by_name = g_hash_table_new(g_str_hash, g_str_equal);
		ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
		problems = g_ptr_array_new();
	}

	trace = summary;
	if (binary_root[0])
		find_ambiguous_paths(entries, count);
	/* Backwards, so that each path starts with the first build id that it has. */
	while (count--)
		if (entries[count].type == ADDRTRACE_SIDEBAND_MMAP && entries[count].build_id_size)
			binary_of(&entries[count], 0);
}

struct binary *binary_by_id(__u32 id)
{
	return g_ptr_array_index(binaries, id - 1);
}

const char *binary_short_name(const struct binary *binary)
{
	return binary->kind == BINARY_FILE ? strrchr(binary->name, '/') + 1 : binary->name;
}

const GPtrArray *binary_problems(void)
{
	return problems;
}

/* A file that was mapped for its data has no symbols to miss. */
static void reject(struct binary *binary, const char *path, const char *cause)
{
	char *problem;

	if (!binary->build_id_size && !binary->has_code)
		return;
	binary->missing = true;
	problem = g_strdup_printf(
		"no symbols from %s: %s; put the traced file %sat that path under --root DIR", path,
		cause, binary->inode ? "" : "there, or ");
	if (g_ptr_array_find_with_equal_func(problems, problem, g_str_equal, NULL)) {
		g_free(problem);
		return;
	}
	g_ptr_array_add(problems, problem);
	cli_warn("%s", problem);
}

static const char *mismatch_without_id(const struct binary *binary, const char *path,
				       const struct stat *status)
{
	__u64 end = wall_time(trace->end_time) / NS_PER_SECOND;
	bool modified = end && (__u64)status->st_mtime > end + 1;

	/* A copy is another inode, so a file under --root is taken on trust if it can be. */
	if (binary_root[0] && !(binary->inode && g_hash_table_contains(ambiguous, binary->name)))
		return NULL;
	if (binary->inode && !file_is(&binary->file, path, status))
		return "it was traced without a build id, and another file had that path then";
	if (binary->inode ? changed_since(status, binary->first_mapped) : modified)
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

static struct image *open_checked(struct binary *binary)
{
	g_autofree char *path = g_strconcat(binary_root, binary->name, NULL);
	struct image *image;
	struct stat status;
	const char *cause;

	if (stat(path, &status) || access(path, R_OK)) {
		reject(binary, path, g_strerror(errno));
		return NULL;
	}
	/* Programs map devices too, and merely opening one can block or have effects. */
	image = S_ISREG(status.st_mode) ? image_open(path, binary_root) : NULL;
	cause = mismatch(binary, image, path, &status);
	if (cause) {
		reject(binary, path, cause);
		g_clear_pointer(&image, image_close);
	}
	return image;
}

struct image *binary_image(struct binary *binary)
{
	if (!binary->opened && binary->kind == BINARY_FILE)
		binary->image = open_checked(binary);
	binary->opened = true;
	return binary->image;
}
