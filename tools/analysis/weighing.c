// SPDX-License-Identifier: GPL-2.0
#include "analysis/weighing.h"

struct weighings {
	struct view view;
	struct weighing cpus[ADDRTRACE_MAX_CPUS];
};

static struct weighing *weighing_of(struct view *view, __u32 cpu)
{
	return &((struct weighings *)view)->cpus[cpu];
}

const struct weighing *weighings_of(const struct view *view)
{
	return ((const struct weighings *)view)->cpus;
}

static void include_weight(struct weighing *weighing, __u64 weight)
{
	if (!weight)
		return;
	weighing->least = MIN(weighing->least ?: weight, weight);
	weighing->most = MAX(weighing->most, weight);
}

static void weighing_add(struct view *view, const struct group *group)
{
	for_each_access(access, group) {
		struct weighing *weighing = weighing_of(view, access->cpu);

		if (access->sample->flags & ADDRTRACE_SAMPLE_DETAIL) {
			weighing->detail_samples++;
			weighing->detail_sum += access->detail_weight;
			continue;
		}
		weighing->sum += access->weight;
		if (G_UNLIKELY(access->weight != weighing->least))
			include_weight(weighing, access->weight);
	}
}

static void weighing_note(struct view *whole, __u32 cpu, const union addrtrace_record *record)
{
	weighing_of(whole, cpu)->records += record->type == ADDRTRACE_RECORD_WEIGHT;
}

static void weighing_merge(struct view *whole, struct view *part)
{
	const struct addrtrace_summary *summary = whole->driver->input->summary;

	for (size_t i = 0; i < summary->nr_streams; i++) {
		struct weighing *sum = weighing_of(whole, summary->streams[i].start.cpu);
		const struct weighing *other = weighing_of(part, summary->streams[i].start.cpu);

		include_weight(sum, other->least);
		include_weight(sum, other->most);
		sum->sum += other->sum;
		sum->detail_samples += other->detail_samples;
		sum->detail_sum += other->detail_sum;
	}
}

const struct view_type weighing_view = {
	.size = sizeof(struct weighings),
	.add = weighing_add,
	.note = weighing_note,
	.merge = weighing_merge,
};
