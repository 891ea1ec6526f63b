// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "output/sink.h"

struct sink *sink_new(int fd)
{
	struct sink *sink = g_new0(struct sink, 1);

	sink->fd = fd;
	return sink;
}

void sink_flush(struct sink *sink)
{
	for (size_t done = 0; done < sink->used && !sink->error;) {
		ssize_t size = write(sink->fd, sink->data + done, sink->used - done);

		if (size < 0)
			sink->error = errno;
		done += size;
	}
	sink->flushed += sink->used;
	sink->used = 0;
}

int sink_finish(struct sink *sink)
{
	int error;

	sink_flush(sink);
	error = sink->error;
	g_free(sink);
	return -error;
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
	errno = EIO; /* for a short write */
	if (!sink->error && pwrite(sink->fd, data, size, 0) != (ssize_t)size)
		sink->error = errno;
}
