/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds the traced binaries and their debugging files open, so that they can be copied once the
 * sampling is over, even if they have been deleted or replaced by then.
 */
#ifndef ADDRTRACE_RECORD_BINARIES_H
#define ADDRTRACE_RECORD_BINARIES_H

#include <glib.h>
#include <sys/stat.h>

#include <addrtrace/trace.h>

/* Each changes the rights of the calling thread alone. */
struct rights {
	void (*lower)(void); /* to those of the user who is to get the files */
	void (*restore)(void);
};

struct held_file {
	char *name; /* in the store */
	char *path;
	GBytes *build_id;
	int fd; /* or -1 */
	int failure; /* why it is not open, or was not copied: an errno; ESTALE if it has changed */
	unsigned int tries;
	struct stat status; /* when it was opened */
};

struct held_files {
	struct rights rights;
	unsigned int descriptors; /* that it may still take */
	GPtrArray *files; /* in the order in which they were first mapped */
	GHashTable *by_name;
};

void held_files_init(struct held_files *held, struct rights rights, unsigned int descriptors);
void held_files_clear(struct held_files *held);
/* Whether there is anything to do for this mapping, which has a build id. */
bool held_files_want(const struct held_files *held, const struct addrtrace_sideband *map);
/* With lowered rights. @process and @root are those of roots.h; either may be -1. */
void held_files_add(struct held_files *held, const struct addrtrace_sideband *map, int process,
		    int root);

bool has_build_id(int fd, GBytes *build_id);

#endif
