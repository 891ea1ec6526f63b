// SPDX-License-Identifier: GPL-2.0
#include "names/space.h"

#include <string.h>
#include <sys/mman.h>

#include "base/sideband.h"

/* No sideband entry takes in more pieces than this one by one, so that each entry is cheap. */
#define MAX_PIECES 64
/* The kernel starts the heap a random distance above the executable, up to this far. */
#define MAX_HEAP_DISTANCE ((1ULL << 30) + PAGE_BYTES)
/* Freezing the tree after every change would cost a copy of one path for each. */
#define CHANGES_PER_FREEZE 16

/* A frozen tree, and a short list of the changes since, the latest first. */
struct layout {
	const struct node *root;
	unsigned int nr_changes;
	struct piece change;
	const struct layout *previous;
	const struct space *space; /* that made it */
};

struct remap {
	struct span from;
	bool stays; /* the old range remains mapped */
	size_t count;
	struct piece pieces[]; /* what lay there when the call began */
};

void spaces_init(struct spaces *spaces, struct arena *arena, struct binaries *binaries)
{
	*spaces = (struct spaces){ { arena, g_rand_new() }, binaries, g_ptr_array_new() };
}

void spaces_clear(struct spaces *spaces)
{
	g_ptr_array_unref(spaces->mappings);
	g_rand_free(spaces->pool.random);
}

struct mapping *mapping_new(struct spaces *spaces, struct binary *binary, struct span span)
{
	struct mapping *mapping = arena_alloc(spaces->pool.arena, sizeof(*mapping));

	g_ptr_array_add(spaces->mappings, mapping);
	mapping->id = spaces->mappings->len;
	mapping->block = mapping->id;
	mapping->binary = binary;
	mapping->span = span;
	return mapping;
}

struct piece layout_at(const struct layout *layout, __u64 address)
{
	const struct node *root = layout ? layout->root : NULL;
	struct span unchanged = { 0, G_MAXUINT64 };
	struct piece piece;

	for (; layout && !span_holds(&layout->change.span, address); layout = layout->previous)
		span_exclude(&unchanged, layout->change.span, address);
	piece = layout ? layout->change : tree_at(root, address);
	piece.span = span_intersect(piece.span, unchanged);
	return piece;
}

struct mapping *layout_jit(const struct layout *layout)
{
	return layout->space->jit;
}

static void put(struct spaces *spaces, struct space *space, struct piece piece)
{
	struct layout *layout = arena_alloc(spaces->pool.arena, sizeof(*layout));
	const struct layout *previous = space->layout;

	if (previous && previous->nr_changes < CHANGES_PER_FREEZE) {
		*layout = (struct layout){ previous->root, previous->nr_changes + 1, piece,
					   previous };
	} else {
		*layout = (struct layout){ space->named.root, 1, piece };
		tree_freeze(&space->named, &spaces->pool);
	}
	layout->space = space;
	space->layout = layout;
	tree_put(&space->named, &spaces->pool, piece);
	tree_put(&space->mapped, &spaces->pool, piece);
}

static void freeze(struct spaces *spaces, struct space *space)
{
	tree_freeze(&space->named, &spaces->pool);
	tree_freeze(&space->mapped, &spaces->pool);
}

/* From here on the two can put different code at one address, so each has its own JIT symbols. */
void space_fork(struct spaces *spaces, struct space *child, struct space *parent)
{
	struct layout *own;

	*child = *parent;
	child->jit = NULL;
	freeze(spaces, child);
	freeze(spaces, parent);
	if (!parent->has_generated_code)
		return;
	own = arena_copy(spaces->pool.arena, parent->layout, sizeof(*own));
	own->space = child;
	child->layout = own;
}

/* It is empty if the entry's range wraps around. */
static struct span span_of(const struct addrtrace_sideband *entry)
{
	return (struct span){ entry->start, MAX(entry->start, entry->start + entry->length) };
}

/* The nearest piece that begins below @address, if that is still mapped. */
static const struct piece *mapped_below(const struct space *space, __u64 address)
{
	const struct piece *mapped = tree_before(space->mapped.root, address);
	const struct piece *named = tree_before(space->named.root, address);

	return mapped && mapped->span.to == named->span.to ? mapped : NULL;
}

static bool is_generated(const struct mapping *mapping)
{
	const struct binary *binary = mapping->binary;

	if (!(mapping->prot & PROT_EXEC))
		return false;
	return binary->kind == BINARY_ANONYMOUS ||
	       (!binary->build_id_size && mapping_is_deleted(binary->name));
}

/*
 * A program that moves its text onto huge pages leaves the rest of itself mapped. Where munmap()
 * is not followed, a library may be gone unnoticed, and only the executable is sure to be there.
 */
static void note_generated(struct spaces *spaces, struct space *space, struct mapping *mapping)
{
	const struct piece *below;

	mapping->generated = is_generated(mapping);
	if (!mapping->generated)
		return;
	space->has_generated_code = true;
	mapping->beside = space->executable;
	below = tree_before(space->mapped.root, mapping->span.from);
	if (!below)
		return;
	if (spaces->no_remaps || spaces->binaries->trace->version == 1) {
		/* It may yet be a library's executable .bss. */
		if (mapping->follows && mapping->follows->binary != space->executable->binary)
			mapping->beside = NULL;
	} else if (below->mapping->generated) {
		mapping->beside = below->mapping->beside;
	} else if (below->mapping->binary->kind == BINARY_FILE) {
		mapping->beside = below->mapping;
	}
}

static struct mapping *place(struct spaces *spaces, struct space *space,
			     const struct addrtrace_sideband *entry, struct binary *binary,
			     struct span span)
{
	struct mapping *mapping = mapping_new(spaces, binary, span);
	const struct piece *below;

