// SPDX-License-Identifier: GPL-2.0
#include "pmu/intel/interval.c"
#include "fixtures.h"

#define SAMPLES 20000

static const u32 means[] = { 64, 101, 128, 1000, 10007, 25000, S32_MAX };

static void intervals_keep_to_the_mean(struct kunit *test)
{
	struct pebs_intervals intervals;
	u64 random = 1;
	int i, batch;

	for (i = 0; i < ARRAY_SIZE(means); i++) {
		s64 spread = max(means[i] / 4, 32U), excess = 0;

		at_pebs_intervals_init(&intervals, means[i], &random);
		for (batch = 0; batch < 1000; batch++) {
			u32 records = batch % 2 ? PEBS_BATCH : batch % 23;
			s64 off = (s64)intervals.length - means[i];

			KUNIT_ASSERT_LE(test, abs(off), spread);
			KUNIT_ASSERT_TRUE(test, intervals.length % 2 && intervals.length % 3 &&
							intervals.length % 31);
			excess += off * records;
			KUNIT_ASSERT_LE(test, abs(excess), spread * (PEBS_BATCH + MIN_RUN));
			at_pebs_intervals_advance(&intervals, records, &random);
		}
	}
}

static void no_batch_stays_on_one_load_of_a_short_loop(struct kunit *test)
{
	struct pebs_intervals intervals;
	u64 random = 1;
	u32 loads;
	int batch;

	at_pebs_intervals_init(&intervals, 25000, &random);
	for (batch = 0; batch < 1000; batch++) {
		for (loads = 2; loads <= PEBS_BATCH; loads++)
			KUNIT_ASSERT_NE(test, intervals.length % loads, 0);
		at_pebs_intervals_advance(&intervals, PEBS_BATCH, &random);
	}
}

/* Samples a lap of @lap events, and returns its first half's share in hundredths of a point. */
static int share_of_half(u32 mean, u64 lap, u64 *random)
{
	struct pebs_intervals intervals;
	unsigned int i, hits = 0;
	u64 position = 0;

	at_pebs_intervals_init(&intervals, mean, random);
	for (i = 1; i <= SAMPLES; i++) {
		position = (position + intervals.length) % lap;
		hits += position < lap / 2;
		if (i % PEBS_BATCH == 0)
			at_pebs_intervals_advance(&intervals, PEBS_BATCH, random);
	}
	return hits * 10000 / SAMPLES;
}

/* The worst laps are the intervals themselves, of which the shortest means have the fewest. */
static void no_lap_falls_into_step(struct kunit *test)
{
	u64 random = 1, lap;
	int i;

	for (i = 0; i < ARRAY_SIZE(means); i++) {
		for (lap = 2; means[i] < 128 && lap <= 140; lap++)
			KUNIT_EXPECT_LE(test,
					abs(share_of_half(means[i], lap, &random) -
					    (int)(lap / 2 * 10000 / lap)),
					300);
		for (lap = means[i] & ~1; lap < means[i] + 32ULL; lap += 2)
			KUNIT_EXPECT_LE(test, abs(share_of_half(means[i], lap, &random) - 5000),
					300);
	}
}

static void each_phase_keeps_its_own_loads(struct kunit *test)
{
	struct pebs_tracking tracking = {};
	int i;

	for (i = 0; i < 10; i++) {
		KUNIT_EXPECT_EQ(test, at_pebs_tracking_weigh(&tracking, 120000, 60, 1000), 2000);
		KUNIT_EXPECT_EQ(test, at_pebs_tracking_weigh(&tracking, 120000, 6, 1000), 20000);
	}
}

/* One record in each drain, and a counter of loads that is eight times as sparse. */
static void frequent_drains_lose_no_load(struct kunit *test)
{
	struct pebs_tracking tracking = {};
	u64 sum = 0;
	int i;

	for (i = 0; i < 8000; i++) {
		u64 weight = at_pebs_tracking_weigh(&tracking, i % 8 ? 0 : 16000, 1, 1000);

		KUNIT_ASSERT_GE(test, weight, 1000);
		sum += weight;
	}
	KUNIT_EXPECT_LE(test, abs((s64)sum - 8000 * 2000), 16000);
}

static struct kunit_case cases[] = { KUNIT_CASE(intervals_keep_to_the_mean),
				     KUNIT_CASE(no_batch_stays_on_one_load_of_a_short_loop),
				     KUNIT_CASE_SLOW(no_lap_falls_into_step),
				     KUNIT_CASE(each_phase_keeps_its_own_loads),
				     KUNIT_CASE(frequent_drains_lose_no_load),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_pebs_interval", .test_cases = cases };
kunit_test_suite(suite);
