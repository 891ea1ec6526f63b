// SPDX-License-Identifier: GPL-2.0
/* The pass that finds which instructions use which memory. It reads no code and no DWARF. */
#include "analysis/objects/uses.h"

struct learning {
	struct view view;
	struct findings found;
};

static struct findings *findings_of(const struct view *view)
{
	return &((struct learning *)view)->found;
}

static void learning_init(struct view *view)
{
	findings_init(findings_of(view));
}

static void learning_clear(struct view *view)
{
	findings_clear(findings_of(view));
}

/* Keeping those with the highest hashes draws a fair few, and the same in any order. */
static void add_example(struct use *use, struct example example)
{
	for (int i = 0; i < EXAMPLES_PER_USE && example.rank; i++) {
		struct example kept = use->examples[i];

		if (example.rank == kept.rank)
			example = example.offset < kept.offset ? example : kept;
		if (example.rank < kept.rank)
			continue;
		use->examples[i] = example;
		if (example.rank == kept.rank)
			return;
		example = kept;
	}
}

static void add_block(struct use *use, const struct addrtrace_block *block, __u64 address)
{
	struct example example = { 0, address - block->start, block->size };

	example.rank = key_hash((struct key){ example.offset, example.size, 1 }) >> 32 | 1;
	if (example.rank >= use->examples[EXAMPLES_PER_USE - 1].rank)
		add_example(use, example);
}

static inline void add_reach(struct reach *sum, struct reach other)
{
	bool several_threads = sum->several_threads | other.several_threads |
			       (sum->thread && sum->thread != other.thread);

	if (other.highest > sum->highest ||
	    (other.highest == sum->highest && other.time < sum->time))
		*sum = other;
	sum->several_threads = several_threads;
}

static void add_access(struct use *use, const struct group *group, const struct access *access,
		       struct mapping *mapping)
{
	const struct addrtrace_sample *sample = access->sample;

	use->samples++;
	use->ip_is_next |= sample->flags & ADDRTRACE_SAMPLE_IP_NEXT;
	if (use->key.detail & USE_OF_SITE)
		add_block(use, logged_block(group, access), sample->vaddr);
	else if (use->key.detail)
		add_reach(&use->reach, (struct reach){ sample->vaddr, mapping, access->layout,
						       sample->time, access->thread });
}

static void add_globals(struct findings *found, const struct group *group, const struct datum *data)
{
	const struct binary *program = NULL;
	struct key keys[GROUP_SIZE];
	void *entries[GROUP_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		if (data[i].variable) {
			keys[count++] = global_key(&data[i]);
		} else if (data[i].program && data[i].program != program) {
			program = data[i].program;
			table_entry(&found->programs, (struct key){ 0, program->id });
		}
	}
	table_entries(&found->globals, keys, count, entries);
}

static void add_areas(struct findings *found, const struct group *group, const struct datum *data)
{
	struct key keys[GROUP_SIZE];
	void *entries[GROUP_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		if (logged_block(group, &group->accesses[i]))
			keys[count++] = area_key(&group->accesses[i], data[i].mapping);
	}
	table_entries(&found->areas, keys, count, entries);
	for (size_t i = 0; i < count; i++)
		((struct area *)entries[i])->has_blocks = true;
}

static void learning_add(struct view *view, const struct group *group)
{
	struct findings *found = findings_of(view);
	struct datum data[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
	void *uses[GROUP_SIZE];
	__u8 chosen[GROUP_SIZE];
	size_t count = 0;

	locate_data(group, data);
	add_globals(found, group, data);
	add_areas(found, group, data);
	for (size_t i = 0; i < group->count; i++) {
		chosen[count] = i;
		keys[count] = use_key(group, &group->accesses[i], data[i].mapping);
		count += !data[i].variable;
	}
	table_entries(&found->uses, keys, count, uses);
	for (size_t i = 0; i < count; i++)
		add_access(uses[i], group, &group->accesses[chosen[i]], data[chosen[i]].mapping);
}

static void use_merge(void *sum, const void *entry)
{
	const struct use *part = entry;
	struct use *use = sum;

	use->samples += part->samples;
	use->ip_is_next |= part->ip_is_next;
	for (int i = 0; use->key.detail & USE_OF_SITE && i < EXAMPLES_PER_USE; i++)
		add_example(use, part->examples[i]);
	if (use->key.detail && !(use->key.detail & USE_OF_SITE))
		add_reach(&use->reach, part->reach);
}

static void merge_equal(void *sum G_GNUC_UNUSED, const void *part G_GNUC_UNUSED)
{
}

static void learning_merge(struct view *whole, struct view *part)
{
	struct findings *sum = findings_of(whole), *found = findings_of(part);

	table_merge(&sum->uses, &found->uses, use_merge);
	table_merge(&sum->globals, &found->globals, merge_equal);
	table_merge(&sum->areas, &found->areas, merge_equal);
	table_merge(&sum->programs, &found->programs, merge_equal);
}

static size_t learning_bytes(const struct view *part)
{
	return table_bytes(&findings_of(part)->uses);
}

static bool learning_end(struct view *whole)
{
	struct objects *objects = whole->driver->objects;
	struct findings empty = objects->found;

	objects->found = *findings_of(whole);
	*findings_of(whole) = empty;
	objects_conclude(objects);
	return false;
}

const struct view_type learning_view = {
	.size = sizeof(struct learning),
	.needs = NEED_NAMES | NEED_VADDR | NEED_ALL,
	.init = learning_init,
	.clear = learning_clear,
	.add = learning_add,
	.merge = learning_merge,
	.bytes = learning_bytes,
	.next_pass = learning_end,
};
