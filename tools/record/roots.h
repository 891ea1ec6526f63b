/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens files as a traced process sees them, also in a container. Whoever owns the process chooses
 * what its paths lead to, so no link leads out of its root, and only regular files are opened.
 * These return a descriptor, or -1 with errno set, and take -1 for a directory that is not open.
 */
#ifndef ADDRTRACE_ROOTS_H
#define ADDRTRACE_ROOTS_H

#include <glib.h>
#include <linux/types.h>
#include <unistd.h>

/* As in "g_auto(Descriptor) fd = -1", which is closed when it goes out of scope. */
typedef int Descriptor;

static inline void descriptor_close(int fd)
{
	if (fd >= 0)
		close(fd);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, descriptor_close, -1)

/* These give descriptors that can only be passed on: O_PATH. */

/* A process's directory in /proc. See proc.h for @number. */
int open_process(__u32 number);
/* An entry of that, such as "root", with its link followed. */
int open_entry(int process, const char *name);
int open_own_root(void);
int open_in_root(int root, const char *path);

/* Opens for reading what such a descriptor stands for, if it is a regular file, and closes that. */
int reopen_regular(int fd);

#endif
