// SPDX-License-Identifier: GPL-2.0
#include "names/arena.h"

#include <string.h>

#define BLOCK_BYTES (256UL << 10)

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + sizeof(void *) - 1) & -sizeof(void *);
	if (size >= arena->left) {
		arena->left = MAX(size, BLOCK_BYTES);
		arena->next = g_malloc0(arena->left);
		arena->blocks = g_slist_prepend(arena->blocks, arena->next);
	}
	arena->size += size;
	arena->left -= size;
	arena->next += size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	return memcpy(arena_alloc(arena, size), data, size);
}

void arena_clear(struct arena *arena)
{
	g_slist_free_full(arena->blocks, g_free);
}
