// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/cli.h"
#include "cli/destination.h"
#include "output/sink.h"

static G_GNUC_NORETURN void die_writing(const struct sink *sink)
{
	die("cannot write to %s: %m", sink->name);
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

struct sink *sink_open(const char *path)
{
	struct sink *sink = g_new0(struct sink, 1);

	sink->name = "standard output";
	sink->fd = STDOUT_FILENO;
	if (path && strcmp(path, "-") != 0) {
		sink->name = path;
		sink->fd = open_private(path);
	}
	return sink;
}

void sink_flush(struct sink *sink)
{
	for (size_t done = 0; done < sink->used;) {
		ssize_t size = write(sink->fd, sink->data + done, sink->used - done);

		if (size < 0)
			die_writing(sink);
		done += size;
	}
	sink->flushed += sink->used;
	sink->used = 0;
}

void sink_close(struct sink *sink)
{
	sink_flush(sink);
	if (sink->fd != STDOUT_FILENO && close(sink->fd))
		die_writing(sink);
	g_free(sink);
}

void sink_write(struct sink *sink, const void *data, size_t size)
{
	while (size) {
		char *at = sink_reserve(sink);
		size_t part = MIN(size, SINK_SIZE - sink->used);

		sink_commit(sink, mempcpy(at, data, part));
		data += part;
		size -= part;
	}
}

void sink_printf(struct sink *sink, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	sink_write(sink, text, strlen(text));
}

void sink_overwrite_start(struct sink *sink, const void *data, size_t size)
{
	sink_flush(sink);
	if (pwrite(sink->fd, data, size, 0) != (ssize_t)size)
		die_writing(sink);
}
