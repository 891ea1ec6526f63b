// SPDX-License-Identifier: GPL-2.0
/* --by page, hugepage and cacheline */
#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/tally.h"
#include "analysis/views/blocks.h"
#include "analysis/views/shortlist.h"

/* A thread adds to a shard once it has a batch for it; if the shard is busy, up to so many wait. */
#define MAX_WAITING (4 * TABLE_BATCH)

struct block_kind {
	__u64 size;
	const char *things;
	size_t most_rows; /* past so many, start again with a shortlist */
};

enum phase {
	COUNTING_ALL,
	CHOOSING,
	COUNTING_CHOSEN,
};

/* What a block is named after: its earliest sample. */
struct origin {
	__u64 time;
	__u64 position;
	struct mapping *mapping;
	__u64 vaddr;
	__u32 process;
	bool mixed; /* other samples fell in a mapping of another name */
};

struct block {
	struct key key;
	struct origin origin;
	struct tally tally;
};

/* Weights that have yet to be added to one shard's candidates. */
struct waiting {
	size_t count;
	struct key keys[MAX_WAITING];
	__u64 weights[MAX_WAITING];
};

struct blocks {
	struct view view;
	struct block_shape shape;
	struct table blocks;
	__u64 unplaced; /* samples that are in no block, for want of a physical address */
	struct waiting *waiting; /* by shard */
	/* Parts use the whole's. */
	enum phase phase;
	struct shortlist shortlist;
	struct table chosen; /* of keys */
	struct bloom *bloom; /* of those */
};

/* Some accesses of a group. */
struct hits {
	size_t count;
	const struct access *accesses[GROUP_SIZE];
	struct mapping *mappings[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
};

static const struct column columns[] = {
	{ .group = count_columns },
	{ "Stores", "store_percent", FORMAT_RATE },
	{ "L3 miss", "l3_miss_percent", FORMAT_RATE },
	{ "TLB miss", "tlb_miss_percent", FORMAT_RATE },
	{ "Physical", "paddr", FORMAT_TEXT },
	{ "Address", "address", FORMAT_TEXT },
	{ "PID", "pid", FORMAT_ID },
	{ "Mapping", "mapping", FORMAT_PATH },
	{ "Variable", "variable", FORMAT_TEXT },
	{},
};

static struct blocks *whole_of(const struct blocks *blocks)
{
	return (struct blocks *)blocks->view.whole;
}

static void blocks_init(struct view *view)
{
	const struct block_kind *kind = view->type->data;
	struct blocks *blocks = (struct blocks *)view;

	blocks->shape = (struct block_shape){ kind->size, view->options.physical };
	view->needs = block_needs(blocks->shape);
	table_init(&blocks->blocks, sizeof(struct block));
}

static void blocks_clear(struct view *view)
{
	struct blocks *blocks = (struct blocks *)view;

	table_clear(&blocks->blocks);
	g_free(blocks->waiting);
	shortlist_clear(&blocks->shortlist);
	table_clear(&blocks->chosen);
	g_free(blocks->bloom);
}

/*
 * A page that is given over to another file is another page. A huge page holds many mappings.
 * Returns false if the access is in no block.
 */
static inline ALWAYS_INLINE bool set_hit(struct hits *hits, size_t i, struct block_shape shape,
					 const struct group *group, const struct access *access)
{
	struct mapping *mapping = access_mapping(group, access);
	struct key key = block_key(shape, group, access);

	if (!shape.physical && shape.size <= PAGE_BYTES)
		key.detail = mapping->binary->id;
	hits->accesses[i] = access;
	hits->mappings[i] = mapping;
	hits->keys[i] = key;
	return key.owner;
}

static void find_hits(struct blocks *blocks, const struct group *group, struct hits *hits)
{
	struct block_shape shape = blocks->shape;
	size_t count = 0;

	for_each_access(access, group)
		count += set_hit(hits, count, shape, group, access);
	hits->count = count;
	blocks->unplaced += group->count - count;
}

static void find_chosen_hits(const struct blocks *whole, const struct group *group,
			     struct hits *hits)
{
	const struct access *selected[GROUP_SIZE];
	size_t count = bloom_select(whole->bloom, whole->shape, group, selected);
	void *chosen[GROUP_SIZE];

