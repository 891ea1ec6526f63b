// SPDX-License-Identifier: GPL-2.0
/* --by sharing: cache lines that several threads use and at least one writes. */
#include "analysis/keys.h"
#include "analysis/sharing/caveats.h"
#include "analysis/sharing/estimate.h"
#include "analysis/sharing/findings.h"
#include "analysis/views/code.h"
#include "analysis/views/shortlist.h"

/* Lines are chosen roughly, so many more are judged than are shown. */
#define MIN_LINES_JUDGED 1024
#define JUDGED_PER_SHOWN 16

/* All three are in time order. */
enum phase {
	MEASURING_SPREAD, /* mostly ends early, and saves the others if no line can have moved */
	CHOOSING,
	JUDGING,
};

struct sharing {
	struct view view;
	enum phase phase;
	struct evidence evidence;
	struct spread spread;
	struct shared_memory memory;
	struct shortlist shortlist;
	__u64 unplaced; /* samples that are in no line, for want of a physical address */
	struct table lines; /* those that were chosen */
	struct bloom *bloom; /* of those */
	struct table touches;
	struct table blocks; /* of struct kept_block: those that touches point to */
	struct table instructions; /* numbers them, for the keys of touches */
};

static void sharing_init(struct view *view)
{
	struct sharing *sharing = (struct sharing *)view;

	view->needs = NEED_TIME_ORDER | (view->options.physical ? NEED_PADDR : 0);
	sharing->evidence = evidence_of(view->driver);
	shared_memory_init(&sharing->memory, view->options.physical);
	table_init(&sharing->lines, sizeof(struct line));
	table_init(&sharing->touches, sizeof(struct touch));
	table_init(&sharing->blocks, sizeof(struct kept_block));
	table_init(&sharing->instructions, sizeof(struct key));
}

static struct line *line_at(const struct sharing *sharing, size_t index)
{
	return table_at(&sharing->lines, index);
}

static void sharing_clear(struct view *view)
{
	struct sharing *sharing = (struct sharing *)view;

	for (size_t i = 0; i < sharing->lines.count; i++)
		g_ptr_array_unref(line_at(sharing, i)->touches);
	shared_memory_clear(&sharing->memory);
	shortlist_clear(&sharing->shortlist);
	table_clear(&sharing->lines);
	g_free(sharing->bloom);
	table_clear(&sharing->touches);
	table_clear(&sharing->blocks);
	table_clear(&sharing->instructions);
}

