/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Output by the million lines, too many for printf(). A line is built in place:
 *
 *	char *at = sink_reserve(sink);
 *	at = put_address(put_text(at, "LD "), address);
 *	sink_commit(sink, at);
 *
 * After a failure to write, all further output is dropped, so a writer need look only now and then.
 */
#ifndef ADDRTRACE_SINK_H
#define ADDRTRACE_SINK_H

#include <glib.h>
#include <linux/types.h>

#include "output/put.h"

#define SINK_SIZE (64 << 10) /* that of a pipe */
#define SINK_LINE 1024 /* room that sink_reserve() promises; put_*() scribble on a little of it */

struct sink {
	int fd;
	int error; /* the errno of the first failure, or 0 */
	__u64 flushed; /* bytes */
	size_t used;
	char data[SINK_SIZE];
};

/* @fd stays the caller's. */
struct sink *sink_new(int fd);
/* Flushes and frees it. Returns 0 or a negative errno. */
int sink_finish(struct sink *sink);
void sink_flush(struct sink *sink);
void sink_write(struct sink *sink, const void *data, size_t size);
void sink_printf(struct sink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Only for a regular file that was empty and is not being appended to. */
void sink_overwrite_start(struct sink *sink, const void *data, size_t size);

static inline char *sink_reserve(struct sink *sink)
{
	if (sink->used > SINK_SIZE - SINK_LINE)
		sink_flush(sink);
	return sink->data + sink->used;
}

static inline void sink_commit(struct sink *sink, const char *end)
{
	sink->used = end - sink->data;
}

#endif
