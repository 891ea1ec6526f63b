// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include <addrtrace/trace.h>

#include "base/store.h"

/* XDG_CACHE_HOME is not followed: sudo drops it, so a recorder and a report would disagree. */
char *store_directory(const char *home)
{
	const char *chosen = g_getenv(STORE_VARIABLE);

	if (chosen)
		return *chosen ? g_strdup(chosen) : NULL;
	return g_build_filename(home ?: g_get_home_dir(), ".cache/addrtrace/binaries", NULL);
}

/* A trace holds only the start of a very long build id. */
char *store_name(const __u8 *build_id, size_t size, bool debug)
{
	GString *name = g_string_new(NULL);

	for (size_t i = 0; i < MIN(size, ADDRTRACE_BUILD_ID_SIZE); i++)
		g_string_append_printf(name, "%02x", build_id[i]);
	return g_string_free(g_string_append(name, debug ? STORE_DEBUG_SUFFIX : ""), FALSE);
}
