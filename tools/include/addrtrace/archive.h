/* SPDX-License-Identifier: GPL-2.0 */
/* An archive is a recorded trace with other files embedded in it. It opens as any trace does. */
#ifndef ADDRTRACE_ARCHIVE_H
#define ADDRTRACE_ARCHIVE_H

#include "trace.h"

struct addrtrace_embedded {
	const char *name; /* any bytes: a key, and never a path to write to */
	__u64 size;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Describes one embedded file, or returns NULL past the last. */
const struct addrtrace_embedded *addrtrace_trace_embedded(const struct addrtrace_trace *trace,
							  size_t index);
/* Unpacks it into @data, which has room for its size. Any thread may call this. */
int addrtrace_trace_read_embedded(struct addrtrace_trace *trace, size_t index, void *data,
				  struct addrtrace_error *error);

/*
 * Writes the trace to @fd byte for byte, with these files in place of any that it has. File i holds
 * contents[i]. @name is for messages.
 */
int addrtrace_trace_write_archive(struct addrtrace_trace *trace, int fd, const char *name,
				  const struct addrtrace_embedded *files,
				  const void *const *contents, size_t count,
				  struct addrtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
