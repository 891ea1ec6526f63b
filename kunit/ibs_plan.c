// SPDX-License-Identifier: GPL-2.0
#include "pmu/amd/plan.c"
#include "fixtures.h"

#define FILTER_BITS (CTL_L3_MISS_ONLY | CTL_LATENCY_FILTER | CTL_LATENCY_STEPS)

static u64 filter_bits(struct kunit *test, const struct cpu_facts *cpu, enum addrtrace_event event,
		       u32 min_latency)
{
	struct addrtrace_config *config = new_config(test, event);

	config->min_latency = min_latency;
	return at_ibs_program(at_ibs_model(cpu), config, 20000).control & FILTER_BITS;
}

/* The same two control words from real processors as in ibs_decode.c, less their state. */
static void periods_encode_as_on_real_processors(struct kunit *test)
{
	u64 period_bits = CTL_PERIOD_LOW | CTL_PERIOD_HIGH;

	KUNIT_EXPECT_EQ(test, at_ibs_encode_period(100000), 0x000002c30006186a & period_bits);
	KUNIT_EXPECT_EQ(test, at_ibs_encode_period(10000000), 0x0000009e009e8968 & period_bits);
	KUNIT_EXPECT_EQ(test, at_ibs_decode_period(0x0000009e009e8968), 10000000);
}

/* What is left of the intervals that outlast @hidden ops has a mean within 1% of @period. */
static void expect_true_mean(struct kunit *test, const struct cpu_facts *cpu, u32 period,
			     u32 hidden)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);
	u32 limit = at_ibs_model(cpu).capabilities & CAP_WIDE_COUNT ? BIT(27) : BIT(20);
	u64 random = 1, sum = 0, count = 0;
	u32 shortest = U32_MAX, longest = 0;
	struct ibs_program program;

	config->period = period;
	program = at_ibs_program(at_ibs_model(cpu), config, period);
	while (count < 200000) {
		u32 ops = at_ibs_draw_interval(&program.intervals, &random);

		shortest = min(shortest, ops);
		longest = max(longest, ops);
		sum += ops > hidden ? ops - hidden : 0;
		count += ops > hidden;
	}
	KUNIT_EXPECT_GE(test, shortest, 0x90);
	KUNIT_EXPECT_LT(test, longest, limit);
	KUNIT_EXPECT_LE(test, abs((s64)(sum / count) - period), period / 100);
}

static void the_handlers_own_ops_do_not_shorten_the_period(struct kunit *test)
{
	expect_true_mean(test, ZEN4, 2048, 200);
	expect_true_mean(test, ZEN4, 2048, 800);
	expect_true_mean(test, ZEN4, 2048, 3000);
	expect_true_mean(test, ZEN6, 10007, 800);
	expect_true_mean(test, ZEN6, 131072, 800);
	expect_true_mean(test, ZEN4, 400000, 800);
	expect_true_mean(test, ZEN4, 128000000, 800);
	expect_true_mean(test, AMD(0x10, 0x04, 0x1f), 400000, 800);
	expect_true_mean(test, AMD(0x10, 0x04, 0x1f), 1000000, 800);
}

static void hardware_filters_get_long_uniform_intervals(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_L3_MISS);
	struct ibs_program program = at_ibs_program(at_ibs_model(ZEN4), config, 20000);

	KUNIT_EXPECT_EQ(test, program.intervals.half_life, 0);
	KUNIT_EXPECT_EQ(test, program.intervals.least + program.intervals.width / 2, 20000 + 64);
	program = at_ibs_program(at_ibs_model(ZEN4), config, 4096);
	KUNIT_EXPECT_EQ(test, program.control, CTL_ENABLE | CTL_COUNT_OPS);
	KUNIT_EXPECT_NE(test, program.intervals.half_life, 0);
}

static void the_first_cores_get_no_bit_that_they_lack(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_L3_MISS);
	struct ibs_program program = at_ibs_program(at_ibs_model(BARCELONA), config, 4096);

	KUNIT_EXPECT_EQ(test, program.control, CTL_ENABLE);
	KUNIT_EXPECT_EQ(test, program.count_mask | program.control2, 0);
}

static void hardware_filters_never_drop_a_wanted_load(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, filter_bits(test, MILAN, ADDRTRACE_EVENT_L3_MISS, 0), 0);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN4, ADDRTRACE_EVENT_L2_MISS, 0), 0);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN4, ADDRTRACE_EVENT_L3_MISS, 300), BIT(16));
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN5, ADDRTRACE_EVENT_LOADS, 300), 0);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN5, ADDRTRACE_EVENT_L3_MISS, 300),
			0x8800000000010000);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN6, ADDRTRACE_EVENT_LOADS, 128), 0);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN6, ADDRTRACE_EVENT_LOADS, 256),
			0x8000000000000000);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN6, ADDRTRACE_EVENT_LOADS, 257),
			0x8800000000000000);
	KUNIT_EXPECT_EQ(test, filter_bits(test, ZEN6, ADDRTRACE_EVENT_LOADS, 9999),
			0xf800000000000000);
}

static void zen_6_drops_kernel_ops_unless_asked(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);

	KUNIT_EXPECT_EQ(test, at_ibs_program(at_ibs_model(ZEN6), config, 400000).control2, BIT(2));
	config->flags = ADDRTRACE_FLAG_KERNEL;
	KUNIT_EXPECT_EQ(test, at_ibs_program(at_ibs_model(ZEN6), config, 400000).control2, 0);
}

static void the_plan_states_the_period_as_given(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);
	struct refusal refusal;
	struct plan plan;

	config->period = 5003;
	KUNIT_ASSERT_EQ(test, at_ibs_plan(ZEN4, config, &plan, &refusal), 0);
	KUNIT_EXPECT_EQ(test, plan.period, 5003);
	KUNIT_EXPECT_EQ(test, plan.unit, ADDRTRACE_UNIT_OPS);
	KUNIT_ASSERT_EQ(test, at_ibs_plan(BARCELONA, config, &plan, &refusal), 0);
	KUNIT_EXPECT_EQ(test, plan.unit, ADDRTRACE_UNIT_CYCLES);
	KUNIT_EXPECT_LT(test, plan.limits->max, BIT(20));
}

static void missing_events_are_refused(struct kunit *test)
{
	struct refusal refusal;
	struct plan plan;

	KUNIT_EXPECT_EQ(test,
			at_ibs_plan(ZEN4, new_config(test, ADDRTRACE_EVENT_RAW), &plan, &refusal),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test,
			at_ibs_plan(BULLDOZER, new_config(test, ADDRTRACE_EVENT_L2_HIT), &plan,
				    &refusal),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, refusal.attribute, ADDRTRACE_ATTR_EVENT);
}

static struct kunit_case cases[] = { KUNIT_CASE(periods_encode_as_on_real_processors),
				     KUNIT_CASE(the_handlers_own_ops_do_not_shorten_the_period),
				     KUNIT_CASE(hardware_filters_get_long_uniform_intervals),
				     KUNIT_CASE(the_first_cores_get_no_bit_that_they_lack),
				     KUNIT_CASE(hardware_filters_never_drop_a_wanted_load),
				     KUNIT_CASE(zen_6_drops_kernel_ops_unless_asked),
				     KUNIT_CASE(the_plan_states_the_period_as_given),
				     KUNIT_CASE(missing_events_are_refused),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_ibs_plan", .test_cases = cases };
kunit_test_suite(suite);
