/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds where a path that is to be written leads. Whoever can write to a directory on the way can
 * put a symbolic link there, at any moment. So the path is walked one name at a time, each link is
 * judged and read through one descriptor, and all later steps start from the directory that was
 * found.
 */
#ifndef ADDRTRACE_PLACE_H
#define ADDRTRACE_PLACE_H

#include <stdbool.h>
#include <sys/stat.h>

#include <addrtrace/error.h>

#define PLACE_PRIVATE	       0600
#define PLACE_TEMPORARY_PREFIX ".addrtrace-"

struct place {
	int directory;
	char *name; /* in that directory */
	char *path; /* for messages: the path once its links have been followed */
	int file; /* an O_PATH descriptor, or -1 if nothing has that name */
	struct stat status; /* of the file; zero if there is none */
	bool inherited; /* the name is /dev/fd's for a descriptor that this process was given */
};

/*
 * Root is refused another user's link or fifo. Anyone else is refused them where the kernel's
 * fs.protected_symlinks would: in a directory like /tmp. The message gives the cause alone.
 */
int place_find(struct place *place, const char *path, struct addrtrace_error *error);
/* Call it after a place_find() that succeeded. */
void place_clear(struct place *place);

/* These return a descriptor for writing, or -1 with errno set. */

/* The file that was found, with its contents as they are. */
int place_open(const struct place *place);
/* A new private file in the directory. It is also open for reading. */
int place_create(const struct place *place, const char *name);

/* A name for a temporary file that nobody can foresee. Free it with g_free(). */
char *place_temporary_name(void);

#endif
