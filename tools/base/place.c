// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/place.h"

#define MAX_LINKS   40 /* as in the kernel */
#define OPEN_TO_ALL 01002 /* sticky, and writable by all */

static void replace_descriptor(int *fd, int next)
{
	if (*fd >= 0)
		close(*fd);
	*fd = next;
}

void place_clear(struct place *place)
{
	replace_descriptor(&place->directory, -1);
	replace_descriptor(&place->file, -1);
	g_clear_pointer(&place->name, g_free);
	g_clear_pointer(&place->path, g_free);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* In a user namespace, the system's own links belong to whatever id the owner of /proc has. */
static bool is_trusted(const struct place *place)
{
	uid_t owner = place->status.st_uid;
	struct stat parent, proc;

	if (owner == geteuid() || (!stat("/proc", &proc) && owner == proc.st_uid))
		return true;
	return geteuid() && !fstat(place->directory, &parent) &&
	       (owner == parent.st_uid || (parent.st_mode & OPEN_TO_ALL) != OPEN_TO_ALL);
}

/* The descriptors that this program opens itself are all closed on exec. */
static bool is_inherited(const char *name, const struct stat *file)
{
	struct stat ours;
	guint64 fd;

	return g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT, &fd, NULL) &&
	       !fcntl(fd, F_GETFD) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY &&
	       !fstat(fd, &ours) && is_same(&ours, file);
}

static bool is_in_proc(const struct place *place)
{
	struct statfs system;

	return !fstatfs(place->directory, &system) && system.f_type == PROC_SUPER_MAGIC;
}

/*
 * The text of a link in /proc need not be a path, so the kernel has to follow it. The exception is
 * a link to a file that may have to be replaced, whose directory only the text gives.
 */
static void follow_in_proc(struct place *place)
{
	int target = openat(place->directory, place->name, O_PATH | O_CLOEXEC);
	struct stat status;

	if (target >= 0 && !fstat(target, &status)) {
		place->inherited = is_inherited(place->name, &status);
		if (place->inherited || !S_ISREG(status.st_mode)) {
			place->status = status;
			replace_descriptor(&place->file, target);
			return;
		}
	}
	replace_descriptor(&target, -1);
}

/* Looks the name up in the directory. A link is left as it is, except in /proc. */
static int look_up(struct place *place, struct addrtrace_error *error)
{
	const struct stat *status = &place->status;

	place->status = (struct stat){};
	place->inherited = false;
	replace_descriptor(&place->file, -1);
	place->file = openat(place->directory, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (place->file < 0 || fstat(place->file, &place->status))
		return addrtrace_fail(error, errno, "%m");
	if ((S_ISLNK(status->st_mode) || S_ISFIFO(status->st_mode)) && !is_trusted(place))
		return addrtrace_fail(error, EPERM, "%s is a %s of another user (uid %u)",
				      place->path,
				      S_ISLNK(status->st_mode) ? "symbolic link" : "fifo",
				      status->st_uid);
	if (S_ISLNK(status->st_mode) && is_in_proc(place))
		follow_in_proc(place);
	return 0;
}

struct walk {
	GString *done; /* the way to the place's directory: empty, or ending in a slash */
	GString *rest;
	unsigned int links;
};

/* Moves the next name from the rest of the path to the place. Returns whether it is the last. */
static bool take_name(struct walk *walk, struct place *place)
{
	size_t length;
	bool last;

	if (*walk->rest->str == '/') {
		replace_descriptor(&place->directory, open("/", O_PATH | O_CLOEXEC));
		g_string_assign(walk->done, "/");
		g_string_erase(walk->rest, 0, strspn(walk->rest->str, "/"));
	}
	length = strcspn(walk->rest->str, "/");
	last = length == walk->rest->len;
	g_free(place->name);
	g_free(place->path);
	place->name = length ? g_strndup(walk->rest->str, length) : g_strdup(".");
	place->path = g_strconcat(walk->done->str, place->name, NULL);
	g_string_erase(walk->rest, 0, length + strspn(walk->rest->str + length, "/"));
	return last;
}

static int follow(struct walk *walk, const struct place *place, bool last,
		  struct addrtrace_error *error)
{
	char text[PATH_MAX];
	ssize_t length = readlinkat(place->file, "", text, sizeof(text));

	if (length < 0)
		return addrtrace_fail(error, errno, "%m");
	if (++walk->links > MAX_LINKS)
		return addrtrace_fail(error, ELOOP, "%m");
	if (!last)
		g_string_prepend_c(walk->rest, '/');
	g_string_prepend_len(walk->rest, text, length);
	return 0;
}

static void descend(struct walk *walk, struct place *place)
{
	replace_descriptor(&place->directory, place->file);
	place->file = -1;
	g_string_append_printf(walk->done, "%s/", place->name);
}

int place_find(struct place *place, const char *path, struct addrtrace_error *error)
{
	g_autoptr(GString) done = g_string_new(NULL);
	g_autoptr(GString) rest = g_string_new(path);
	struct walk walk = { done, rest };
	int err = 0;

	*place = (struct place){ .directory = open(".", O_PATH | O_CLOEXEC), .file = -1 };
	if (place->directory < 0 && *path != '/')
		return addrtrace_fail(error, errno, "%m");
	while (!err) {
		bool last = take_name(&walk, place);

		err = look_up(place, error);
		if (!err && S_ISLNK(place->status.st_mode))
			err = follow(&walk, place, last, error);
		else if (last && (!err || err == -ENOENT))
			return 0;
		else if (!err)
			descend(&walk, place);
	}
	place_clear(place);
	return err;
}

/*
 * A descriptor is not opened again, because the one who passed it in may have had more rights: the
 * terminal that sudo makes for its command is root's.
 */
int place_open(const struct place *place)
{
	int flags = O_WRONLY | O_NOCTTY | O_CLOEXEC | (is_in_proc(place) ? 0 : O_NOFOLLOW);
	struct stat status;
	int fd;

	if (place->inherited)
		return fcntl(g_ascii_strtoull(place->name, NULL, 10), F_DUPFD_CLOEXEC, 0);
	fd = openat(place->directory, place->name, flags);
	if (fd >= 0 && (fstat(fd, &status) || !is_same(&status, &place->status))) {
		replace_descriptor(&fd, -1);
		errno = ESTALE;
	}
	return fd;
}

int place_create(const struct place *place, const char *name)
{
	return openat(place->directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PLACE_PRIVATE);
}

char *place_temporary_name(void)
{
	return g_strdup_printf(PLACE_TEMPORARY_PREFIX "%08x%08x", g_random_int(), g_random_int());
}
