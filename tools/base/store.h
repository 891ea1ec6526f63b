/* SPDX-License-Identifier: GPL-2.0 */
/* The store is a directory in which "record" keeps copies of binaries for reports. */
#ifndef ADDRTRACE_STORE_H
#define ADDRTRACE_STORE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define STORE_VARIABLE	   "ADDRTRACE_STORE"
#define STORE_DEBUG_SUFFIX ".debug"

/* NULL if there is to be no store. @home is NULL for this user's. Free these with g_free(). */
char *store_directory(const char *home);
/* The name of a binary, or of its debugging file, in the store and in an archive. */
char *store_name(const __u8 *build_id, size_t size, bool debug);

#endif
