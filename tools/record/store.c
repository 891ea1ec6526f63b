// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>

#include "base/build-id.h"
#include "base/clocks.h"
#include "base/place.h"
#include "base/store.h"
#include "base/words.h"
#include "record/roots.h"
#include "record/store.h"

#define DIRECTORY_MODE 0700
#define MAX_DEPTH      8 /* of directories that are made at once */

struct entry {
	__u64 traced; /* its modification time */
	__u64 size;
	char name[NAME_MAX + 1];
};

static int refuse_owner(const char *path, uid_t owner, struct addrtrace_error *error)
{
	return addrtrace_fail(error, EPERM, "%s belongs to another user (uid %u)", path, owner);
}

/* With "sudo -E -s", root has the caller's home, and must leave nothing of its own there. */
static int make_directory(const struct place *place, struct addrtrace_error *error)
{
	struct stat parent;

	if (!geteuid() && !fstat(place->directory, &parent) && parent.st_uid)
		return refuse_owner("its directory", parent.st_uid, error);
	if (mkdirat(place->directory, place->name, DIRECTORY_MODE) && errno != EEXIST)
		return addrtrace_fail(error, errno, "%m");
	return 0;
}

/* Returns a descriptor, or a negative errno. */
static int open_directory(const char *path, int depth, struct addrtrace_error *error)
{
	g_autofree char *parent = g_path_get_dirname(path);
	struct place place;
	int result = place_find(&place, path, error);

	if (result == -ENOENT && depth < MAX_DEPTH) {
		result = open_directory(parent, depth + 1, error);
		descriptor_close(result);
		result = result < 0 ? result : place_find(&place, path, error);
	}
	if (result)
		return result;
	result = place.file < 0 ? make_directory(&place, error) : 0;
	if (!result) {
		result = openat(place.directory, place.name,
				O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		result = result < 0 ? addrtrace_fail(error, errno, "%m") : result;
	}
	place_clear(&place);
	return result;
}

/* Another user could read the copies, or swap them. */
static int open_store(const char *path, struct addrtrace_error *error)
{
	int fd = open_directory(path, 0, error);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || status.st_uid == geteuid())
		return fd;
	close(fd);
	return refuse_owner("it", status.st_uid, error);
}

/* Nothing else is removed, so a store that is put among other files harms none. */
static bool is_ours(int store, const char *name)
{
	size_t digits = strspn(name, "0123456789abcdef");
	g_autofree char *expected = NULL;
	__u8 id[ADDRTRACE_BUILD_ID_SIZE];
	g_auto(Descriptor) fd = -1;

	if (!digits)
		return g_str_has_prefix(name, PLACE_TEMPORARY_PREFIX);
	fd = reopen_regular(openat(store, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
	expected = store_name(id, build_id_read(fd, id), name[digits]);
	return !strcmp(name, expected);
}

static int latest_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->traced < b->traced) - (a->traced > b->traced);
}

static GArray *list_entries(int store, GHashTable *except)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	DIR *directory = fdopendir(openat(store, ".", O_RDONLY | O_CLOEXEC));
	const struct dirent *next;
	struct stat status;

	while (directory && (next = readdir(directory))) {
		struct entry entry;

		if (g_hash_table_contains(except, next->d_name) ||
		    fstatat(store, next->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		entry = (struct entry){ timespec_ns(status.st_mtim), status.st_size };
		g_strlcpy(entry.name, next->d_name, sizeof(entry.name));
		g_array_append_val(entries, entry);
	}
	if (directory)
		closedir(directory);
	g_array_sort(entries, latest_first);
	return entries;
}

/* Leaves at most @room bytes beside the @chosen files. */
static void make_room(int store, GHashTable *chosen, __u64 room)
{
	g_autoptr(GArray) entries = list_entries(store, chosen);
	__u64 sum = 0;

	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		sum += entry->size;
		if (sum > room && is_ours(store, entry->name))
			unlinkat(store, entry->name, 0);
	}
}

/* These return 0 or a negative errno. */
static int copy_bytes(int from, int to, off_t size)
{
	for (off_t at = 0; at < size;) {
		ssize_t done = copy_file_range(from, &at, to, NULL, size - at, 0);

		if (done < 0)
			done = sendfile(to, from, &at, size - at);
		if (done <= 0)
			return done ? -errno : -ESTALE;
	}
	return 0;
}