	put(spaces, space, (struct piece){ span, mapping });
	below = mapped_below(space, span.from);
	mapping->prot = entry->prot;
	mapping->shared = entry->flags & MAP_SHARED;
	mapping->offset = entry->offset;
	mapping->origin = span.from;
	if (below && binary->kind == BINARY_FILE && below->mapping->binary == binary)
		mapping->origin = below->mapping->origin;
	if (below && binary->kind != BINARY_FILE && below->span.to == span.from &&
	    below->mapping->binary->kind == BINARY_FILE)
		mapping->follows = below->mapping;
	note_generated(spaces, space, mapping);
	if (!space->executable && binary->kind == BINARY_FILE)
		space->executable = mapping;
	return mapping;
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
 * the neighbours as they were tells one large allocation from the next. Too many become one.
 */
static void map_anonymous(struct spaces *spaces, struct space *space,
			  const struct addrtrace_sideband *entry, struct binary *binary)
{
	struct piece old[MAX_PIECES + 1];
	struct span area = span_of(entry);
	size_t count = tree_collect(space->mapped.root, area, old, G_N_ELEMENTS(old));

	for (size_t i = 0; count <= MAX_PIECES && i < count; i++) {
		if (!is_older_neighbour(&old[i], binary, area, entry->prot))
			continue;
		if (area.from < old[i].span.from)
			place(spaces, space, entry, binary,
			      (struct span){ area.from, old[i].span.from });
		area.from = old[i].span.to;
	}
	if (area.from < area.to)
		place(spaces, space, entry, binary, area);
}

/*
 * Linux reports a brk() before it moves the end of the heap, so newer kernels take the heap's first
 * piece for plain anonymous memory. Nothing else comes to lie there unless it asks to.
 */
static bool starts_heap(const struct space *space, __u64 address)
{
	const struct piece *below = space->has_heap ? NULL :
						      tree_before(space->named.root, address);

	if (!below || address <= below->span.to || !space->executable)
		return false;
	return (below->mapping->follows ?: below->mapping)->binary == space->executable->binary &&
	       address - below->span.to <= MAX_HEAP_DISTANCE;
}

void space_map(struct spaces *spaces, struct space *space, const struct addrtrace_sideband *entry)
{
	__u32 inode = inodes_id(&spaces->binaries->inodes, entry);
	struct binary *binary = binary_of(spaces->binaries, entry, inode);
	struct span area = span_of(entry);

	if (area.to == area.from)
		return;
	if (binary->kind == BINARY_ANONYMOUS && starts_heap(space, area.from))
		binary = binary_special(spaces->binaries, HEAP_NAME);
	space->has_heap |= binary->is_heap;

	if (binary->kind == BINARY_ANONYMOUS)
		map_anonymous(spaces, space, entry, binary);
	else
		place(spaces, space, entry, binary, area)->inode = inode;
}

void space_unmap(struct spaces *spaces, struct space *space, const struct addrtrace_sideband *entry)
{
	struct span area = span_of(entry);

	if (area.to != area.from)
		tree_put(&space->mapped, &spaces->pool, (struct piece){ area });
}

/*
 * The pieces are taken now, as another thread may reuse the range before this one returns. If they
 * are too many, the last of them come out without a name.
 */
const struct remap *space_begin_remap(struct spaces *spaces, struct space *space,
				      const struct addrtrace_sideband *entry)
{
	/* A length of 0 asks for a second view of shared memory. */
	struct span from = { entry->start, MAX(span_of(entry).to, entry->start + 1) };
	struct piece pieces[MAX_PIECES];
	size_t count = tree_collect(space->mapped.root, from, pieces, G_N_ELEMENTS(pieces));
	struct remap *remap = arena_alloc(spaces->pool.arena,
					  sizeof(*remap) + count * sizeof(*pieces));

	remap->from = from;
	remap->stays = !entry->length || entry->flags & MREMAP_DONTUNMAP;
	remap->count = count;
	for (size_t i = 0; i < count; i++)
		remap->pieces[i] = (struct piece){ span_intersect(pieces[i].span, from),
						   pieces[i].mapping };
	if (!remap->stays)
		space_unmap(spaces, space, entry);
	return remap;
}

/* A mapping that goes as a whole is still the same block. A part of one begins another. */
static struct mapping *move(struct spaces *spaces, const struct piece *piece, struct span to,
			    bool stays)
{
	const struct mapping *old = piece->mapping;
	struct mapping *mapping = mapping_new(spaces, old->binary, to);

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

/* The last piece grows or shrinks with the range. */
static void move_pieces(struct spaces *spaces, struct space *space, const struct remap *remap,
			struct span area)
{
	for (size_t i = 0; i < remap->count; i++) {
		const struct piece *piece = &remap->pieces[i];
		__u64 size = area.to - area.from;
		__u64 from = piece->span.from - remap->from.from;
		__u64 to = piece->span.to == remap->from.to ? size :
							      piece->span.to - remap->from.from;
		struct span span = { area.from + from, area.from + MIN(to, size) };
		struct mapping *moved;

		if (from >= size)
			continue;
		moved = move(spaces, piece, span, remap->stays);
		put(spaces, space, (struct piece){ span, moved });
		note_generated(spaces, space, moved);
	}
}

void space_end_remap(struct spaces *spaces, struct space *space,
		     const struct addrtrace_sideband *entry, const struct remap *remap)
{
	struct span area = span_of(entry);

	if (area.to == area.from) {
		for (size_t i = 0; remap && !remap->stays && i < remap->count; i++)
			put(spaces, space, remap->pieces[i]);
		return;
	}
	/* If the old range is not known, the new one is not either, whatever lay there before. */
	put(spaces, space, (struct piece){ area });
	if (remap)
		move_pieces(spaces, space, remap, area);
}
