// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "analysis/filter.h"
#include "misses.h"
#include "lib/names.h"

/* from <= value <= to */
struct interval {
	__u64 from;
	__u64 to;
	bool given;
};

static struct {
	GArray *pids;
	GArray *tids;
	struct cpus cpus;
	bool some_cpus;
	struct interval time; /* since the start */
	struct interval latency;
	struct address_range range;
	__u32 ops; /* a bit for each value of flags & OP_MASK */
	__u32 levels;
	__u32 vague_levels; /* that do not say whether an access was served from those */
	__u64 undecided;
} filter = { .time.to = G_MAXUINT64 };

static const char *parse_list(const char *text, value_parser *parse_item, void *target)
{
	g_auto(GStrv) items = g_strsplit_set(text, ", ", -1);
	bool any = false;

	for (char **item = items; *item; item++) {
		const char *problem = **item ? parse_item(*item, target) : NULL;

		if (problem)
			return problem;
		any |= **item != '\0';
	}
	return any ? NULL : "it must not be empty";
}

static const char *parse_id(const char *text, void *target)
{
	GArray **ids = target;
	guint64 value;
	__u32 id;

	/* Not parse_pid(): 0 is in traces too, for the idle task. */
	if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &value, NULL))
		return "expected ids such as 1234,1240; 'addrtrace report --by thread' lists them";
	if (!*ids)
		*ids = g_array_new(FALSE, FALSE, sizeof(id));
	id = value;
	g_array_append_val(*ids, id);
	return NULL;
}

static const char *parse_ids(const char *text, void *target)
{
	return parse_list(text, parse_id, target);
}

static const char *parse_some_cpus(const char *text, void *target)
{
	filter.some_cpus = true;
	return parse_cpus(text, target);
}

static const char *parse_op(const char *text, void *target)
{
	g_autofree char *word = g_ascii_strdown(text, -1);
	const char *problem;
	unsigned int op;

	/* The events are called "loads" and "stores". */
	if (g_str_has_suffix(word, "s"))
		word[strlen(word) - 1] = '\0';
	problem = parse_choice(word, op_name, &op);
	if (!problem)
		*(__u32 *)target |= 1U << op | (op ? 1U << OP_MASK : 0);
	return problem;
}

static const char *parse_ops(const char *text, void *target)
{
	return parse_list(text, parse_op, target);
}

/* Where an access may have been served, if the hardware said only this much. */
static const __u32 implied[ADDRTRACE_LEVEL_COUNT] = {
	[ADDRTRACE_LEVEL_L1_MISS] = MISSED_L1,
	[ADDRTRACE_LEVEL_L2_MISS] = MISSED_L2,
	[ADDRTRACE_LEVEL_L3_MISS] = MISSED_L3,
};

static const char *parse_level(const char *text, void *target)
{
	unsigned int level;
	const char *problem = parse_choice(text, level_name, &level);

	if (!problem)
		*(__u32 *)target |= 1U << level | implied[level];
	return problem;
}

static const char *parse_levels(const char *text, void *target)
{
	const char *problem = parse_list(text, parse_level, target);

	filter.vague_levels = 1U << ADDRTRACE_LEVEL_ABSENT;
	for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++) {
		if (implied[level] & filter.levels)
			filter.vague_levels |= 1U << level;
	}
	return problem;
}

static const char *parse_ends(const char *from, const char *to, value_parser *parse_end,
			      struct interval *interval)
{
	const char *problem = NULL;

	if (interval->given)
		return "only one can be given";
	*interval = (struct interval){ 0, G_MAXUINT64, true };
	if (*from || !*to)
		problem = parse_end(from, &interval->from);
	if (*to && !problem)
		problem = parse_end(to, &interval->to);
	return problem || interval->from <= interval->to ? problem : "it ends before it begins";
}

static const char *parse_time(const char *text, void *target)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);
	g_autofree char *from = NULL;
	const char *digits = "0123456789.", *unit = "";

	if (g_strv_length(ends) != 2)
		return "expected FROM-TO, FROM- or -TO since the start, such as 1s-2.5s";
	g_strstrip(ends[0]);
	g_strstrip(ends[1]);
	/* In "100-200ms" the unit is that of both. */
	if (*ends[0] && !ends[0][strspn(ends[0], digits)])
		unit = ends[1] + strspn(ends[1], digits);
	from = g_strconcat(ends[0], unit, NULL);
	return parse_ends(from, ends[1], parse_duration, target);
}

static const char *parse_latency(const char *text, void *target)
{
	g_autofree char *from = g_strstrip(g_strdup(text));
	char *to = strchrnul(from, '-');

	if (*to)
		*to++ = '\0';
	return parse_ends(from, to, parse_count, target);
}

bool filter_has_range(void)
{
	return filter.range.from || filter.range.to;
}

static const char *parse_one_range(const char *text, void *target)
{
	return filter_has_range() ? "only one can be given" : parse_range(text, target);
}

const struct cli_option filter_options[] = {
	{ "pid", 'p', "PIDS", parse_ids, &filter.pids, "Only these processes" },
	{ "tid", 't', "TIDS", parse_ids, &filter.tids, "Only these threads" },
	{ "cpu", 'C', "CPUS", parse_some_cpus, &filter.cpus, "Only these CPUs, such as 0-3,8" },
	{ "time", 0, "FROM-TO", parse_time, &filter.time,
	  "Only this time since the start, such as 1s-2.5s; either end may be left out" },
	{ "range", 0, "FROM-TO", parse_one_range, &filter.range,
	  "Only these virtual data addresses; also FROM+SIZE" },
	{ "op", 0, "OPS", parse_ops, &filter.ops,
	  "Only these accesses; rmw is both a load and a store", op_name },
	{ "level", 0, "LEVELS", parse_levels, &filter.levels,
	  "Only accesses served from here; a miss includes the levels beyond it", level_name },
	{ "latency", 0, "MIN[-MAX]", parse_latency, &filter.latency,
	  "Only accesses that took this many cycles" },
	{},
};

