/* SPDX-License-Identifier: GPL-2.0 */
/* Where the driver gets records and sideband: a file, or a live session. */
#ifndef ADDRTRACE_SOURCE_H
#define ADDRTRACE_SOURCE_H

#include <addrtrace/parallel.h>

struct names;

struct source_type {
	/* Whether a pass gives everything again, and not only what has come since the last. */
	bool rereads;
	/* Adds what it has not given before; a source that rereads is asked only once. */
	int (*read_sideband)(void *source, struct names *names, struct addrtrace_error *error);
	/* The number of records in the next pass. */
	__u64 (*size)(const void *source);
	void (*start)(void *source, const struct addrtrace_pass *pass);
	/* As in addrtrace/parallel.h: each thread has a reader, and a run goes to one of them. */
	void *(*reader_new)(void *source);
	void (*reader_free)(void *reader);
	const struct addrtrace_run *(*next)(void *reader);
};

/* Of a struct addrtrace_trace. */
extern const struct source_type file_source;

#endif