/*
 * Deleting or renaming a file changes its ctime too, so that counts only while it is copied. Before
 * that, a file that was rewritten in place gives itself away by its mtime, size or build id.
 */
static int copy_checked(const struct held_file *file, int to)
{
	struct stat before, after;
	int err;

	if (fstat(file->fd, &before))
		return -errno;
	err = copy_bytes(file->fd, to, file->status.st_size);
	if (err)
		return err;
	if (fstat(file->fd, &after) || after.st_size != file->status.st_size ||
	    timespec_ns(after.st_mtim) != timespec_ns(file->status.st_mtim) ||
	    timespec_ns(after.st_ctim) != timespec_ns(before.st_ctim) ||
	    !has_build_id(to, file->build_id))
		return -ESTALE;
	return 0;
}

/* A copy is a convenience, and may not be what fills a disk. */
static int copy_file(int store, const struct held_file *file)
{
	g_autofree char *draft = place_temporary_name();
	struct statvfs system;
	int fd, err;

	if (!fstatvfs(store, &system) && system.f_blocks &&
	    (__u64)file->status.st_size > system.f_bavail * system.f_frsize / 2)
		return -ENOSPC;
	fd = place_create(&(struct place){ .directory = store }, draft);
	if (fd < 0)
		return -errno;
	err = copy_checked(file, fd);
	if (close(fd) && !err)
		err = -errno;
	if (!err && renameat(store, draft, store, file->name))
		err = -errno;
	if (err)
		unlinkat(store, draft, 0);
	return err;
}

static off_t kept_size(int store, const struct held_file *file)
{
	struct stat status;

	return fstatat(store, file->name, &status, AT_SYMLINK_NOFOLLOW) ? 0 : status.st_size;
}

/* Stripping does not change a build id, so of two files that have one, the larger is kept. */
static void keep_files(int store, __u64 room, const GPtrArray *files)
{
	g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < files->len; i++) {
		struct held_file *file = files->pdata[i];
		off_t kept = kept_size(store, file);
		__u64 size = MAX(kept, file->fd < 0 ? 0 : file->status.st_size);

		if (size > room) {
			file->failure = EFBIG;
		} else if (size) {
			file->failure = 0;
			room -= size;
			g_hash_table_add(chosen, file->name);
		}
	}
	make_room(store, chosen, room);
	for (guint i = 0; i < files->len; i++) {
		struct held_file *file = files->pdata[i];

		if (file->failure)
			continue;
		if (file->fd >= 0 && kept_size(store, file) < file->status.st_size)
			file->failure = -copy_file(store, file);
		utimensat(store, file->name, NULL, AT_SYMLINK_NOFOLLOW);
	}
}

static const char *cause_of(int failure)
{
	switch (failure) {
	case EFBIG:
		return "the store is too small for this trace; raise --store-size";
	case ESTALE:
	case ENOENT:
		return "it was changed or removed too soon; give reports a copy with --root";
	case EMFILE:
		return "too many files were open; raise 'ulimit -n'";
	case ENOSPC:
		return "the store's disk is nearly full; set " STORE_VARIABLE " to another";
	default:
		return g_strerror(failure);
	}
}

static int describe_failures(const GPtrArray *files, struct addrtrace_error *error)
{
	const struct held_file *first = NULL;
	g_autofree char *others = NULL;
	unsigned int count = 0;

	for (guint i = files->len; i--;) {
		const struct held_file *file = files->pdata[i];

		count += !!file->failure;
		first = file->failure ? file : first;
	}
	if (!first)
		return 0;
	others = g_strdup_printf(" and %u other file%s", count - 1, plural(count - 1));
	return addrtrace_fail(error, first->failure, "kept no copy of %s%s: %s", first->path,
			      count > 1 ? others : "", cause_of(first->failure));
}

int store_keep(const char *directory, __u64 limit, const GPtrArray *files,
	       struct addrtrace_error *error)
{
	struct addrtrace_error cause;
	int store;

	if (!files->len)
		return 0;
	store = open_store(directory, &cause);
	if (store < 0)
		return addrtrace_fail(
			error, cause.code,
			"cannot keep the traced binaries in %s: %s; set " STORE_VARIABLE
			" to a directory of your own, or give --no-store",
			directory, cause.message);
	keep_files(store, limit, files);
	close(store);
	return describe_failures(files, error);
}
