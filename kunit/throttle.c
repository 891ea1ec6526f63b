// SPDX-License-Identifier: GPL-2.0
#include "sampling/throttle.c"
#include "fixtures.h"

/* So that a cycle is a nanosecond. */
#define CYCLES_PER_MS NSEC_PER_MSEC
#define MAX_LEVEL     16

/*
 * The share of ten seconds, in tenths of a percent, spent on samples that come @gap apart at level
 * zero. A second before them uses up the burst. The levels must never run out.
 */
static u64 share_spent(struct kunit *test, u32 percent, u64 cost, u64 gap)
{
	struct throttle throttle;
	u64 now = 0, spent = 0;

	at_throttle_init(&throttle, percent, CYCLES_PER_MS, MAX_LEVEL);
	while (now < 11 * NSEC_PER_SEC && !at_throttle_is_exhausted(&throttle)) {
		now += (gap << at_throttle_level(&throttle)) + cost;
		spent += now > NSEC_PER_SEC ? cost : 0;
		at_throttle_charge(&throttle, now, cost);
	}
	KUNIT_EXPECT_FALSE(test, at_throttle_is_exhausted(&throttle));
	return DIV_ROUND_CLOSEST(spent * 1000, now - NSEC_PER_SEC);
}

static void a_storm_gets_its_budget_and_no_more(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, share_spent(test, 1, 20000, 500), 10);
	KUNIT_EXPECT_EQ(test, share_spent(test, 5, 20000, 500), 50);
	KUNIT_EXPECT_EQ(test, share_spent(test, 90, 20000, 500), 900);
	/* One charge can be more than a whole burst. */
	KUNIT_EXPECT_LE(test, share_spent(test, 1, 250000, 250000), 10);
	KUNIT_EXPECT_GE(test, share_spent(test, 1, 250000, 250000), 5);
}

static void a_load_within_budget_is_untouched(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, share_spent(test, 5, 20000, 480000), 40);
}

static void idling_saves_up_one_burst_only(struct kunit *test)
{
	struct throttle throttle;

	at_throttle_init(&throttle, 10, CYCLES_PER_MS, MAX_LEVEL);
	at_throttle_charge(&throttle, 3600 * NSEC_PER_SEC, 0);
	at_throttle_charge(&throttle, 3600 * NSEC_PER_SEC, NSEC_PER_MSEC);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), 0);
	at_throttle_charge(&throttle, 3600 * NSEC_PER_SEC, 1);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), 1);
}

static void a_stall_costs_one_level_until_it_is_repaid(struct kunit *test)
{
	struct throttle throttle;
	u64 ms;

	at_throttle_init(&throttle, 1, CYCLES_PER_MS, MAX_LEVEL);
	at_throttle_charge(&throttle, 0, NSEC_PER_MSEC);
	for (ms = 1; ms < 90; ms++) {
		at_throttle_charge(&throttle, ms * NSEC_PER_MSEC, 0);
		KUNIT_ASSERT_EQ(test, at_throttle_level(&throttle), 1);
	}
	at_throttle_charge(&throttle, 100 * NSEC_PER_MSEC, 0);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), 0);
}

static void a_load_that_ignores_the_level_exhausts_it(struct kunit *test)
{
	struct throttle throttle;
	u64 now = 0;

	at_throttle_init(&throttle, 5, CYCLES_PER_MS, MAX_LEVEL);
	while (!at_throttle_is_exhausted(&throttle) && now < NSEC_PER_SEC)
		at_throttle_charge(&throttle, now += 20000, 20000);
	KUNIT_EXPECT_LT(test, now, 3 * NSEC_PER_MSEC);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), MAX_LEVEL);
	at_throttle_charge(&throttle, now + 100 * NSEC_PER_MSEC, 0);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), 0);
}

static void the_floor_outlasts_any_credit(struct kunit *test)
{
	struct throttle throttle;

	at_throttle_init(&throttle, 5, CYCLES_PER_MS, MAX_LEVEL);
	at_throttle_raise_floor(&throttle);
	at_throttle_raise_floor(&throttle);
	at_throttle_charge(&throttle, NSEC_PER_SEC, 0);
	KUNIT_EXPECT_EQ(test, at_throttle_level(&throttle), 2);
}

static struct kunit_case cases[] = { KUNIT_CASE(a_storm_gets_its_budget_and_no_more),
				     KUNIT_CASE(a_load_within_budget_is_untouched),
				     KUNIT_CASE(idling_saves_up_one_burst_only),
				     KUNIT_CASE(a_stall_costs_one_level_until_it_is_repaid),
				     KUNIT_CASE(a_load_that_ignores_the_level_exhausts_it),
				     KUNIT_CASE(the_floor_outlasts_any_credit),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_throttle", .test_cases = cases };
kunit_test_suite(suite);
