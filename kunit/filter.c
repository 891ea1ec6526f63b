// SPDX-License-Identifier: GPL-2.0
#include "sampling/filter.c"
#include "fixtures.h"

#define KERNEL_TEXT 0xffffffff81000000

static bool keeps_access(const struct addrtrace_config *config, u16 flags, u8 level, u16 latency)
{
	struct addrtrace_sample sample = { .flags = flags, .level = level, .latency = latency };
	struct filter filter;

	at_filter_init(&filter, config);
	return at_filter_keeps_access(&filter, &sample);
}

static bool keeps_addresses(const struct addrtrace_config *config, u64 ip, u64 vaddr)
{
	struct addrtrace_sample sample = { .ip = ip, .vaddr = vaddr };
	struct filter filter;

	at_filter_init(&filter, config);
	return at_filter_keeps_addresses(&filter, &sample);
}

static void events_select_by_level(struct kunit *test)
{
	/* A letter for each enum addrtrace_level, from ABSENT to NODE. */
	static const char *const kept[] = {
		[ADDRTRACE_EVENT_MEM] = "yyyyyyyyyyyyyyyy",
		[ADDRTRACE_EVENT_LOADS] = "yyyyyyyyyyyyyyyy",
		[ADDRTRACE_EVENT_STORES] = "................",
		[ADDRTRACE_EVENT_L1_MISS] = "..yyyyyyyy..yyyy",
		[ADDRTRACE_EVENT_L2_HIT] = "...y............",
		[ADDRTRACE_EVENT_L2_MISS] = "....yyyyyy...yyy",
		[ADDRTRACE_EVENT_L3_MISS] = ".....yyyyy....y.",
		[ADDRTRACE_EVENT_TLB_MISS] = "................",
	};
	int event, level;

	for (event = 0; event < ARRAY_SIZE(kept); event++) {
		struct addrtrace_config *config = new_config(test, event);
		char actual[ADDRTRACE_LEVEL_COUNT + 1] = "";

		for (level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
			actual[level] = keeps_access(config, FLAG(LOAD), level, 0) ? 'y' : '.';
		KUNIT_EXPECT_FALSE(test, keeps_access(config, U16_MAX, LEVEL_NEVER_KEPT, 0));
		KUNIT_EXPECT_STREQ_MSG(test, (char *)actual, kept[event], "event %d", event);
	}
}

static void events_select_by_direction(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_STORES);

	KUNIT_EXPECT_TRUE(test, keeps_access(config, FLAG(STORE), 0, 0));
	KUNIT_EXPECT_TRUE(test, keeps_access(config, FLAG(LOAD) | FLAG(STORE), 0, 0));
	KUNIT_EXPECT_FALSE(test, keeps_access(config, 0, 0, 0));
	config->event = ADDRTRACE_EVENT_MEM;
	KUNIT_EXPECT_TRUE(test, keeps_access(config, 0, 0, 0));
	config->event = ADDRTRACE_EVENT_L1_MISS;
	KUNIT_EXPECT_FALSE(test, keeps_access(config, FLAG(STORE), LEVEL_OF(L1_MISS), 0));
	config->event = ADDRTRACE_EVENT_TLB_MISS;
	KUNIT_EXPECT_TRUE(test, keeps_access(config, FLAG(STORE) | FLAG(TLB_MISS), 0, 0));
}

static void the_minimum_latency_is_kept(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_LOADS);

	config->min_latency = 30;
	KUNIT_EXPECT_TRUE(test, keeps_access(config, FLAG(LOAD), LEVEL_OF(L3), 30));
	KUNIT_EXPECT_FALSE(test, keeps_access(config, FLAG(LOAD), LEVEL_OF(L3), 29));
}

static void a_range_is_half_open(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);

	config->range_from = 0x1000;
	config->range_to = 0x2000;
	KUNIT_EXPECT_FALSE(test, keeps_addresses(config, 1, 0xfff));
	KUNIT_EXPECT_TRUE(test, keeps_addresses(config, 1, 0x1000));
	KUNIT_EXPECT_TRUE(test, keeps_addresses(config, 1, 0x1fff));
	KUNIT_EXPECT_FALSE(test, keeps_addresses(config, 1, 0x2000));
	config->range_to = 0;
	config->flags = ADDRTRACE_FLAG_KERNEL;
	KUNIT_EXPECT_TRUE(test, keeps_addresses(config, 1, U64_MAX));
	KUNIT_EXPECT_FALSE(test, keeps_addresses(config, 1, 0xfff));
}

static void kernel_addresses_need_asking_for(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);

	KUNIT_EXPECT_TRUE(test, keeps_addresses(config, 0x400000, 0x00ffffffffff0000));
	KUNIT_EXPECT_FALSE(test, keeps_addresses(config, KERNEL_TEXT, 0x1000));
	KUNIT_EXPECT_FALSE(test, keeps_addresses(config, 0x400000, KERNEL_TEXT));
	config->flags = ADDRTRACE_FLAG_KERNEL;
	KUNIT_EXPECT_TRUE(test, keeps_addresses(config, KERNEL_TEXT, KERNEL_TEXT));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(events_select_by_level),	      KUNIT_CASE(events_select_by_direction),
	KUNIT_CASE(the_minimum_latency_is_kept),      KUNIT_CASE(a_range_is_half_open),
	KUNIT_CASE(kernel_addresses_need_asking_for), {}
};

static struct kunit_suite suite = { .name = "addrtrace_filter", .test_cases = cases };
kunit_test_suite(suite);
