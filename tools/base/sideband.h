/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_BASE_SIDEBAND_H
#define ADDRTRACE_BASE_SIDEBAND_H

#include <glib.h>
#include <string.h>

#include <addrtrace/trace.h>

/* One block holds the entry and its name. Free it with g_free(). */
static inline struct addrtrace_sideband *sideband_copy(const struct addrtrace_sideband *entry)
{
	size_t size = strlen(entry->name) + 1;
	struct addrtrace_sideband *copy = g_malloc(sizeof(*copy) + size);

	*copy = *entry;
	copy->name = memcpy(copy + 1, entry->name, size);
	return copy;
}

static inline bool mapping_is_anonymous(const char *name)
{
	return !name[0] || !strcmp(name, "//anon");
}

/* Shared anonymous memory, memfds and huge pages all show as files that have been deleted. */
static inline bool mapping_is_deleted(const char *name)
{
	return g_str_has_suffix(name, " (deleted)");
}

#endif
