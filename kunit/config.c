// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "control/config.c"
#include "fixtures.h"

#define MEMORY_SIZE SZ_1G

static int check(struct addrtrace_config *config, struct refusal *refusal)
{
	struct machine machine = { cpumask_of(0), MEMORY_SIZE };

	*refusal = (struct refusal){};
	return at_config_check(config, &machine, refusal);
}

static void defaults_are_filled_in(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);
	struct refusal refusal;

	KUNIT_ASSERT_EQ(test, check(config, &refusal), 0);
	KUNIT_EXPECT_EQ(test, config->max_overhead, 5);
	KUNIT_EXPECT_EQ(test, config->buffer_size, 3 * SZ_1M);
	KUNIT_EXPECT_EQ(test, config->cpus[0], 1);
	KUNIT_EXPECT_EQ(test, config->period, 0);
}

struct setting {
	const char *name;
	enum addrtrace_event event;
	size_t offset;
	u64 value; /* as wide as the field */
	int attribute; /* that is refused, or ACCEPTED */
};

#define ACCEPTED -1
#define SET(event, member, value, attribute)                                        \
	{                                                                           \
#event " " #member "=" #value, ADDRTRACE_EVENT_##event,             \
			offsetof(struct addrtrace_config, member), value, attribute \
	}

static const struct setting settings[] = {
	SET(MEM, event, ADDRTRACE_EVENT_COUNT, ADDRTRACE_ATTR_EVENT),
	SET(MEM, raw_event, 0x81d0, ADDRTRACE_ATTR_RAW_EVENT),
	SET(RAW, raw_event, 0x81d0, ACCEPTED),
	SET(RAW, raw_event, 0, ADDRTRACE_ATTR_RAW_EVENT),
	SET(RAW, raw_event, 0x8100, ADDRTRACE_ATTR_RAW_EVENT),
	SET(RAW, raw_event, 0x1081d0, ADDRTRACE_ATTR_RAW_EVENT),
	SET(LOADS, min_latency, 65535, ACCEPTED),
	SET(LOADS, min_latency, 65536, ADDRTRACE_ATTR_MIN_LATENCY),
	SET(STORES, min_latency, 1, ADDRTRACE_ATTR_MIN_LATENCY),
	SET(MEM, target, 0, ADDRTRACE_ATTR_TARGET),
	SET(MEM, target, ADDRTRACE_TARGET_CGROUP + 1, ADDRTRACE_ATTR_TARGET),
	SET(MEM, target_id, 1, ADDRTRACE_ATTR_TARGET_ID),
	SET(MEM, flags, 0xf, ACCEPTED),
	SET(MEM, flags, 0x10, ADDRTRACE_ATTR_FLAGS),
	SET(MEM, max_overhead, 90, ACCEPTED),
	SET(MEM, max_overhead, 91, ADDRTRACE_ATTR_MAX_OVERHEAD),
	SET(MEM, buffer_size, 48 * SZ_1K, ACCEPTED),
	SET(MEM, buffer_size, 48 * SZ_1K - 1, ADDRTRACE_ATTR_BUFFER_SIZE),
	SET(MEM, buffer_size, MEMORY_SIZE / 2, ACCEPTED),
	SET(MEM, buffer_size, MEMORY_SIZE / 2 + 1, ADDRTRACE_ATTR_BUFFER_SIZE),
	SET(MEM, buffer_size, BIT_ULL(63), ADDRTRACE_ATTR_BUFFER_SIZE),
	SET(MEM, range_to, 1, ACCEPTED),
	SET(MEM, range_from, 0xffff888000000000, ADDRTRACE_ATTR_RANGE_FROM),
	SET(MEM, reserved[4], 1, ADDRTRACE_ATTR_UNSPEC),
	SET(MEM, cpus[0], 1, ACCEPTED),
	SET(MEM, cpus[0], 2, ADDRTRACE_ATTR_CPUS),
	SET(MEM, cpus[127], BIT_ULL(63), ADDRTRACE_ATTR_CPUS),
};

KUNIT_ARRAY_PARAM_DESC(setting, settings, name);

static void each_setting_is_checked(struct kunit *test)
{
	const struct setting *setting = test->param_value;
	struct addrtrace_config *config = new_config(test, setting->event);
	bool is_wide = setting->offset >= offsetof(struct addrtrace_config, buffer_size);
	struct refusal refusal;
	int error;

	memcpy((void *)config + setting->offset, &setting->value, is_wide ? 8 : 4);
	error = check(config, &refusal);
	if (setting->attribute == ACCEPTED) {
		KUNIT_EXPECT_EQ(test, error, 0);
		return;
	}
	KUNIT_ASSERT_EQ(test, error, -EINVAL);
	KUNIT_EXPECT_EQ(test, refusal.attribute, setting->attribute);
	KUNIT_EXPECT_LT(test, strlen(refusal.message), ADDRTRACE_MESSAGE_SIZE);
}

static void an_empty_range_is_refused(struct kunit *test)
{
	struct addrtrace_config *config = new_config(test, ADDRTRACE_EVENT_MEM);
	struct refusal refusal;

	config->range_from = 0x1000;
	config->range_to = 0x1000;
	KUNIT_EXPECT_EQ(test, check(config, &refusal), -EINVAL);
	KUNIT_EXPECT_EQ(test, refusal.attribute, ADDRTRACE_ATTR_RANGE_TO);
}

static struct kunit_case cases[] = { KUNIT_CASE(defaults_are_filled_in),
				     KUNIT_CASE_PARAM(each_setting_is_checked, setting_gen_params),
				     KUNIT_CASE(an_empty_range_is_refused),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_config", .test_cases = cases };
kunit_test_suite(suite);