__u32 filter_fields(bool trace_of_stores)
{
	bool store_ops = filter.ops & 1U << ADDRTRACE_SAMPLE_STORE &&
			 !(filter.ops & 1U << ADDRTRACE_SAMPLE_LOAD);
	__u32 level = trace_of_stores || store_ops ? ADDRTRACE_FIELD_STORE_LEVEL :
						     ADDRTRACE_FIELD_LOAD_LEVEL;

	return (filter.ops ? ADDRTRACE_FIELD_OP : 0) | (filter.levels ? level : 0) |
	       (filter.latency.given ? ADDRTRACE_FIELD_LATENCY : 0);
}

bool filter_needs_detail(void)
{
	return filter.levels || filter.latency.given;
}

bool filter_active(void)
{
	return filter.pids || filter.tids || filter.some_cpus || filter.time.given ||
	       filter_has_range() || filter_fields(false);
}

bool filter_keeps_cpu(__u32 cpu)
{
	return !filter.some_cpus || cpus_has(&filter.cpus, cpu);
}

void filter_leave_out(const struct cpus *cpus)
{
	struct cpus kept = {};

	if (!cpus_count(cpus))
		return;
	for (__u32 cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++) {
		if (filter_keeps_cpu(cpu) && !cpus_has(cpus, cpu))
			cpus_add(&kept, cpu);
	}
	filter.cpus = kept;
	filter.some_cpus = true;
}

static __u64 clock_time(const struct addrtrace_summary *summary, __u64 since_start)
{
	return summary->start_time + MIN(since_start, G_MAXUINT64 - summary->start_time);
}

void filter_window(const struct addrtrace_summary *summary, __u64 *from, __u64 *to)
{
	*from = MIN(clock_time(summary, filter.time.from), summary->end_time);
	*to = MIN(clock_time(summary, filter.time.to), summary->end_time);
}

static bool has_id(const GArray *ids, __u32 id)
{
	for (size_t i = 0; ids && i < ids->len; i++) {
		if (g_array_index(ids, __u32, i) == id)
			return true;
	}
	return !ids;
}

static bool has_value(__u32 set, unsigned int value)
{
	return !set || (value < ADDRTRACE_LEVEL_COUNT && set >> value & 1);
}

static bool overlaps(const struct interval *interval, __u64 from, __u64 to)
{
	return !interval->given || (to >= interval->from && from <= interval->to);
}

static bool keeps_kind(const struct addrtrace_sample *sample)
{
	unsigned int op = sample->flags & OP_MASK;
	bool op_passes = has_value(filter.ops, op);
	bool level_passes = has_value(filter.levels, sample->level);

	if (op_passes && level_passes)
		return true;
	filter.undecided += (op_passes || !op) &&
			    (level_passes || has_value(filter.vague_levels, sample->level));
	return false;
}

static bool keeps_sample(const struct addrtrace_sample *sample,
			 const struct addrtrace_weigher *weigher, const struct interval *window)
{
	if (filter_needs_detail() && addrtrace_lacks_detail(weigher, sample))
		return false;
	if (filter.latency.given && !(sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY))
		return false;
	return overlaps(window, sample->time, sample->time) &&
	       overlaps(&filter.latency, sample->latency, sample->latency) &&
	       sample->vaddr >= filter.range.from && sample->vaddr <= filter.range.to - 1 &&
	       has_id(filter.pids, sample->pid) && has_id(filter.tids, sample->tid) &&
	       keeps_kind(sample);
}

__u64 filter_take_undecided(void)
{
	__u64 undecided = filter.undecided;

	filter.undecided = 0;
	return undecided;
}

static bool keeps(const union addrtrace_record *record, const struct addrtrace_weigher *weigher,
		  const struct interval *window)
{
	static bool kept_sample;

	switch (record->type) {
	case ADDRTRACE_RECORD_SAMPLE:
		kept_sample = keeps_sample(&record->sample, weigher, window);
		return kept_sample;
	case ADDRTRACE_RECORD_RAW:
		return kept_sample;
	case ADDRTRACE_RECORD_LOST:
		return overlaps(window, record->lost.time, record->lost.until);
	default:
		return true;
	}
}

bool filter_keeps_pid(__u32 pid)
{
	return has_id(filter.pids, pid);
}

void filter_batch(const struct addrtrace_summary *summary, const struct addrtrace_weigher *weighers,
		  struct addrtrace_batch *batch)
{
	static union addrtrace_record records[ADDRTRACE_MAX_BATCH];
	static __u32 cpus[ADDRTRACE_MAX_BATCH];
	struct interval window = { clock_time(summary, filter.time.from),
				   clock_time(summary, filter.time.to), filter.time.given };
	size_t count = 0;

	if (!filter_active())
		return;
	for (size_t i = 0; i < batch->count; i++) {
		__u32 cpu = batch->cpus[i];

		if (filter_keeps_cpu(cpu) && keeps(&batch->records[i], &weighers[cpu], &window)) {
			records[count] = batch->records[i];
			cpus[count++] = cpu;
		}
	}
	*batch = (struct addrtrace_batch){ records, cpus, count };
}
