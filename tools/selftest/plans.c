// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "amd-cores.h"
#include "selftest/pattern.h"
#include "selftest/plans.h"

#define HOT	  PATTERN_SET(HOT)
#define COLD	  PATTERN_SET(COLD)
#define FLUSHED	  PATTERN_SET(FLUSHED)
#define HOT_STORE PATTERN_SET(HOT_STORE)
#define LOADS	  (LOAD_PATTERNS & ~WALK_PATTERNS)
#define STORES	  (STORE_PATTERNS & ~WALK_PATTERNS)

/* The module uses each of IBS's filters only from this latency or period upwards. */
#define SLOW_CYCLES	     129
#define MISS_FILTER_PERIOD   16384
#define KERNEL_FILTER_PERIOD 131072

/* IBS passes any op that misses L3, perhaps the flushes too. Without its filter it would be 9. */
#define IBS_DISCARDS 3
/* Without PEBS's filter, the module would discard one sample for each that it keeps. */
#define PEBS_DISCARDS 0.25

static bool is_pebs(const struct addrtrace_probe *probe)
{
	return probe->backend == ADDRTRACE_BACKEND_PEBS;
}

static bool is_ibs(const struct addrtrace_probe *probe)
{
	return probe->backend == ADDRTRACE_BACKEND_IBS;
}

static bool has_l3_filter(const struct addrtrace_probe *probe)
{
	return is_ibs(probe) && (probe->capabilities & CAP_ZEN4);
}

static bool lacks_l3_filter(const struct addrtrace_probe *probe)
{
	return !has_l3_filter(probe);
}

static bool has_latency_filter(const struct addrtrace_probe *probe)
{
	return is_ibs(probe) && (probe->capabilities & CAP_LATENCY_FILTER);
}

static bool lacks_latency_filter(const struct addrtrace_probe *probe)
{
	return is_ibs(probe) && !has_latency_filter(probe);
}

static bool has_kernel_filter(const struct addrtrace_probe *probe)
{
	return is_ibs(probe) && (probe->capabilities & CAP_RIP_FILTER);
}

/* Between them, these take every path by which a backend fills or filters a sample. */
static const struct trial_plan plans[] = {
	{ ADDRTRACE_EVENT_FULL, LOADS | STORES, .is_thorough = true },
	/* Some cores have only this, so it too gets the loop of several loads. */
	{ ADDRTRACE_EVENT_MEM, HOT | COLD | PATTERN_SET(SPLIT) | HOT_STORE },
	{ ADDRTRACE_EVENT_LOADS, LOADS, HOT_STORE },
	{ ADDRTRACE_EVENT_STORES, STORES, HOT },
	{ ADDRTRACE_EVENT_L1_MISS, COLD, HOT | HOT_STORE },

	{ ADDRTRACE_EVENT_L3_MISS, FLUSHED, HOT, .suits = lacks_l3_filter },
	{ ADDRTRACE_EVENT_L3_MISS, FLUSHED, HOT, .period = MISS_FILTER_PERIOD,
	  .discards = IBS_DISCARDS, .suits = has_l3_filter },
	{ ADDRTRACE_EVENT_LOADS, FLUSHED, HOT, SLOW_CYCLES, .discards = PEBS_DISCARDS,
	  .suits = is_pebs },
	{ ADDRTRACE_EVENT_LOADS, FLUSHED, HOT, SLOW_CYCLES, .suits = lacks_latency_filter },
	{ ADDRTRACE_EVENT_LOADS, FLUSHED, HOT, SLOW_CYCLES, MISS_FILTER_PERIOD,
	  .suits = has_latency_filter },
	/* Zen 5 uses its latency filter only for this event. */
	{ ADDRTRACE_EVENT_L3_MISS, FLUSHED, HOT, SLOW_CYCLES, MISS_FILTER_PERIOD,
	  .suits = has_latency_filter },
	{ ADDRTRACE_EVENT_MEM, HOT, .period = KERNEL_FILTER_PERIOD, .suits = has_kernel_filter },

	/* On Intel each of these has other counters, and counters differ in their intervals. */
	{ ADDRTRACE_EVENT_STORES, PATTERN_SET(STORE_WALK), .without_yields = true },
	{ ADDRTRACE_EVENT_MEM, WALK_PATTERNS, .without_yields = true, .suits = is_pebs },
	{ ADDRTRACE_EVENT_FULL, WALK_PATTERNS, .without_yields = true, .suits = is_pebs },
};

const struct trial_plan *plan_next(const struct trial_plan *plan,
				   const struct addrtrace_probe *probe)
{
	for (plan = plan ? plan + 1 : plans; plan < plans + G_N_ELEMENTS(plans); plan++) {
		if (!plan->suits || plan->suits(probe))
			return plan;
	}
	return NULL;
}
