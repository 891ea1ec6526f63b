// SPDX-License-Identifier: GPL-2.0
/* What the suites share. */
#include <linux/module.h>

#include "shared/amd-cores.c"
#include "shared/amd-identify.c"
#include "shared/identify.c"
#include "shared/intel-identify.c"
#include "fixtures.h"

struct addrtrace_config *new_config(struct kunit *test, enum addrtrace_event event)
{
	struct addrtrace_config *config = kunit_kzalloc(test, sizeof(*config), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, config);
	config->event = event;
	config->target = ADDRTRACE_TARGET_ALL;
	return config;
}

MODULE_DESCRIPTION("KUnit suites for addrtrace");
MODULE_LICENSE("GPL");
