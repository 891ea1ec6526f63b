/* SPDX-License-Identifier: GPL-2.0 */
/* Random access to any number of files and pipes, on two descriptors. */
#ifndef ADDRTRACE_SOURCES_H
#define ADDRTRACE_SOURCES_H

#include <sys/types.h>

#include "lib/file/format.h"

#define MAX_SOURCES 65536

struct source {
	char *name;
	int fd; /* or -1 if it is opened by name when needed */
	__u64 base; /* where it begins in that file */
	__u64 size;
	dev_t device;
	ino_t inode;
};

struct sources {
	struct source *list;
	size_t count;
	int spool; /* holds a copy of every pipe */
	GRWLock lock; /* guards the next two */
	int open_fd;
	const struct source *open_source;
};

/* Says whether a pipe that begins so is worth reading to its end. */
typedef bool source_sniffer(const void *first, size_t size);

/* Call sources_close() after a failure too. */
int sources_open(struct sources *sources, const char *const *paths, size_t count,
		 source_sniffer *plausible, struct addrtrace_error *error);
void sources_close(struct sources *sources);

/* Reads all of @size bytes, or returns false with errno set. Any thread may call it. */
bool source_read(struct sources *sources, size_t index, __u64 offset, void *data, size_t size);
/* The offset of the first @magic at or after @from; the size if there is none, or on an error. */
__u64 source_find(struct sources *sources, size_t index, __u64 from, __u32 magic);

#endif
