// SPDX-License-Identifier: GPL-2.0
#include "space.h"

#include <string.h>
#include <sys/mman.h>

/* Past this many, neighbours that the kernel has merged count as one, to keep space_map() cheap. */
#define MAX_MERGED_PIECES 64
/* The kernel starts the heap a random distance above the executable, up to this far. */
#define MAX_HEAP_DISTANCE ((1ULL << 30) + PAGE_BYTES)
#define HEAP_NAME	  "[heap]"

struct mapping *mapping_new(GPtrArray *all, struct binary *binary, struct span span)
{
	struct mapping *mapping = g_new0(struct mapping, 1);

	g_ptr_array_add(all, mapping);
	mapping->id = all->len;
	mapping->binary = binary;
	mapping->span = span;
	return mapping;
}

void space_init(struct space *space)
{
	*space = (struct space){ .pieces = g_array_new(FALSE, FALSE, sizeof(struct piece)) };
}

void space_fork(struct space *child, struct space *parent)
{
	space_clear(child);
	parent->borrowed = true;
	*child = *parent;
	g_array_ref(child->pieces);
}

void space_clear(struct space *space)
{
	g_clear_pointer(&space->pieces, g_array_unref);
}

static struct piece *piece_at(const struct space *space, size_t index)
{
	return &g_array_index(space->pieces, struct piece, index);
}

static size_t first_past(const struct space *space, __u64 address)
{
	return span_search(space->pieces, sizeof(struct piece), address);
}

/* Sees to it that no piece straddles @address, and returns the index of the first from there on. */
static size_t split(struct space *space, __u64 address)
{
	size_t index = first_past(space, address);
	struct piece upper;

	if (index == space->pieces->len || piece_at(space, index)->span.from >= address)
		return index;
	upper = *piece_at(space, index);
	upper.span.from = address;
	piece_at(space, index)->span.to = address;
	g_array_insert_val(space->pieces, index + 1, upper);
	return index + 1;
}

static struct mapping *place(struct space *space, const struct addrtrace_sideband *entry,
			     struct binary *binary, struct span span, GPtrArray *all)
{
	struct piece piece = { span, mapping_new(all, binary, span) };
	size_t first = split(space, span.from);
	size_t end = split(space, span.to);
	const struct piece *below = first ? piece_at(space, first - 1) : NULL;

	piece.mapping->prot = entry->prot;
	piece.mapping->shared = entry->flags & MAP_SHARED;
	piece.mapping->offset = entry->offset;
	piece.mapping->origin = span.from;
	if (below && binary->kind == BINARY_FILE && below->mapping->binary == binary)
		piece.mapping->origin = below->mapping->origin;
	if (below && binary->kind != BINARY_FILE && below->span.to == span.from &&
	    below->mapping->binary->kind == BINARY_FILE)
		piece.mapping->follows = below->mapping;

	g_array_remove_range(space->pieces, first, end - first);
	g_array_insert_val(space->pieces, first, piece);
	return piece.mapping;
}

static bool is_older_neighbour(const struct piece *piece, const struct binary *binary,
			       struct span area, __u32 prot)
{
	const struct mapping *mapping = piece->mapping;

	return mapping->binary == binary && mapping->prot == prot && !mapping->follows &&
	       piece->span.from >= area.from && piece->span.to <= area.to;
}

/*
 * The kernel merges new anonymous memory with its neighbours and reports the whole area. Keeping
 * the neighbours as they were tells one large allocation from the next.
 */
static void map_anonymous(struct space *space, const struct addrtrace_sideband *entry,
			  struct binary *binary, struct span area, GPtrArray *all)
{
	struct span kept[MAX_MERGED_PIECES + 1];
	size_t first = first_past(space, area.from);
	size_t end = first_past(space, area.to);
	size_t count = 0;

	for (size_t i = first; end - first <= MAX_MERGED_PIECES && i < end; i++)
		if (is_older_neighbour(piece_at(space, i), binary, area, entry->prot))
			kept[count++] = piece_at(space, i)->span;
	kept[count++] = (struct span){ area.to, area.to };

	for (size_t i = 0; i < count; area.from = kept[i++].to)
		if (area.from < kept[i].from)
			place(space, entry, binary, (struct span){ area.from, kept[i].from }, all);
}

/*
 * Linux reports a brk() before it moves the end of the heap, so newer kernels take the heap's first
 * piece for plain anonymous memory. Nothing else comes to lie there unless it asks to.
 */
static bool starts_heap(const struct space *space, __u64 address)
{
	size_t index = first_past(space, address);
	const struct piece *below = index ? piece_at(space, index - 1) : NULL;

	if (space->has_heap || !below || address == below->span.to)
		return false;
	return (below->mapping->follows ?: below->mapping)->binary == space->executable &&
	       address - below->span.to <= MAX_HEAP_DISTANCE;
}

void space_map(struct space *space, const struct addrtrace_sideband *entry, __u32 inode,
	       GPtrArray *all)
{
	struct span area = { entry->start, entry->start + entry->length };
	struct binary *binary = binary_of(entry);

	if (area.to <= area.from)
		return;
	if (space->borrowed) {
		g_autoptr(GArray) shared = space->pieces;

		space->pieces = g_array_copy(shared);
		space->borrowed = false;
	}
	space->running = (struct piece){};
	if (!space->executable && binary->kind == BINARY_FILE)
		space->executable = binary;
	if (binary->kind == BINARY_ANONYMOUS && starts_heap(space, area.from))
		binary = binary_special(HEAP_NAME);
	space->has_heap |= !strcmp(binary->name, HEAP_NAME);

	if (binary->kind == BINARY_ANONYMOUS)
		map_anonymous(space, entry, binary, area, all);
	else
		place(space, entry, binary, area, all)->inode = inode;
}
