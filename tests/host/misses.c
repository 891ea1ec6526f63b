// SPDX-License-Identifier: GPL-2.0
/* A report's miss rates mean what the events of the same names mean. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/tally.h"

static bool is_miss(enum addrtrace_level level, unsigned int rate)
{
	return miss_masks[level][rate - RATE_L1_MISSES].part;
}

static void only_a_load_that_tried_a_cache_can_miss_it(G_GNUC_UNUSED void **state)
{
	assert_true(is_miss(ADDRTRACE_LEVEL_LFB, RATE_L1_MISSES));
	assert_false(is_miss(ADDRTRACE_LEVEL_LFB, RATE_L3_MISSES));
	assert_true(is_miss(ADDRTRACE_LEVEL_PEER, RATE_L3_MISSES));
	assert_true(is_miss(ADDRTRACE_LEVEL_NODE, RATE_L1_MISSES));
	assert_false(is_miss(ADDRTRACE_LEVEL_NODE, RATE_L3_MISSES));
	assert_false(is_miss(ADDRTRACE_LEVEL_IO, RATE_L1_MISSES));
	assert_false(is_miss(ADDRTRACE_LEVEL_UNCACHED, RATE_L3_MISSES));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_load_that_tried_a_cache_can_miss_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
