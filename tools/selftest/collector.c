// SPDX-License-Identifier: GPL-2.0
#include "base/books.h"
#include "selftest/collector.h"
#include "selftest/judge.h"
#include "selftest/totals.h"

#define ENOUGH 25 /* samples of each pattern from each thread */

void collector_init(struct collector *collector, struct trial *trial,
		    const struct workload *workload, const struct lap *lap)
{
	int last_cpu = workload->workers[workload->arena.threads - 1].cpu;

	*collector = (struct collector){ trial, workload, lap,
					 g_new0(struct cpu_counts, last_cpu + 1) };
	collector->seen = g_malloc0_n(workload->arena.threads, sizeof(*collector->seen));
}

static void take_sample(struct collector *collector, int cpu, const struct addrtrace_sample *sample)
{
	struct cpu_counts *own = &collector->cpus[cpu];
	struct trial *trial = collector->trial;
	struct estimate *estimate;
	struct access access;
	enum counter counter;
	__u64 weight;

	own->samples++;
	if (!arena_find(&collector->workload->arena, sample->vaddr, &access)) {
		judge_other_sample(trial, collector->workload, cpu, sample);
		return;
	}
	judge_sample(trial, collector->workload, cpu, sample, &access);

	counter = pattern_stores(access.pattern) ? COUNTER_STORES : COUNTER_LOADS;
	weight = addrtrace_weight_of(&own->weigher, sample);
	if (sample->flags & ADDRTRACE_SAMPLE_DETAIL) {
		counter = COUNTER_DETAIL;
		weight = addrtrace_detail_weight_of(&own->weigher, sample);
	}
	collector->seen[access.thread][counter][access.pattern]++;
	estimate = &trial->estimates[counter][access.pattern];
	estimate->samples++;
	estimate->accesses += weight;
	if (counter == COUNTER_DETAIL)
		return;
	if (access.pattern == PATTERN_SPLIT)
		trial->split[access.position]++;
	if ((WALK_PATTERNS >> access.pattern & 1) && trial_is_pebs(trial) &&
	    trial->start.unit == ADDRTRACE_UNIT_EVENTS)
		intervals_add(&own->intervals[counter], access.position, weight);
}

static void take_weights(struct cpu_counts *own, const union addrtrace_record *record)
{
	addrtrace_weigher_update(&own->weigher, record);
	own->heaviest = MAX(own->heaviest, own->weigher.weight);
	own->heaviest_detail = MAX(own->heaviest_detail, own->weigher.detail_weight);
}

/* The ring holds many laps and is emptied after each, so no loss is the reader's fault. */
static void take_loss(struct trial *trial, int cpu, const struct addrtrace_lost *lost)
{
	g_autofree char *causes = names_of_bits(addrtrace_lost_name, lost->causes, ", ");

	judge(trial->scores, CHECK_LOSS, false, "CPU %d lost samples for %llu ns: %s", cpu,
	      lost->until - lost->time, causes);
}

static void take_totals(struct collector *collector, int cpu, const struct addrtrace_books *books)
{
	struct trial *trial = collector->trial;
	__u64 samples = collector->cpus[cpu].samples;

	books_add(&trial->books, books);
	judge(trial->scores, CHECK_BOOKS, books_balance(books) && books->written == samples,
	      "CPU %d delivered %llu samples, and booked %llu = %llu + %llu + %llu + %llu", cpu,
	      samples, books->taken, books->written, books->filtered, books->invalid, books->lost);
	judge(trial->scores, CHECK_LOSS, !books->lost, "CPU %d lost %llu samples", cpu,
	      books->lost);
}

int collector_consume(void *context, unsigned int cpu, const union addrtrace_record *records,
		      size_t count)
{
	struct collector *collector = context;

	for (const union addrtrace_record *record = records; record < records + count; record++) {
		switch (record->type) {
		case ADDRTRACE_RECORD_START:
			collector->trial->start = record->start;
			take_weights(&collector->cpus[cpu], record);
			break;
		case ADDRTRACE_RECORD_WEIGHT:
			take_weights(&collector->cpus[cpu], record);
			break;
		case ADDRTRACE_RECORD_SAMPLE:
			take_sample(collector, cpu, &record->sample);
			break;
		case ADDRTRACE_RECORD_LOST:
			take_loss(collector->trial, cpu, &record->lost);
			break;
		case ADDRTRACE_RECORD_TOTALS:
			take_totals(collector, cpu, &record->totals.books);
			break;
		}
	}
	return 0;
}

