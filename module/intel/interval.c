// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/minmax.h>

#include "intel/interval.h"
#include "lcg.h"

/* Intervals lie within a quarter of the mean. A short mean needs more room, to have a dozen. */
#define MIN_SPREAD 32

/* Drains can come far more often than batches fill, and a draw costs as much as two records. */
#define MIN_RUN 16

/* At least one odd number in eight will do. */
#define MAX_DRAWS 64

/* The share of tracked loads changes with the code, so older records count for less. */
#define TRACKING_RECORDS 256

static bool has_small_factor(u32 odd)
{
	return !(odd % 3) || !(odd % 5) || !(odd % 7) || !(odd % 11) || !(odd % 13) ||
	       !(odd % 17) || !(odd % 19) || !(odd % 23) || !(odd % 29) || !(odd % 31);
}

/*
 * Every sample weighs the mean, so long and short runs must make up for each other. A draw from the
 * side that works off the excess keeps the count of records within a quarter of a batch of the truth.
 */
static void draw(struct pebs_intervals *intervals, bool shorter, u64 *random)
{
	u32 spread = max_t(u32, intervals->mean / 4, MIN_SPREAD);
	u32 least = intervals->mean - (shorter ? spread : 0);
	unsigned int i;

	for (i = 0; i < MAX_DRAWS; i++) {
		u32 length = (least + lcg_below(random, spread)) | 1;

		if (!has_small_factor(length)) {
			intervals->length = length;
			intervals->run = 0;
			return;
		}
	}
}

void pebs_intervals_init(struct pebs_intervals *intervals, u32 mean, u64 *random)
{
	*intervals = (struct pebs_intervals){ .mean = mean, .length = mean };
	draw(intervals, lcg_chance(random, 1), random);
}

/* Each of these @records has begun an interval of the present length. */
void pebs_intervals_advance(struct pebs_intervals *intervals, u32 records, u64 *random)
{
	intervals->excess += records * ((s64)intervals->length - intervals->mean);
	intervals->run += records;
	if (intervals->run >= MIN_RUN)
		draw(intervals, intervals->excess > 0, random);
}

/* @mean is the present mean interval of the load-latency counter. */
void pebs_tracking_add(struct pebs_tracking *tracking, u64 loads, u64 tracked, u32 mean)
{
	if (tracking->tracked > (u64)mean * TRACKING_RECORDS) {
		tracking->loads /= 2;
		tracking->tracked /= 2;
	}
	tracking->loads += loads;
	tracking->tracked += tracked;
}

/* How many loads one sample stands for, if one in @period tracked loads is sampled. */
u64 pebs_tracking_weight(const struct pebs_tracking *tracking, u32 period)
{
	if (tracking->loads <= tracking->tracked || tracking->tracked < period / 2)
		return period;
	return mul_u64_u64_div_u64(period, tracking->loads, tracking->tracked);
}