	hits->count = 0;
	for (size_t i = 0; i < count; i++)
		hits->count += set_hit(hits, hits->count, whole->shape, group, selected[i]);
	table_find_all(&whole->chosen, hits->keys, hits->count, chosen);
	count = 0;
	for (size_t i = 0; i < hits->count; i++) {
		hits->accesses[count] = hits->accesses[i];
		hits->mappings[count] = hits->mappings[i];
		hits->keys[count] = hits->keys[i];
		count += !!chosen[i];
	}
	hits->count = count;
}

static inline void origin_merge(struct origin *origin, struct origin other)
{
	bool first = !origin->mapping;
	bool mixed = origin->mixed | other.mixed |
		     (!first && other.mapping->binary != origin->mapping->binary);

	if (first || other.time < origin->time ||
	    (other.time == origin->time && other.position < origin->position))
		*origin = other;
	origin->mixed = mixed;
}

static void count_hits(struct table *table, const struct group *group, const struct hits *hits)
{
	void *entries[GROUP_SIZE];

	table_entries(table, hits->keys, hits->count, entries);
	for (size_t i = 0; i < hits->count; i++) {
		const struct access *access = hits->accesses[i];
		const struct addrtrace_sample *sample = access->sample;
		struct block *block = entries[i];

		/* Most samples are neither their block's earliest nor in another mapping. */
		if (hits->mappings[i] != block->origin.mapping ||
		    sample->time <= block->origin.time)
			origin_merge(&block->origin,
				     (struct origin){ sample->time, access_position(group, access),
						      hits->mappings[i], sample->vaddr,
						      access_owner(group, access)->id });
		tally_add(&block->tally, group, access);
	}
}

static void check_size(struct blocks *blocks)
{
	const struct block_kind *kind = blocks->view.type->data;
	size_t top = blocks->view.options.top;

	if (whole_of(blocks)->phase == COUNTING_ALL && top &&
	    blocks->blocks.count > MAX(kind->most_rows, top))
		view_end_pass(&blocks->view);
}

static void add_weights(struct table *candidates, const struct key *keys, const __u64 *weights,
			size_t count)
{
	for (size_t first = 0; first < count; first += TABLE_BATCH) {
		size_t batch = MIN(count - first, TABLE_BATCH);
		void *entries[TABLE_BATCH];

		table_entries(candidates, keys + first, batch, entries);
		for (size_t i = 0; i < batch; i++)
			((struct candidate *)entries[i])->word += weights[first + i];
	}
}

static void flush_shard(struct blocks *blocks, unsigned int index, bool must)
{
	struct shortlist *list = &whole_of(blocks)->shortlist;
	struct waiting *waiting = &blocks->waiting[index];
	struct shard *shard = &list->shards[index];

	if (must)
		g_mutex_lock(&shard->lock);
	else if (!g_mutex_trylock(&shard->lock))
		return;
	add_weights(&shard->candidates, waiting->keys, waiting->weights, waiting->count);
	if (shortlist_is_full(list, shard))
		view_end_pass(&blocks->view);
	g_mutex_unlock(&shard->lock);
	waiting->count = 0;
}

static void flush_shards(struct blocks *blocks)
{
	for (unsigned int i = 0; blocks->waiting && i < whole_of(blocks)->shortlist.nr_shards; i++)
		flush_shard(blocks, i, true);
}

static void count_candidates(struct blocks *blocks, const struct hits *hits)
{
	const struct shortlist *list = &whole_of(blocks)->shortlist;

	if (!blocks->waiting)
		blocks->waiting = g_new0(struct waiting, list->nr_shards);
	for (size_t i = 0; i < hits->count; i++) {
		__u64 hash = key_hash(hits->keys[i]);
		struct waiting *waiting = &blocks->waiting[shortlist_shard(list, hash)];
		size_t count = waiting->count;

		waiting->keys[count] = hits->keys[i];
		waiting->weights[count] = hits->accesses[i]->weight;
		waiting->count = count + shortlist_covers(list, hash);
	}
	for (unsigned int i = 0; i < list->nr_shards; i++) {
		size_t count = blocks->waiting[i].count;

		if (count >= TABLE_BATCH)
			flush_shard(blocks, i, count + GROUP_SIZE > MAX_WAITING);
	}
}

static void blocks_add(struct view *view, const struct group *group)
{
	struct blocks *blocks = (struct blocks *)view, *whole = whole_of(blocks);
	struct hits hits;

	if (whole->phase == COUNTING_CHOSEN)
		find_chosen_hits(whole, group, &hits);
	else
		find_hits(blocks, group, &hits);
	if (whole->phase == CHOOSING)
		count_candidates(blocks, &hits);
	else
		count_hits(&blocks->blocks, group, &hits);
	check_size(blocks);
}

static void block_merge(void *sum, const void *entry)
{
	const struct block *part = entry;
	struct block *block = sum;

	origin_merge(&block->origin, part->origin);
	tally_merge(&block->tally, &part->tally);
}

static void blocks_merge(struct view *whole, struct view *other)
{
	struct blocks *blocks = (struct blocks *)whole, *part = (struct blocks *)other;

	flush_shards(part);
	table_merge(&blocks->blocks, &part->blocks, block_merge);
	blocks->unplaced += part->unplaced;
	check_size(blocks);
}

static size_t blocks_bytes(const struct view *view)
{
	return table_bytes(&((const struct blocks *)view)->blocks);
}

static __u64 candidate_weight(const void *candidate)
{
	return ((const struct candidate *)candidate)->word ?: 1;
}

static void begin_choosing(struct blocks *blocks)
{
	blocks->phase = CHOOSING;
	blocks->unplaced = 0;
	table_reset(&blocks->blocks);
	table_init(&blocks->chosen, sizeof(struct key));
	shortlist_init(&blocks->shortlist, candidate_weight, blocks->view.options.top,
		       driver_threads(blocks->view.driver));
}

static void go_on_choosing(struct blocks *blocks)
{
	flush_shards(blocks);
	if (shortlist_next_pass(&blocks->shortlist, &blocks->chosen)) {
		blocks->unplaced = 0;
		return;
	}
	blocks->phase = COUNTING_CHOSEN;
	blocks->bloom = bloom_new(&blocks->chosen);
}

static bool blocks_next_pass(struct view *view)
{
	struct blocks *blocks = (struct blocks *)view;

	if (blocks->phase == CHOOSING)
		go_on_choosing(blocks);
	else if (view->satisfied)
		begin_choosing(blocks);
	else
		return false;
	return true;
}

static __u64 block_weight(const void *block)
{
	return ((const struct block *)block)->tally.weight ?: 1;
}

static void blocks_section(struct view *view, struct section *section)
{
	const struct block_kind *kind = view->type->data;
	const struct blocks *blocks = (struct blocks *)view;

	section->columns = columns;
	section->things = kind->things;
	section_rank(section, &blocks->blocks, block_weight);
	if (blocks->phase == COUNTING_CHOSEN)
		section->total = blocks->shortlist.nr_scored;
	note_unplaced(section, blocks->unplaced);
}

static json_t *blocks_row(struct view *view, void *entry)
{
	struct block_shape shape = ((struct blocks *)view)->shape;
	const struct block *block = entry;
	const struct origin *origin = &block->origin;
	json_t *row = tally_row(&block->tally, view->driver);
	__u64 address = origin->vaddr & -shape.size;

	if (shape.physical)
		json_object_set_new(row, "paddr", json_address(block->key.value));
	json_object_set_new(row, "address", json_address(address));
	describe_process(row, names_process_by_id(view->driver->names, origin->process));
	if (shape.size <= PAGE_BYTES) {
		describe_memory(row, origin->mapping,
				(struct span){ address, address + shape.size });
	} else {
		g_autofree char *name = g_strconcat(binary_at(origin->mapping, origin->vaddr)->name,
						    origin->mixed ? " and others" : "", NULL);

		json_set_text(row, "mapping", name);
	}
	return row;
}

#define BLOCKS_VIEW(...)                                                                          \
	{                                                                                         \
		.size = sizeof(struct blocks), .data = &(const struct block_kind){ __VA_ARGS__ }, \
		.init = blocks_init, .clear = blocks_clear, .add = blocks_add,                    \
		.merge = blocks_merge, .bytes = blocks_bytes, .next_pass = blocks_next_pass,      \
		.section = blocks_section, .row = blocks_row,                                     \
	}

/* Pages seldom need a shortlist. Cache lines mostly do, so there it is best to find out early. */
const struct view_type page_view = BLOCKS_VIEW(PAGE_BYTES, "pages of 4 KiB", 1 << 20);
const struct view_type hugepage_view = BLOCKS_VIEW(HUGE_PAGE_BYTES, "blocks of 2 MiB", 1 << 20);
const struct view_type cacheline_view = BLOCKS_VIEW(CACHE_LINE_BYTES, "cache lines", 1 << 15);
