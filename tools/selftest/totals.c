// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "selftest/totals.h"

/*
 * The error that is allowed on top of chance. Neither unit counts between an overflow and its
 * sample, which at the test's short periods is up to a tenth of the time.
 */
#define ESTIMATE_SLACK 0.15
#define SPLIT_SLACK    0.05

/* Of the cold or flushed loads, at least this share is taken to miss. */
#define LEAST_MISSING 0.5

#define WANTED_MARGIN 0.2
#define WANTED_SPLIT  400

/* Samples of the kernel, and of the code around the loops, that a filter rightly passes. */
#define SPARE_FILTERED 20

const char *counter_name(unsigned int counter)
{
	static const char *const names[COUNTER_COUNT] = { "loads", "stores", "detail" };

	return counter < COUNTER_COUNT ? names[counter] : NULL;
}

static bool selects_misses(const struct trial *trial)
{
	return trial->plan->event == ADDRTRACE_EVENT_L1_MISS ||
	       trial->plan->event == ADDRTRACE_EVENT_L3_MISS;
}

/* Load latency follows some loads only, and how many depends on the pattern. Its sum is true. */
static bool counts_each_access(const struct trial *trial, enum counter counter)
{
	return counter != COUNTER_DETAIL && (trial->start.unit == ADDRTRACE_UNIT_OPS ||
					     trial->start.unit == ADDRTRACE_UNIT_EVENTS);
}

static bool has_true_sum(const struct trial *trial, enum counter counter)
{
	bool is_weighed = counter == COUNTER_DETAIL ||
			  trial->start.unit == ADDRTRACE_UNIT_WEIGHED_LOADS;

	if (trial->plan->min_latency)
		return false;
	return counts_each_access(trial, counter) || (is_weighed && !selects_misses(trial));
}

static void add_estimate(struct estimate *sum, const struct estimate *part)
{
	sum->samples += part->samples;
	sum->accesses += part->accesses;
	sum->work += part->work;
	sum->variance += part->variance;
	sum->heaviest = MAX(sum->heaviest, part->heaviest);
}

struct estimate totals_of(const struct trial *trial, enum counter counter)
{
	struct estimate sum = {};

	for_each_pattern(pattern, has_true_sum(trial, counter) ? trial_wants(trial, counter) : 0)
		add_estimate(&sum, &trial->estimates[counter][pattern]);
	return sum;
}

static double margin_of(const struct estimate *estimate)
{
	return chance_margin(estimate->variance, estimate->heaviest);
}

static __u64 split_samples(const struct trial *trial)
{
	return trial->estimates[COUNTER_LOADS][PATTERN_SPLIT].samples;
}

static bool judges_split(const struct trial *trial)
{
	return (trial->plan->selected & PATTERN_SET(SPLIT)) &&
	       counts_each_access(trial, COUNTER_LOADS);
}

bool totals_are_precise(const struct trial *trial)
{
	struct estimate loads = totals_of(trial, COUNTER_LOADS);

	return margin_of(&loads) <= WANTED_MARGIN * loads.work &&
	       (!judges_split(trial) || split_samples(trial) >= WANTED_SPLIT);
}

static void judge_estimate(struct trial *trial, const char *what, const struct estimate *estimate)
{
	double margin = margin_of(estimate) + ESTIMATE_SLACK * estimate->work;
	double least = estimate->work * (selects_misses(trial) ? LEAST_MISSING : 1) - margin;

	judge(trial->scores, CHECK_ESTIMATES,
	      least <= estimate->accesses && estimate->accesses <= estimate->work + margin,
	      "the samples of %s stand for %.0f accesses, but %.0f were made", what,
	      estimate->accesses, estimate->work);
}

static void judge_estimates(struct trial *trial, enum counter counter)
{
	struct estimate sum = totals_of(trial, counter);

	if (!sum.work)
		return;
	judge_estimate(trial, counter_name(counter), &sum);
	for_each_pattern(pattern,
			 counts_each_access(trial, counter) ? trial_wants(trial, counter) : 0)
		judge_estimate(trial, pattern_name(pattern), &trial->estimates[counter][pattern]);
}

static void judge_split(struct trial *trial)
{
	double samples = split_samples(trial), share = 1.0 / SPLIT_LOADS;
	double margin = chance_margin(samples * share * (1 - share), 1) + SPLIT_SLACK * samples;

	for (int load = 0; samples && load < SPLIT_LOADS; load++)
		judge(trial->scores, CHECK_SPLIT,
		      fabs(trial->split[load] - samples * share) <= margin,
		      "load %d of the %d in one loop got %llu of its %.0f samples", load + 1,
		      SPLIT_LOADS, trial->split[load], samples);
}

static void judge_filters(struct trial *trial)
{
	const struct estimate *loads = trial->estimates[COUNTER_LOADS];
	__u64 hot = loads[PATTERN_HOT].samples, flushed = loads[PATTERN_FLUSHED].samples;
	double discards = trial->plan->discards;

	judge(trial->scores, CHECK_FILTERS, flushed && 3 * hot <= flushed,
	      "%llu hot and %llu flushed loads passed the filter", hot, flushed);
	if (discards)
		judge(trial->scores, CHECK_FILTERS,
		      trial->books.filtered <= discards * trial->books.written + SPARE_FILTERED,
		      "the hardware passed %llu samples, of which %llu were wanted",
		      trial->books.taken, trial->books.written);
}

void totals_judge(struct trial *trial)
{
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		judge_estimates(trial, counter);
	if (judges_split(trial))
		judge_split(trial);
	if (trial->plan->selected == PATTERN_SET(FLUSHED))
		judge_filters(trial);
}
