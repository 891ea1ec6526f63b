/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a recording goes. A file is written under another name until the recording is under way,
 * so an earlier trace survives a failed start, and nobody who had that one open can read this one.
 * A pipe or a device is written to, and otherwise left as it is. Under sudo, all of this is done
 * with the caller's rights.
 */
#ifndef ADDRTRACE_OUTPUT_H
#define ADDRTRACE_OUTPUT_H

#include <stdbool.h>

struct output {
	const char *name; /* for messages */
	int fd;
	bool is_stdout;
};

/* There is one per process. Dies if it fails. Exiting before the commit undoes this. */
struct output output_open(const char *path);
void output_commit(struct output *output);
/* Would a write have to wait for a reader? Never so for a regular file. */
bool output_is_full(const struct output *output);
/* Returns false, with errno set, if the file system reports a late failure to write. */
bool output_close(const struct output *output);

#endif
