// SPDX-License-Identifier: GPL-2.0
/* Finds the file that a binary was: in the archive, at its path, or in the store. */
#include "names/binary.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/clocks.h"
#include "base/file-identity.h"
#include "names/compressed.h"
#include "names/kept.h"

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

	return then && timespec_ns(status->st_ctim) > then;
}

/* A copy in the store says nothing of the file that has the path now. */
static bool is_at_its_path(struct binary *binary)
{
	struct elf_files *files = &binary->all->files;
	struct image image = {};

	g_mutex_lock(&files->lock);
	image.file = elf_file_open(files, binary->name);
	g_mutex_unlock(&files->lock);
	return image.file && image_has_build_id(&image, binary->build_id, binary->build_id_size);
}

/*
 * The kernel leaves out the build id if that page of the file is not in memory, so a mapping
 * without one may yet be of its path's latest binary. Format 1 has no inode to check that by. An
 * archive's readers cannot check it either, so the archive says what its maker found.
 */
bool binary_is_mapped_by(struct binary *binary, const struct addrtrace_sideband *entry)
{
	g_autofree char *name = NULL;
	struct stat status;

	if (!has_inode(entry))
		return true;
	name = g_strdup_printf("mapping-%llu-%u-%llx", entry->time, entry->pid, entry->start);
	if (!archive_has(&binary->all->files, name) &&
	    (binary->all->files.root[0] || stat(entry->name, &status) ||
	     !file_is(&entry->file, entry->name, &status) ||
	     changed_since(binary->all->trace, &status, entry->time) || !is_at_its_path(binary)))
		return false;
	g_ptr_array_add(binary->all->vouched, g_steal_pointer(&name));
	return true;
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
	if (binary->all->files.root[0] && !(binary->inode && binary_path_is_ambiguous(binary)))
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

static struct image *open_at_path(struct binary *binary, const char *path)
{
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
	return g_steal_pointer(&image);
}

/* Returns NULL with errno set. */
static struct image *open_copy(struct binary *binary, const char *path, bool in_archive)
{
	g_autofree char *name = binary_kept_name(binary);
	struct image *image = image_open_kept(&binary->all->files, name, path, in_archive);

	if (image && binary->build_id_size &&
	    !image_has_build_id(image, binary->build_id, binary->build_id_size)) {
		g_clear_pointer(&image, g_free);
		errno = EBADMSG;
	}
	return image;
}

static struct image *open_anywhere(struct binary *binary, const char *path)
{
	struct image *image = open_copy(binary, path, true);
	int in_archive = errno;

	image = image ?: open_at_path(binary, path);
	if (!image && binary->build_id_size)
		image = open_copy(binary, path, false);
	if (image || in_archive != ENOENT) {
		g_clear_pointer(&binary->problem, g_free);
		binary->error = 0;
		binary->missing = !image;
	}
	if (!image && in_archive != ENOENT)
		binary->problem = g_strdup_printf(
			"no symbols from %s: the archive's copy %s; get a new archive, or put the traced file under --root DIR",
			path,
			in_archive == EBADMSG || in_archive == ENOEXEC ? "is damaged" :
									 "does not fit in memory");
	return image;
}

static struct image *open_checked(struct binary *binary)
{
	g_autofree char *path = g_strconcat(binary->all->files.root, binary->name, NULL);
	struct image *image = open_anywhere(binary, path);

	if (image && image->oversized)
		binary->problem = g_strdup_printf(
			"no symbols from %s: %s would expand to over %d times its size; if you trust it, run objcopy --decompress-debug-sections --remove-section .gnu_debugdata on it",
			path, image->oversized == image->file ? "it" : "its debugging file",
			MAX_EXPANSION);
	return image;
}

void binary_open(struct binary *binary)
{
	g_mutex_lock(&binary->lock);
	if (!binary->opened && binary->kind == BINARY_FILE)
		binary->image = open_checked(binary);
	__atomic_store_n(&binary->opened, true, __ATOMIC_RELEASE);
	g_mutex_unlock(&binary->lock);
}
