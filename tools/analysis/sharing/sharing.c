// SPDX-License-Identifier: GPL-2.0
/* --by sharing: cache lines that several threads use and at least one writes. */
#include "analysis/sharing/caveats.h"
#include "analysis/views/code.h"
#include "analysis/sharing/findings.h"
#include "analysis/views/shortlist.h"

/* The first pass ranks lines roughly, so many more are judged than are shown. */
#define MIN_LINES_JUDGED 1024
#define JUDGED_PER_SHOWN 16

/* In the first pass, a line that only changes hands still ranks above one that does so less. */
#define HANDOVER_WEIGHT (1.0F / 1024)

static struct key key_of(struct access *access, G_GNUC_UNUSED const struct scan *scan,
			 void *context)
{
	struct report *report = context;

	return line_key_of(report->shared_memory, report, access);
}

static void set_keys(struct report *report, const struct table *table)
{
	shared_memory_update(report->shared_memory, report->scan.names);
	scan_set_keys(&report->scan, table, key_of, report);
}

/*
 * A rough turns_add(). There is no room for a pending conflict's weight, so it is added at once
 * and taken back if the holder is sampled again. Without branches: which thread comes next, and
 * whether it writes, is a coin toss.
 */
static inline ALWAYS_INLINE void count_roughly(struct candidate *line, const struct access *access,
					       struct evidence evidence)
{
	const struct addrtrace_sample *sample = access->sample;
	__u16 thread = access->thread->serial, cpu = access->cpu % (1 << CANDIDATE_CPU_BITS);
	bool taken = line->held & (line->thread != thread) & (line->cpu != cpu);
	bool writes = sample_writes(sample),
	     proven = evidence.hitm_is_write & sample_is_hitm(sample);
	bool conflicts = evidence.exact_times ? taken & (writes | line->wrote) :
						(taken | line->moved) & writes;
	__s64 weight = (conflicts - (line->pending & !taken)) * access->weight +
		       proven * access->detail_weight;

	line->conflict_weight += (float)weight + HANDOVER_WEIGHT * (float)taken;
	line->moved |= taken;
	line->written |= writes | proven;
	if (G_UNLIKELY(!access->weight) && line->held)
		return;
	line->thread = thread;
	line->cpu = cpu;
	line->held = true;
	line->wrote = writes;
	line->pending = evidence.exact_times & conflicts & !sample_fetches(sample);
}

static void count_with_hitm(struct candidate *line, const struct access *access)
{
	count_roughly(line, access,
		      (struct evidence){ .exact_times = true, .hitm_is_write = true });
}

static void count_without_hitm(struct candidate *line, const struct access *access)
{
	count_roughly(line, access, (struct evidence){ .exact_times = true });
}

static void count_without_order(struct candidate *line, const struct access *access)
{
	count_roughly(line, access, (struct evidence){ .hitm_is_write = true });
}

static __u64 score_roughly(const void *entry)
{
	const struct candidate *line = entry;
	float score = line->conflict_weight / HANDOVER_WEIGHT;

	return line->moved && line->written ? (__u64)CLAMP(score, 1, MAX_SCORE) : 0;
}

static struct census choose_lines(struct table *lines, struct report *report)
{
	size_t limit = report->top ? MAX(report->top * JUDGED_PER_SHOWN, MIN_LINES_JUDGED) : 0;
	struct selection selection = { SCAN_IN_TIME, set_keys, count_without_order, score_roughly };
	struct evidence evidence = evidence_of(&report->scan);

	if (evidence.exact_times)
		selection.count = evidence.hitm_is_write ? count_with_hitm : count_without_hitm;
	return shortlist(report, &selection, limit, lines);
}

