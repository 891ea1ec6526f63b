/* SPDX-License-Identifier: GPL-2.0 */
/* Memory for many small objects that never move and are freed together. */
#ifndef ADDRTRACE_ARENA_H
#define ADDRTRACE_ARENA_H

#include <glib.h>

/* It starts out zeroed. */
struct arena {
	GSList *blocks;
	char *next;
	size_t left;
	size_t size; /* of all that was handed out */
};

/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
void arena_clear(struct arena *arena);

#endif