/* An access that is sampled with weight w, one time in w, adds less than w to the variance. */
static void book_work(struct collector *collector, enum counter counter, double heaviest)
{
	for_each_pattern(pattern, trial_wants(collector->trial, counter)) {
		struct estimate *estimate = &collector->trial->estimates[counter][pattern];

		estimate->work += collector->lap->accesses;
		estimate->variance += collector->lap->accesses * heaviest;
		estimate->heaviest = MAX(estimate->heaviest, heaviest);
	}
}

double collector_end_lap(struct collector *collector)
{
	const struct workload *workload = collector->workload;
	__u64 heaviest = 1;

	for (size_t thread = 0; thread < workload->arena.threads; thread++) {
		const struct cpu_counts *own = &collector->cpus[workload->workers[thread].cpu];

		if (!lap_uses(collector->lap, thread))
			continue;
		book_work(collector, COUNTER_LOADS, own->heaviest);
		book_work(collector, COUNTER_STORES, own->heaviest);
		book_work(collector, COUNTER_DETAIL, own->heaviest_detail);
		heaviest = MAX(heaviest, MAX(own->heaviest, own->heaviest_detail));
	}
	for_each_cpu(cpu, &workload->cpus) {
		struct cpu_counts *own = &collector->cpus[cpu];

		own->heaviest = own->weigher.weight;
		own->heaviest_detail = own->weigher.detail_weight;
	}
	return 1.0 / heaviest;
}

struct scarcest {
	__u64 samples;
	enum counter counter;
	enum pattern pattern;
	__u64 lacking; /* in all its patterns */
};

static struct scarcest find_scarcest(const struct collector *collector, size_t thread)
{
	struct scarcest scarcest = { .samples = ENOUGH };

	for (int counter = 0; counter < COUNTER_COUNT && lap_uses(collector->lap, thread);
	     counter++) {
		for_each_pattern(pattern, trial_wants(collector->trial, counter)) {
			__u64 seen = MIN(collector->seen[thread][counter][pattern], ENOUGH);

			scarcest.lacking += ENOUGH - seen;
			if (seen < scarcest.samples)
				scarcest = (struct scarcest){ seen, counter, pattern,
							      scarcest.lacking };
		}
	}
	return scarcest;
}

__u64 collector_lacking(const struct collector *collector)
{
	__u64 lacking = 0;

	for (size_t thread = 0; thread < collector->workload->arena.threads; thread++)
		lacking += find_scarcest(collector, thread).lacking;
	return lacking;
}

static void judge_coverage(struct collector *collector, size_t thread)
{
	struct scarcest scarcest = find_scarcest(collector, thread);

	judge(collector->trial->scores, CHECK_COVERAGE, !scarcest.lacking,
	      "a thread on CPU %d had %llu %ssamples of its %s",
	      collector->workload->workers[thread].cpu, scarcest.samples,
	      scarcest.counter == COUNTER_DETAIL ? "detail " : "", pattern_name(scarcest.pattern));
}

static void judge_intervals(struct collector *collector, int cpu, enum counter counter)
{
	const struct intervals *intervals = &collector->cpus[cpu].intervals[counter];
	g_autofree char *finding = intervals_describe(intervals);

	intervals_merge(&collector->trial->intervals[counter], intervals);
	if (intervals_are_known(intervals))
		judge(collector->trial->scores, CHECK_INTERVAL, intervals_are_as_set(intervals),
		      "on CPU %d the intervals between %s are %s", cpu, counter_name(counter),
		      finding);
}

void collector_finish(struct collector *collector)
{
	for (size_t thread = 0; thread < collector->workload->arena.threads; thread++) {
		if (lap_uses(collector->lap, thread))
			judge_coverage(collector, thread);
	}
	for_each_cpu(cpu, &collector->workload->cpus) {
		judge_intervals(collector, cpu, COUNTER_LOADS);
		judge_intervals(collector, cpu, COUNTER_STORES);
	}
	g_free(collector->cpus);
	g_free(collector->seen);
}
