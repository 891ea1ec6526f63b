// SPDX-License-Identifier: GPL-2.0
#include "sampling/filter.h"
#include "shared/misses.h"

#define ANY_LEVEL GENMASK(ADDRTRACE_LEVEL_COUNT - 1, 0)

/* What each event means. */
static const struct {
	u16 flags;
	u32 levels;
} events[ADDRTRACE_EVENT_COUNT] = {
	[ADDRTRACE_EVENT_MEM] = { 0, ANY_LEVEL },
	[ADDRTRACE_EVENT_LOADS] = { ADDRTRACE_SAMPLE_LOAD, ANY_LEVEL },
	[ADDRTRACE_EVENT_STORES] = { ADDRTRACE_SAMPLE_STORE, ANY_LEVEL },
	[ADDRTRACE_EVENT_L1_MISS] = { ADDRTRACE_SAMPLE_LOAD, MISSED_L1 },
	[ADDRTRACE_EVENT_L2_HIT] = { ADDRTRACE_SAMPLE_LOAD, LEVEL_SET(L2) },
	[ADDRTRACE_EVENT_L2_MISS] = { ADDRTRACE_SAMPLE_LOAD, MISSED_L2 },
	[ADDRTRACE_EVENT_L3_MISS] = { ADDRTRACE_SAMPLE_LOAD, MISSED_L3 },
	[ADDRTRACE_EVENT_TLB_MISS] = { ADDRTRACE_SAMPLE_TLB_MISS, ANY_LEVEL },
	[ADDRTRACE_EVENT_RAW] = { 0, ANY_LEVEL },
	[ADDRTRACE_EVENT_FULL] = { 0, ANY_LEVEL },
};

void at_filter_init(struct filter *filter, const struct addrtrace_config *config)
{
	*filter = (struct filter){
		.first_address = config->range_from,
		/* A range_to of zero wraps to the top of the address space. */
		.address_span = config->range_to - 1 - config->range_from,
		.forbidden_bits = config->flags & ADDRTRACE_FLAG_KERNEL ? 0 : KERNEL_ADDRESS_BIT,
		.levels = events[config->event].levels,
		.flags = events[config->event].flags,
		.min_latency = config->min_latency,
	};
}
