// SPDX-License-Identifier: GPL-2.0
#include "shared/intel-cores.c"
#include "pmu/intel/plan.c"
#include "fixtures.h"

struct choice {
	const char *name;
	const struct cpu_facts *cpu;
	enum addrtrace_event event;
	u32 min_latency;
	u16 codes[PEBS_MAX_COUNTERS]; /* none if it is refused */
	u16 threshold;
	u16 helper;
};

#define CHOICE(cpu, event, min_latency, ...)                                                 \
	{                                                                                    \
#cpu " " #event " " #min_latency, cpu, ADDRTRACE_EVENT_##event, min_latency, \
			__VA_ARGS__                                                          \
	}

static const struct choice choices[] = {
	CHOICE(NEHALEM, LOADS, 0, { 0x100b }, 3),
	CHOICE(NEHALEM, STORES, 0, {}),
	CHOICE(NEHALEM, TLB_MISS, 0, {}),
	CHOICE(IVY_BRIDGE, MEM, 0, {}),
	CHOICE(IVY_BRIDGE, MEM, 50, { 0x01cd }, 49),
	CHOICE(IVY_BRIDGE, STORES, 0, { 0x02cd }),
	CHOICE(IVY_BRIDGE, L3_MISS, 0, { 0x01cd }, 3),
	CHOICE(IVY_BRIDGE, FULL, 0, {}),
	CHOICE(HASWELL, MEM, 0, { 0x81d0, 0x82d0 }),
	CHOICE(HASWELL, LOADS, 0, { 0x01cd }, 3),
	CHOICE(ICE_LAKE, FULL, 0, { 0x81d0, 0x82d0, 0x01cd }, 3),
	CHOICE(ICE_LAKE, FULL, 50, { 0x01cd }, 49),
	CHOICE(ICE_LAKE, LOADS, 2, { 0x01cd }, 3),
	CHOICE(ICE_LAKE, L1_MISS, 0, { 0x08d1 }),
	CHOICE(ICE_LAKE, L2_HIT, 0, { 0x02d1 }),
	CHOICE(ICE_LAKE, L2_MISS, 0, { 0x10d1 }),
	CHOICE(ICE_LAKE, L3_MISS, 0, { 0x20d1 }),
	CHOICE(ICE_LAKE, L3_MISS, 300, { 0x01cd }, 299),
	CHOICE(ICE_LAKE, TLB_MISS, 0, { 0x11d0, 0x12d0 }),
	CHOICE(SAPPHIRE_RAPIDS, LOADS, 0, { 0x01cd, 0x81d0 }, 3, 0x8203),
	CHOICE(SAPPHIRE_RAPIDS, STORES, 0, { 0x82d0 }),
	CHOICE(GOLDMONT, MEM, 0, {}),
	CHOICE(GOLDMONT, FULL, 0, {}),
	CHOICE(GOLDMONT, LOADS, 0, { 0x81d0 }),
	CHOICE(GOLDMONT, LOADS, 30, {}),
	CHOICE(GRACEMONT, L1_MISS, 0, { 0x08d1 }),
	CHOICE(GRACEMONT, L2_MISS, 0, { 0x10d1 }),
	CHOICE(GRACEMONT, TLB_MISS, 0, { 0x11d0, 0x12d0 }),
	CHOICE(CRESTMONT, TLB_MISS, 0, { 0x11d0, 0x12d0 }),
	CHOICE(GRACEMONT, L3_MISS, 0, { 0x80d1 }),
	CHOICE(CRESTMONT, L3_MISS, 0, { 0x05d0, 0x81d0 }, 3),
	CHOICE(UNLISTED_INTEL, LOADS, 0, {}),
};

KUNIT_ARRAY_PARAM_DESC(choice, choices, name);

