// SPDX-License-Identifier: GPL-2.0
/* Each AMD core's name and errata. */
#include "amd-cores.h"

#define EARLY	 (QUIRK_NO_L2_OR_SIZE | QUIRK_48_BIT_PHYSICAL)
#define ONE_NODE (QUIRK_NO_REMOTE | QUIRK_NO_LINE_STATE)
#define ZEN1	 (QUIRK_NODE_CACHES | QUIRK_48_BIT_PHYSICAL)
#define ZEN3	 (QUIRK_NODE_CACHES | QUIRK_NO_LINE_STATE)

/* The first row that fits wins. The last serves every other core, by its capabilities alone. */
static const struct amd_core cores[] = {
	{ "K8", 0x0f, 0x00, 0xff, 0 },
	{ "family 10h", 0x10, 0x00, 0xff, EARLY | QUIRK_STOP_IN_STEPS },
	{ "family 11h", 0x11, 0x00, 0xff, 0 },
	{ "family 12h", 0x12, 0x00, 0xff, EARLY },
	{ "family 14h", 0x14, 0x00, 0xff, EARLY | ONE_NODE },
	{ "family 15h", 0x15, 0x00, 0x1f, EARLY | QUIRK_STICKY_TLB_BITS },
	{ "family 15h", 0x15, 0x20, 0xff, QUIRK_48_BIT_PHYSICAL },
	{ "family 16h", 0x16, 0x00, 0xff, QUIRK_48_BIT_PHYSICAL | ONE_NODE },
	{ "Zen 1", 0x17, 0x00, 0x2f, ZEN1 },
	{ "Zen 1", 0x17, 0x50, 0x5f, ZEN1 },
	{ "Zen 2", 0x17, 0x00, 0xff, QUIRK_NODE_CACHES | QUIRK_SLEEP_LOSES_VALID },
	{ "Hygon Dhyana", 0x18, 0x00, 0xff, ZEN1 },
	{ "Zen 3", 0x19, 0x00, 0x0f, ZEN3 | QUIRK_BAD_MERGED_MISS },
	{ "Zen 3", 0x19, 0x20, 0x5f, ZEN3 },
	{ "Zen 4", 0x19, 0x00, 0xff, 0 },
	{ "Zen 5", 0x1a, 0x00, 0x4f, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 5", 0x1a, 0x60, 0x7f, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 5", 0x1a, 0xd0, 0xd7, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 6", 0x1a, 0x00, 0xff, 0 },
	{ .name = "unlisted AMD core" },
};

const struct amd_core *at_amd_core(const struct cpu_facts *facts)
{
	const struct amd_core *core;

	for (core = cores; core->family; core++)
		if (core->family == facts->family && core->first_model <= facts->model &&
		    facts->model <= core->last_model)
			break;
	return core;
}
