// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cli/analysis/results.h"
#include "cli/cli.h"
#include "cli/destination.h"

void results_check(const char *path)
{
	struct place place = destination_find(path);

	if (faccessat(place.directory, place.file < 0 ? "." : place.name, W_OK, 0) &&
	    !place.inherited)
		destination_refuse(path);
	place_clear(&place);
}

/*
 * Another user's file would stay theirs to read, and a second name may be a hard link that somebody
 * has made to a file of ours. Either gives way to a new file.
 */
static int reuse_or_replace(const struct place *place, int fd)
{
	if (place->status.st_uid == geteuid() && place->status.st_nlink == 1)
		return ftruncate(fd, 0) ? -1 : fd;
	close(fd);
	return unlinkat(place->directory, place->name, 0) ? -1 : place_create(place, place->name);
}

static int open_private(const char *path)
{
	struct place place = destination_find(path);
	int fd = place.file < 0 ? place_create(&place, place.name) : place_open(&place);

	if (fd >= 0 && S_ISREG(place.status.st_mode) && !place.inherited)
		fd = reuse_or_replace(&place, fd);
	if (fd < 0)
		destination_refuse(path);
	destination_make_private(fd, path);
	place_clear(&place);
	return fd;
}

static bool is_file(const char *path)
{
	return strcmp(path, "-") != 0;
}

static bool status_of(const char *path, int standard_fd, struct stat *status)
{
	return !(is_file(path) ? stat(path, status) : fstat(standard_fd, status)) &&
	       S_ISREG(status->st_mode);
}

void results_protect_traces(const char *path, int argc, char **argv)
{
	for (int i = 0; i < MAX(argc, 1); i++) {
		const char *trace = argc ? argv[i] : DEFAULT_TRACE;
		struct stat in, out;

		if (status_of(trace, STDIN_FILENO, &in) && status_of(path, STDOUT_FILENO, &out) &&
		    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
			die("the output would overwrite the trace %s: choose another name", trace);
	}
}

struct sink *results_open(const char *path)
{
	return sink_new(is_file(path) ? open_private(path) : STDOUT_FILENO);
}

void results_close(struct sink *sink, const char *path)
{
	int fd = sink->fd, err = sink_finish(sink);

	if (!err && is_file(path) && close(fd))
		err = -errno;
	if (err)
		die("cannot write to %s: %s", is_file(path) ? path : "standard output",
		    g_strerror(-err));
}