static void events_map_to_codes(struct kunit *test)
{
	const struct choice *choice = test->param_value;
	struct addrtrace_config *config = new_config(test, choice->event);
	struct pebs_program program;
	struct refusal refusal;

	config->min_latency = choice->min_latency;
	KUNIT_ASSERT_EQ(test, at_pebs_program(choice->cpu, config, &program, &refusal),
			choice->codes[0] ? 0 : -EOPNOTSUPP);
	if (!choice->codes[0])
		return;
	KUNIT_EXPECT_MEMEQ(test, program.codes, choice->codes, sizeof(program.codes));
	KUNIT_EXPECT_EQ(test, program.latency_threshold, choice->threshold);
	KUNIT_EXPECT_EQ(test, program.helper, choice->helper);
}

static struct plan plan_for(struct kunit *test, const struct cpu_facts *cpu,
			    enum addrtrace_event event, u32 period)
{
	struct addrtrace_config *config = new_config(test, event);
	struct refusal refusal;
	struct plan plan;

	config->period = period;
	KUNIT_ASSERT_EQ(test, at_pebs_plan(cpu, config, &plan, &refusal), 0);
	return plan;
}

static void the_unit_says_what_weights_are_worth(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, plan_for(test, ICE_LAKE, ADDRTRACE_EVENT_FULL, 101).unit,
			ADDRTRACE_UNIT_EVENTS);
	KUNIT_EXPECT_EQ(test, plan_for(test, ICE_LAKE, ADDRTRACE_EVENT_LOADS, 101).unit,
			ADDRTRACE_UNIT_WEIGHED_LOADS);
	KUNIT_EXPECT_EQ(test, plan_for(test, CRESTMONT, ADDRTRACE_EVENT_L1_MISS, 101).unit,
			ADDRTRACE_UNIT_WEIGHED_LOADS);
	KUNIT_EXPECT_EQ(test, plan_for(test, HASWELL, ADDRTRACE_EVENT_LOADS, 101).unit,
			ADDRTRACE_UNIT_TRACKED_LOADS);
}

static void a_record_of_several_counters_belongs_to_the_totals(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_FULL);
	struct pebs_program program;
	struct refusal refusal;

	KUNIT_ASSERT_EQ(test, at_pebs_program(ICE_LAKE, config, &program, &refusal), 0);
	KUNIT_EXPECT_TRUE(test, program.decoders[SET_THIRD].flags & FLAG(DETAIL));
	KUNIT_EXPECT_EQ(test, program.decoders[SET_THIRD | SET_FIRST].flags, FLAG(LOAD));
	KUNIT_EXPECT_EQ(test, program.decoders[SET_THIRD | SET_SECOND].flags, FLAG(STORE));
}

static void fields_are_promised_only_where_they_exist(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, plan_for(test, HASWELL, ADDRTRACE_EVENT_MEM, 0).fields,
			ADDRTRACE_FIELD_OP | ADDRTRACE_FIELD_STORE_LEVEL |
				ADDRTRACE_FIELD_EXACT_IP);
	KUNIT_EXPECT_EQ(test, plan_for(test, NEHALEM, ADDRTRACE_EVENT_LOADS, 0).fields,
			ADDRTRACE_FIELD_OP | ADDRTRACE_FIELD_LOAD_LEVEL | ADDRTRACE_FIELD_LATENCY |
				ADDRTRACE_FIELD_REMOTE | ADDRTRACE_FIELD_HITM);
	KUNIT_EXPECT_EQ(test, plan_for(test, ICE_LAKE, ADDRTRACE_EVENT_RAW, 0).fields,
			ADDRTRACE_FIELD_EXACT_IP | ADDRTRACE_FIELD_EXACT_TIME);
}

static struct kunit_case cases[] = { KUNIT_CASE_PARAM(events_map_to_codes, choice_gen_params),
				     KUNIT_CASE(the_unit_says_what_weights_are_worth),
				     KUNIT_CASE(a_record_of_several_counters_belongs_to_the_totals),
				     KUNIT_CASE(fields_are_promised_only_where_they_exist),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_pebs_plan", .test_cases = cases };
kunit_test_suite(suite);