static void touch_add(struct touch *touch, const struct scan *scan, const struct access *access)
{
	const struct addrtrace_sample *sample = access->sample;

	if (!touch->thread || sample->time < touch->first_time) {
		touch->thread = access->thread;
		touch->mapping = access_mapping(scan, access);
		touch->code = access_code(scan, access);
		touch->vaddr = sample->vaddr;
		touch->first_time = sample->time;
	}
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

/* What a touch's key is made of: the indexes of its line and of its instruction. */
struct numbering {
	const struct table *lines;
	struct table instructions;
};

/* From the key of the access's line. It has no owner unless that line was chosen. */
static struct key touch_key(struct access *access, const struct scan *scan, void *context)
{
	struct numbering *numbering = context;
	const struct line *line = access_find(numbering->lines, access);

	if (!line)
		return (struct key){};
	return (struct key){
		line->index * CACHE_LINE_BYTES + access->sample->vaddr % CACHE_LINE_BYTES,
		access->thread->serial,
		table_index(&numbering->instructions, code_key(access_code(scan, access), 0)),
	};
}

static struct line *line_at(const struct table *lines, size_t index)
{
	return table_at(lines, index);
}

static struct line *line_of_touch(const struct table *lines, struct key touch)
{
	return line_at(lines, touch.value / CACHE_LINE_BYTES);
}

/* The sieve goes by address, which the key of shared memory does not hold. */
static bool can_sieve(const struct table *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		if (key_is_shared(table_at(lines, i)))
			return false;
	return true;
}

static void count_touches(struct table *touches, const struct table *lines, struct report *report)
{
	struct numbering numbering = { lines };
	struct scan *scan = &report->scan;
	struct evidence evidence = evidence_of(scan);
	bool sieves = can_sieve(lines);
	struct sieve sieve;

	sieve_init(&sieve, lines);
	table_init(&numbering.instructions, sizeof(struct key));
	scan_start(scan, block_needs(report) | SCAN_IN_TIME);
	while (scan_next(scan)) {
		if (sieves)
			sieve_apply(&sieve, report);
		set_keys(report, lines);
		scan_set_keys(scan, touches, touch_key, &numbering);
		for (struct access *access = scan->group; access < scan->group_end; access++) {
			if (!access->key.owner)
				continue;
			touch_add(access_entry(touches, access), scan, access);
			turns_add(&line_of_touch(lines, access->key)->turns, access, evidence);
		}
	}
	table_clear(&numbering.instructions);
}

static void judge_lines(const struct table *lines, struct table *touches, struct report *report)
{
	struct evidence evidence = evidence_of(&report->scan);

	for (size_t i = 0; i < lines->count; i++) {
		line_at(lines, i)->index = i;
		line_at(lines, i)->touches = g_ptr_array_new();
	}
	if (lines->count)
		count_touches(touches, lines, report);
	for (size_t i = 0; i < touches->count; i++) {
		struct touch *touch = table_at(touches, i);

		g_ptr_array_add(line_of_touch(lines, touch->key)->touches, touch);
	}
	for (size_t i = 0; i < lines->count; i++) {
		struct line *line = line_at(lines, i);

		line->verdict = contention_judge(line->touches, &line->turns, evidence);
	}
}

static void print_report(const struct table *lines, const struct census *census,
			 const struct spread *spread, struct report *report)
{
	size_t shared = 0, contended = 0;

	for (size_t i = 0; i < lines->count; i++) {
		shared += line_at(lines, i)->verdict.score > 0;
		contended += line_at(lines, i)->verdict.proofs > 0;
	}
	report_begin(report);
	findings_print(lines, report);
	report_rows_total(report, shared, "shared lines");
	if (census->blocks > lines->count)
		report_note(
			report,
			"Of %s lines that changed CPUs, the %s that did so most were judged; --top all judges all.",
			count_words(census->blocks).text, count_words(lines->count).text);
	census_note(census, report);
	caveats_print(report, spread, report->shared_memory, contended);
}

void report_sharing(struct report *report)
{
	struct spread spread = spread_measure(report);
	struct shared_memory memory;
	g_auto(Table) touches = {};
	g_auto(Table) lines = {};
	struct census census = {};

	table_init(&lines, sizeof(struct line));
	table_init(&touches, sizeof(struct touch));
	shared_memory_init(&memory);
	report->shared_memory = &memory;
	report->block_size = CACHE_LINE_BYTES;
	if (spread.several_threads && spread.several_cpus)
		census = choose_lines(&lines, report);
	judge_lines(&lines, &touches, report);
	print_report(&lines, &census, &spread, report);

	for (size_t i = 0; i < lines.count; i++)
		g_ptr_array_unref(line_at(&lines, i)->touches);
	g_clear_pointer(&report->shared_memory, shared_memory_clear);
}
