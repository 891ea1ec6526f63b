/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a recording goes. A file is written under another name until the recording is under way,
 * so an earlier trace survives a failed start, and nobody who had that one open can read this one.
 * A pipe or a device is written to, and otherwise left as it is.
 */
#ifndef ADDRTRACE_OUTPUT_H
#define ADDRTRACE_OUTPUT_H

#include "base/place.h"

struct output {
	const char *name; /* for messages */
	int fd;
	bool is_stdout;
	struct place place;
	char *draft; /* the file's name in the place's directory until the commit, or NULL */
};

/* These three reach the file system, so call them with the rights of whoever named the file. */

/* "-" is standard output. The message gives the cause alone. */
int output_open(struct output *output, const char *path, struct addrtrace_error *error);
/* Returns 0 or a negative errno. After a failure the draft stays, and is the output's name. */
int output_commit(struct output *output);
/* Removes the draft, if there still is one. */
void output_discard(struct output *output);

/* Would a write have to wait for a reader? Never so for a regular file. */
bool output_is_full(const struct output *output);
/* Returns false, with errno set, if the file system reports a late failure to write. */
bool output_close(const struct output *output);

#endif
