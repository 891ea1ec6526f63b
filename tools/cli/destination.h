/* SPDX-License-Identifier: GPL-2.0 */
/* The file that -o names, in any subcommand. */
#ifndef ADDRTRACE_DESTINATION_H
#define ADDRTRACE_DESTINATION_H

#include <glib.h>

#include "base/place.h"

/* As place_find(), but it dies if it fails. */
struct place destination_find(const char *path);
/* Says that @path cannot be written, why, and what to do about it. */
G_GNUC_NORETURN void destination_die(const char *path, const struct addrtrace_error *cause);
/* Likewise, for the reason in errno. */
G_GNUC_NORETURN void destination_refuse(const char *path);
/* Warns if @fd is a regular file that others may read, and that cannot be changed. */
void destination_make_private(int fd, const char *name);

#endif
