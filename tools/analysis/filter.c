// SPDX-License-Identifier: GPL-2.0
#include "analysis/filter.h"
#include "base/enums.h"
#include "misses.h"

/* Where an access may have been served, if the hardware said only this much. */
static const __u32 implied[ADDRTRACE_LEVEL_COUNT] = {
	[ADDRTRACE_LEVEL_L1_MISS] = MISSED_L1,
	[ADDRTRACE_LEVEL_L2_MISS] = MISSED_L2,
	[ADDRTRACE_LEVEL_L3_MISS] = MISSED_L3,
};

void filter_add_op(struct filter *filter, unsigned int op)
{
	filter->ops |= 1U << op | (op ? 1U << OP_MASK : 0);
}

void filter_add_level(struct filter *filter, unsigned int level)
{
	filter->levels |= 1U << level | implied[level];
	filter->vague_levels = 1U << ADDRTRACE_LEVEL_ABSENT;
	for (unsigned int vague = 0; vague < ADDRTRACE_LEVEL_COUNT; vague++) {
		if (implied[vague] & filter->levels)
			filter->vague_levels |= 1U << vague;
	}
}

void filter_leave_out(struct filter *filter, const struct cpus *cpus)
{
	struct cpus kept = {};

	if (!cpus_count(cpus))
		return;
	for (__u32 cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++) {
		if (filter_keeps_cpu(filter, cpu) && !cpus_has(cpus, cpu))
			cpus_add(&kept, cpu);
	}
	filter->cpus = kept;
	filter->some_cpus = true;
}

__u32 filter_fields(const struct filter *filter, bool trace_of_stores)
{
	bool store_ops = filter->ops & 1U << ADDRTRACE_SAMPLE_STORE &&
			 !(filter->ops & 1U << ADDRTRACE_SAMPLE_LOAD);
	__u32 level = trace_of_stores || store_ops ? ADDRTRACE_FIELD_STORE_LEVEL :
						     ADDRTRACE_FIELD_LOAD_LEVEL;

	return (filter->ops ? ADDRTRACE_FIELD_OP : 0) | (filter->levels ? level : 0) |
	       (filter->latency.given ? ADDRTRACE_FIELD_LATENCY : 0);
}

bool filter_needs_detail(const struct filter *filter)
{
	return filter->levels || filter->latency.given;
}

bool filter_active(const struct filter *filter)
{
	return filter->pids || filter->tids || filter->some_cpus || filter->time.given ||
	       filter->vaddr.given || filter_fields(filter, false);
}

bool filter_keeps_cpu(const struct filter *filter, __u32 cpu)
{
	return !filter->some_cpus || cpus_has(&filter->cpus, cpu);
}

static bool has_id(const GArray *ids, __u32 id)
{
	for (size_t i = 0; ids && i < ids->len; i++) {
		if (g_array_index(ids, __u32, i) == id)
			return true;
	}
	return !ids;
}

bool filter_keeps_pid(const struct filter *filter, __u32 pid)
{
	return has_id(filter->pids, pid);
}

static __u64 clock_time(__u64 start_time, __u64 since_start)
{
	return start_time + MIN(since_start, G_MAXUINT64 - start_time);
}

void filter_window(const struct filter *filter, const struct addrtrace_summary *summary,
		   __u64 *from, __u64 *to)
{
	__u64 last = filter->time.given ? filter->time.to : G_MAXUINT64;

	*from = MIN(clock_time(summary->start_time, filter->time.from), summary->end_time);
	*to = MIN(clock_time(summary->start_time, last), summary->end_time);
}

static bool keeps_time(const struct filter *filter, __u64 start_time, __u64 from, __u64 to)
{
	return !filter->time.given || (to >= clock_time(start_time, filter->time.from) &&
				       from <= clock_time(start_time, filter->time.to));
}

static bool contains(const struct interval *interval, __u64 value)
{
	return !interval->given || (value >= interval->from && value <= interval->to);
}

static bool has_value(__u32 set, unsigned int value)
{
	return !set || (value < ADDRTRACE_LEVEL_COUNT && set >> value & 1);
}

static bool keeps_kind(const struct filter *filter, const struct addrtrace_sample *sample,
		       __u64 *undecided)
{
	unsigned int op = sample->flags & OP_MASK;
	bool op_passes = has_value(filter->ops, op);
	bool level_passes = has_value(filter->levels, sample->level);

	if (op_passes && level_passes)
		return true;
	*undecided += (op_passes || !op) &&
		      (level_passes || has_value(filter->vague_levels, sample->level));
	return false;
}

bool filter_keeps_sample(const struct filter *filter, __u64 start_time,
			 const struct addrtrace_weigher *weigher,
			 const struct addrtrace_sample *sample, __u64 *undecided)
{
	if (filter_needs_detail(filter) && addrtrace_lacks_detail(weigher, sample))
		return false;
	if (filter->latency.given && !(sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY))
		return false;
	return keeps_time(filter, start_time, sample->time, sample->time) &&
	       contains(&filter->latency, sample->latency) &&
	       contains(&filter->vaddr, sample->vaddr) && has_id(filter->pids, sample->pid) &&
	       has_id(filter->tids, sample->tid) && keeps_kind(filter, sample, undecided);
}

bool filter_keeps_note(const struct filter *filter, __u64 start_time,
		       const union addrtrace_record *record)
{
	return record->type != ADDRTRACE_RECORD_LOST ||
	       keeps_time(filter, start_time, record->lost.time, record->lost.until);
}
