// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "lcg.h"
#include "pmu/intel/interval.h"

/* Intervals lie within a quarter of the mean. A short mean needs more room, to have a dozen. */
#define MIN_SPREAD 32

/* Drains can come far more often than batches fill, and a draw costs as much as two records. */
#define MIN_RUN 16

/* At least one odd number in eight has no small factor, so these draws nearly always find one. */
#define MAX_DRAWS 64

/* A drain with fewer tracked records leaves some of its loads to the next, to even weights out. */
#define MIN_SHARES 4

/* The counter of loads can lag by two of its own, longer intervals. */
#define MAX_DEBT_PERIODS 64

u32 at_pebs_batch(u32 mean)
{
	return mean < PEBS_BATCH + MIN_SPREAD ? MIN_RUN : PEBS_BATCH;
}

/* The intervals of the shortest means are below 64 themselves, and are then primes. */
static bool has_small_factor(u32 odd)
{
	if (!(odd % 3) || !(odd % 5) || !(odd % 7) || !(odd % 11) || !(odd % 13) || !(odd % 17) ||
	    !(odd % 19) || !(odd % 23) || !(odd % 29) || !(odd % 31))
		return true;
	return odd > PEBS_BATCH && (!(odd % 37) || !(odd % 41) || !(odd % 43) || !(odd % 47) ||
				    !(odd % 53) || !(odd % 59) || !(odd % 61));
}

/*
 * Every sample weighs the mean, so long and short runs must make up for each other. A draw from the
 * side that works off the excess keeps the count of records true to a quarter of a batch.
 */
static void draw(struct pebs_intervals *intervals, bool shorter, u64 *random)
{
	u32 spread = max_t(u32, intervals->mean / 4, MIN_SPREAD);
	u32 least = intervals->mean - (shorter ? spread : 0);
	unsigned int i;

	for (i = 0; i < MAX_DRAWS; i++) {
		u32 length = (least + at_lcg_below(random, spread)) | 1;

		if (!has_small_factor(length)) {
			intervals->length = length;
			intervals->run = 0;
			return;
		}
	}
}

void at_pebs_intervals_init(struct pebs_intervals *intervals, u32 mean, u64 *random)
{
	*intervals = (struct pebs_intervals){ .mean = mean, .length = mean };
	draw(intervals, at_lcg_chance(random, 1), random);
}

/* Each of these @records has begun an interval of the present length. */
void at_pebs_intervals_advance(struct pebs_intervals *intervals, u32 records, u64 *random)
{
	intervals->excess += records * ((s64)intervals->length - intervals->mean);
	intervals->run += records;
	if (intervals->run >= MIN_RUN)
		draw(intervals, intervals->excess > 0, random);
}

/*
 * Returns the weight of a drain's tracked @records, beside which @loads were counted. The share of
 * tracked loads changes with the code, so each drain's records stand for that drain's loads. Since
 * they are some of those loads, they weigh at least the @period at which they are sampled.
 */
u64 at_pebs_tracking_weigh(struct pebs_tracking *tracking, u64 loads, u32 records, u32 period)
{
	s64 unclaimed = tracking->unclaimed + loads;
	s64 weight = max_t(s64, unclaimed / max_t(u32, records, MIN_SHARES), period);

	tracking->unclaimed = max(unclaimed - weight * records, -(s64)period * MAX_DEBT_PERIODS);
	return weight;
}
