// SPDX-License-Identifier: GPL-2.0
#include "../module/throttle.c"
#include "fixtures.h"

/* So that a cycle is a nanosecond. */
#define CYCLES_PER_MS NSEC_PER_MSEC

/* The share of ten seconds, in tenths of a percent, spent on samples that come @gap apart. */
static u64 share_spent(u32 percent, u64 cost, u64 gap)
{
	struct throttle throttle;
	u64 now = 0, spent = 0;

	throttle_init(&throttle, percent, CYCLES_PER_MS);
	throttle_refill(&throttle, now);
	while (now < 10 * NSEC_PER_SEC) {
		now += gap + cost;
		spent += cost;
		if (throttle_charge(&throttle, now, cost)) {
			now += throttle_rest_ns(&throttle);
			throttle_refill(&throttle, now);
		}
	}
	return DIV_ROUND_CLOSEST(spent * 1000, now);
}

static void a_storm_gets_its_budget_and_no_more(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, share_spent(1, 20000, 0), 10);
	KUNIT_EXPECT_EQ(test, share_spent(5, 20000, 0), 50);
	KUNIT_EXPECT_EQ(test, share_spent(90, 20000, 0), 900);
	/* A PEBS batch costs more than a whole burst. */
	KUNIT_EXPECT_EQ(test, share_spent(1, 250000, 250000), 10);
}

static void a_load_within_budget_is_untouched(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, share_spent(5, 20000, 480000), 40);
}

static void idling_saves_up_one_burst_only(struct kunit *test)
{
	struct throttle throttle;

	throttle_init(&throttle, 10, CYCLES_PER_MS);
	throttle_refill(&throttle, 0);
	KUNIT_EXPECT_FALSE(test, throttle_charge(&throttle, 3600 * NSEC_PER_SEC, 0));
	KUNIT_EXPECT_FALSE(test, throttle_charge(&throttle, 3600 * NSEC_PER_SEC, NSEC_PER_MSEC));
	KUNIT_EXPECT_TRUE(test, throttle_charge(&throttle, 3600 * NSEC_PER_SEC, 1));
}

static void a_stall_does_not_silence_the_cpu(struct kunit *test)
{
	struct throttle throttle;

	throttle_init(&throttle, 1, CYCLES_PER_MS);
	throttle_refill(&throttle, 0);
	KUNIT_EXPECT_TRUE(test, throttle_charge(&throttle, NSEC_PER_SEC, NSEC_PER_SEC));
	KUNIT_EXPECT_EQ(test, throttle_rest_ns(&throttle), 100 * NSEC_PER_MSEC);
}

static struct kunit_case cases[] = { KUNIT_CASE(a_storm_gets_its_budget_and_no_more),
				     KUNIT_CASE(a_load_within_budget_is_untouched),
				     KUNIT_CASE(idling_saves_up_one_burst_only),
				     KUNIT_CASE(a_stall_does_not_silence_the_cpu),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_throttle", .test_cases = cases };
kunit_test_suite(suite);