static void count_candidates(struct sharing *sharing, const struct group *group)
{
	const struct shortlist *list = &sharing->shortlist;
	const struct access *accesses[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
	void *candidates[GROUP_SIZE];
	size_t count = 0, unplaced = 0;
	bool sliced = list->nr_slices > 1;

	shared_memory_find(&sharing->memory, sharing->view.driver->names);
	for_each_access(access, group) {
		struct key key = line_key_of(&sharing->memory, group, access);

		accesses[count] = access;
		keys[count] = key;
		unplaced += !key.owner;
		count += key.owner && (!sliced || shortlist_covers(list, key_hash(key)));
	}
	sharing->unplaced += unplaced;
	table_entries(&list->shards->candidates, keys, count, candidates);
	estimates_add(candidates, accesses, count, sharing->evidence);
	if (shortlist_is_full(list, list->shards))
		view_end_pass(&sharing->view);
}

static __u32 keep_block(struct table *blocks, const struct addrtrace_block *block)
{
	size_t index = table_index(blocks, (struct key){ block->start, block->site, block->size });

	((struct kept_block *)table_at(blocks, index))->block = *block;
	return index + 1;
}

static void touch_add(struct sharing *sharing, struct touch *touch, const struct group *group,
		      const struct access *access)
{
	const struct addrtrace_block *block = access_block(group, access);
	const struct addrtrace_sample *sample = access->sample;

	if (!touch->thread || sample->time < touch->first_time) {
		touch->thread = access->thread;
		touch->layout = access->layout;
		touch->block = block ? keep_block(&sharing->blocks, block) : 0;
		touch->ip = sample->ip;
		touch->flags = sample->flags;
		touch->code = access_code(group, access);
		touch->vaddr = sample->vaddr;
		touch->first_time = sample->time;
	}
	if (block && block->site && block->site != touch_block(&sharing->blocks, touch).site)
		touch->block = SEVERAL_BLOCKS;
	touch->last_time = MAX(touch->last_time, sample->time);
	if (access->weight) {
		touch->samples++;
		touch->loads += !!(sample->flags & ADDRTRACE_SAMPLE_LOAD);
		touch->writes += sample_writes(sample);
		touch->weight += access->weight;
		touch->write_weight += sample_writes(sample) * access->weight;
	}
	touch->detail_weight += access->detail_weight;
	touch->hitm += sample_is_hitm(sample);
	touch->hitm_weight += sample_is_hitm(sample) * access->detail_weight;
	touch->knows_hitm |= sample->flags & ADDRTRACE_SAMPLE_HAS_HITM;
	touch->size = MAX(touch->size, sample->size);
}

static struct key touch_key(struct sharing *sharing, const struct line *line,
			    const struct group *group, const struct access *access)
{
	return (struct key){
		line->index * CACHE_LINE_BYTES + access->sample->vaddr % CACHE_LINE_BYTES,
		access->thread->serial,
		table_index(&sharing->instructions, code_key(access_code(group, access), 0)),
	};
}

static void count_touches(struct sharing *sharing, const struct group *group)
{
	const struct access *accesses[GROUP_SIZE];
	size_t count = bloom_select(sharing->bloom, sharing->memory.shape, group, accesses),
	       kept = 0;
	struct key keys[GROUP_SIZE];
	void *entries[GROUP_SIZE];

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		keys[i] = line_key_of(&sharing->memory, group, accesses[i]);
	table_find_all(&sharing->lines, keys, count, entries);
	for (size_t i = 0; i < count; i++) {
		struct line *line = entries[i];

		if (!line)
			continue;
		turns_add(&line->turns, accesses[i], sharing->evidence);
		keys[kept] = touch_key(sharing, line, group, accesses[i]);
		accesses[kept++] = accesses[i];
	}
	table_entries(&sharing->touches, keys, kept, entries);
	for (size_t i = 0; i < kept; i++)
		touch_add(sharing, entries[i], group, accesses[i]);
}

static void sharing_add(struct view *view, const struct group *group)
{
	struct sharing *sharing = (struct sharing *)view;

	if (sharing->phase == CHOOSING)
		count_candidates(sharing, group);
	else if (sharing->phase == JUDGING)
		count_touches(sharing, group);
	else if (spread_add(&sharing->spread, view, group))
		view_end_pass(view);
}

static bool begin_choosing(struct sharing *sharing)
{
	size_t top = sharing->view.options.top;

	sharing->phase = CHOOSING;
	sharing->view.needs |= block_needs(sharing->memory.shape);
	shortlist_init(&sharing->shortlist, estimate_score,
		       top ? MAX(top * JUDGED_PER_SHOWN, MIN_LINES_JUDGED) : 0, 1);
	return sharing->spread.several_threads && sharing->spread.several_cpus;
}

static bool go_on_choosing(struct sharing *sharing)
{
	bool any_shared = false;

	if (shortlist_next_pass(&sharing->shortlist, &sharing->lines)) {
		sharing->unplaced = 0;
		return true;
	}
	for (size_t i = 0; i < sharing->lines.count; i++) {
		struct line *line = line_at(sharing, i);

		line->index = i;
		line->touches = g_ptr_array_new();
		any_shared |= key_is_shared(&line->key);
	}
	sharing->phase = JUDGING;
	sharing->view.needs |= NEED_OBJECTS;
	sharing->bloom = bloom_new(&sharing->lines);
	/* The filter goes by address, which the key of shared memory does not hold. */
	if (any_shared)
		memset(sharing->bloom, 0xff, sizeof(*sharing->bloom));
	return sharing->lines.count;
}

static void judge_lines(struct sharing *sharing)
{
	for (size_t i = 0; i < sharing->touches.count; i++) {
		struct touch *touch = table_at(&sharing->touches, i);

		g_ptr_array_add(line_at(sharing, touch->key.value / CACHE_LINE_BYTES)->touches,
				touch);
	}
	for (size_t i = 0; i < sharing->lines.count; i++) {
		struct line *line = line_at(sharing, i);

		line->verdict = contention_judge(line->touches, &line->turns, sharing->evidence);
	}
}

static bool sharing_next_pass(struct view *view)
{
	struct sharing *sharing = (struct sharing *)view;

	if (sharing->phase == MEASURING_SPREAD)
		return begin_choosing(sharing);
	if (sharing->phase == CHOOSING)
		return go_on_choosing(sharing);
	judge_lines(sharing);
	return false;
}

static void sharing_section(struct view *view, struct section *section)
{
	const struct sharing *sharing = (struct sharing *)view;
	size_t moved = sharing->shortlist.nr_scored, judged = sharing->lines.count;
	bool any_contended = false;

	for (size_t i = 0; i < judged; i++)
		any_contended |= line_at(sharing, i)->verdict.proofs > 0;
	findings_rank(section, &sharing->lines);
	if (moved > judged)
		section_note(
			section,
			"Of %s lines that changed CPUs, the %s that did so most were judged; --top all judges all.",
			count_words(moved).text, count_words(judged).text);
	note_unplaced(section, sharing->unplaced);
	caveats_note(section, &sharing->spread, &sharing->memory, any_contended);
}

static json_t *sharing_row(struct view *view, void *line)
{
	return finding_row(view, &((struct sharing *)view)->blocks, line);
}

const struct view_type sharing_view = {
	.size = sizeof(struct sharing),
	.init = sharing_init,
	.clear = sharing_clear,
	.add = sharing_add,
	.next_pass = sharing_next_pass,
	.section = sharing_section,
	.row = sharing_row,
};
