// SPDX-License-Identifier: GPL-2.0
#include "names/space.h"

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
	mapping->block = mapping->id;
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

/* Removes all that lies in @span, and returns the index of the gap. */
static size_t make_room(struct space *space, struct span span)
{
	size_t first = split(space, span.from);

	g_array_remove_range(space->pieces, first, split(space, span.to) - first);
	return first;
}

static void put(struct space *space, struct piece piece)
{
	size_t index = make_room(space, piece.span);

	g_array_insert_val(space->pieces, index, piece);
}

static void begin_change(struct space *space)
{
	if (space->borrowed) {
		g_autoptr(GArray) shared = space->pieces;

		space->pieces = g_array_copy(shared);
		space->borrowed = false;
	}
	space->running = (struct piece){};
}

/* It is empty if the entry's range wraps around. */
static struct span span_of(const struct addrtrace_sideband *entry)
{
	return (struct span){ entry->start, MAX(entry->start, entry->start + entry->length) };
}

/* The piece before the one at @index, if that is still mapped. */
static const struct piece *mapped_below(const struct space *space, size_t index)
{
	return index && !piece_at(space, index - 1)->unmapped ? piece_at(space, index - 1) : NULL;
}

static struct mapping *place(struct space *space, const struct addrtrace_sideband *entry,
			     struct binary *binary, struct span span, GPtrArray *all)
{
	struct piece piece = { span, mapping_new(all, binary, span) };
	size_t first = make_room(space, span);
	const struct piece *below = mapped_below(space, first);

	piece.mapping->prot = entry->prot;
	piece.mapping->shared = entry->flags & MAP_SHARED;
	piece.mapping->offset = entry->offset;
	piece.mapping->origin = span.from;
	if (below && binary->kind == BINARY_FILE && below->mapping->binary == binary)
		piece.mapping->origin = below->mapping->origin;
	if (below && binary->kind != BINARY_FILE && below->span.to == span.from &&
	    below->mapping->binary->kind == BINARY_FILE)
		piece.mapping->follows = below->mapping;

	g_array_insert_val(space->pieces, first, piece);
	return piece.mapping;
}

static bool is_older_neighbour(const struct piece *piece, const struct binary *binary,
			       struct span area, __u32 prot)
{
	const struct mapping *mapping = piece->mapping;

	return mapping->binary == binary && mapping->prot == prot && !mapping->follows &&
	       !piece->unmapped && piece->span.from >= area.from && piece->span.to <= area.to;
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
	struct binary *binary = binary_of(entry, inode);
	struct span area = span_of(entry);

	if (area.to == area.from)
		return;
	begin_change(space);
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

void space_unmap(struct space *space, const struct addrtrace_sideband *entry)
{
	struct span area = span_of(entry);
	size_t first, end;

	if (area.to == area.from)
		return;
	begin_change(space);
	first = split(space, area.from);
	end = split(space, area.to);
	for (size_t i = first; i < end; i++)
		piece_at(space, i)->unmapped = true;
}

void remap_clear(struct remap *remap)
{
	g_clear_pointer(&remap->pieces, g_array_unref);
}

/* The pieces are taken now, as another thread may reuse the range before this one returns. */
void space_begin_remap(struct space *space, const struct addrtrace_sideband *entry,
		       struct remap *remap)
{
	/* A length of 0 asks for a second view of shared memory. */
	struct span from = { entry->start, MAX(span_of(entry).to, entry->start + 1) };

	remap_clear(remap);
	*remap = (struct remap){ from, g_array_new(FALSE, FALSE, sizeof(struct piece)) };
	for (size_t i = first_past(space, from.from); i < space->pieces->len; i++) {
		struct piece piece = *piece_at(space, i);

		if (piece.span.from >= from.to)
			break;
		piece.span = (struct span){ MAX(piece.span.from, from.from),
					    MIN(piece.span.to, from.to) };
		if (!piece.unmapped)
			g_array_append_val(remap->pieces, piece);
	}
	remap->stays = !entry->length || entry->flags & MREMAP_DONTUNMAP;
	if (!remap->stays)
		space_unmap(space, entry);
}

/* A mapping that goes as a whole is still the same block. A part of one begins another. */
static struct mapping *move(const struct piece *piece, struct span to, bool stays, GPtrArray *all)
{
	const struct mapping *old = piece->mapping;
	struct mapping *mapping = mapping_new(all, old->binary, to);

	mapping->offset = old->offset + piece->span.from - old->span.from;
	mapping->prot = old->prot;
	mapping->inode = old->inode;
	mapping->shared = old->shared;
	mapping->origin = old->origin + to.from - piece->span.from;
	if (!stays && piece->span.from == old->span.from && piece->span.to == old->span.to) {
		mapping->block = old->block;
		mapping->moved = old->moved + to.from - piece->span.from;
	}
	return mapping;
}

/* If the old range is not known, the new one is not either, whatever lay there before. */
static void arrive(struct space *space, const struct remap *remap, struct span area, GPtrArray *all)
{
	make_room(space, area);
	for (guint i = 0; i < remap->pieces->len; i++) {
		const struct piece *piece = &g_array_index(remap->pieces, struct piece, i);
		__u64 size = area.to - area.from;
		__u64 from = piece->span.from - remap->from.from;
		__u64 to = piece->span.to == remap->from.to ? size :
							      piece->span.to - remap->from.from;
		struct span span = { area.from + from, area.from + MIN(to, size) };

		if (from < size)
			put(space, (struct piece){ span, move(piece, span, remap->stays, all) });
	}
}

void space_end_remap(struct space *space, const struct addrtrace_sideband *entry,
		     struct remap *remap, GPtrArray *all)
{
	struct span area = span_of(entry);

	begin_change(space);
	if (area.to == area.from) {
		for (guint i = 0; remap->pieces && !remap->stays && i < remap->pieces->len; i++)
			put(space, g_array_index(remap->pieces, struct piece, i));
	} else if (remap->pieces) {
		arrive(space, remap, area, all);
	} else {
		make_room(space, area);
	}
	remap_clear(remap);
}
