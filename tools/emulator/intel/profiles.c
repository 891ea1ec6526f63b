// SPDX-License-Identifier: GPL-2.0
/* The Intel processors, their events, and how each announces its PMU. Models are in ../cpus. */
#include "pmu.h"

#include <string.h>

#define LEAF_FEATURES	     1
#define FEATURE_DS_64	     BIT(2)
#define FEATURE_CAPABILITIES BIT(15)
#define FEATURE_DEBUG_STORE  BIT(21)
#define LEAF_MORE_FEATURES   7
#define FEATURE_FORCE_ABORT  BIT(13)
#define FEATURE_HYBRID	     BIT(15)
#define LEAF_CORE_TYPE	     0x1a
#define CORE_TYPE	     BITS(31, 24)

#define LEAF_PMU	  0xa
#define PMU_VERSION	  BITS(7, 0)
#define PMU_GENERAL	  BITS(15, 8)
#define PMU_WIDTH	  BITS(23, 16)
#define PMU_EVENTS	  BITS(31, 24)
#define PMU_FIXED	  BITS(4, 0)
#define PMU_FIXED_WIDTH	  BITS(12, 5)
#define PMU_NO_ANY_THREAD BIT(15)
#define COUNTER_WIDTH	  48
#define KNOWN_EVENTS	  7

#define CAPABILITY_TRAP	      BIT(6)
#define CAPABILITY_REGISTERS  BIT(7)
#define CAPABILITY_FORMAT     BITS(11, 8)
#define CAPABILITY_FULL_WIDTH BIT(13)
#define CAPABILITY_BASELINE   BIT(14)

static const struct event ivy_bridge_events[] = {
	{ 0x01cd, 0x08, EVENT_LOAD_LATENCY, false },
	{ 0x02cd, 0x08, EVENT_PRECISE_STORE, false },
	{ 0x81d0, 0x0f, EVENT_LOADS, true },
	{ 0x82d0, 0x0f, EVENT_STORES, true },
	{ 0x11d0, 0x0f, EVENT_LOAD_WALK, true },
	{ 0x12d0, 0x0f, EVENT_STORE_WALK, true },
	{ 0x01d1, 0x0f, EVENT_L1_HIT, true },
	{ 0x02d1, 0x0f, EVENT_L2_HIT, true },
	{ 0x04d1, 0x0f, EVENT_L3_HIT, true },
	{ 0x08d1, 0x0f, EVENT_L1_MISS, true },
	{ 0x10d1, 0x0f, EVENT_L2_MISS, true },
	{ 0x20d1, 0x0f, EVENT_L3_MISS, true },
	{},
};

/* Intel lists only counter 3 for Haswell's load latency, but perf uses all four. */
static const struct event haswell_events[] = {
	{ 0x01cd, 0x0f, EVENT_LOAD_LATENCY, false }, { 0x81d0, 0x0f, EVENT_LOADS, false },
	{ 0x82d0, 0x0f, EVENT_STORES, false },	     { 0x11d0, 0x0f, EVENT_LOAD_WALK, false },
	{ 0x12d0, 0x0f, EVENT_STORE_WALK, false },   { 0x01d1, 0x0f, EVENT_L1_HIT, false },
	{ 0x02d1, 0x0f, EVENT_L2_HIT, false },	     { 0x04d1, 0x0f, EVENT_L3_HIT, false },
	{ 0x08d1, 0x0f, EVENT_L1_MISS, false },	     { 0x10d1, 0x0f, EVENT_L2_MISS, false },
	{ 0x20d1, 0x0f, EVENT_L3_MISS, false },	     {},
};

static const struct event skylake_events[] = {
	{ 0x83d0, 0x0f, EVENT_LOADS_AND_STORES, false },
	{},
};

static const struct event ice_lake_events[] = {
	{ 0x01cd, 0xff, EVENT_LOAD_LATENCY, false },
	{ 0x83d0, 0x0f, EVENT_LOADS_AND_STORES, false },
	{},
};

static const struct event golden_cove_events[] = {
	{ 0x01cd, 0xfe, EVENT_LOAD_LATENCY, false },
	{ 0x02cd, 0x01, EVENT_STORE_LATENCY, false },
	{ 0x83d0, 0x0f, EVENT_LOADS_AND_STORES, false },
	{},
};

static const struct event gracemont_events[] = {
	{ 0x05d0, 0x03, EVENT_LOAD_LATENCY, false },
	{ 0x06d0, 0x3f, EVENT_STORE_LATENCY, false },
	{ 0x81d0, 0x3f, EVENT_LOADS, false },
	{ 0x82d0, 0x3f, EVENT_STORES, false },
	{ 0x02d1, 0x3f, EVENT_L2_HIT, false },
	{ 0x04d1, 0x3f, EVENT_L3_HIT, false },
	{ 0x80d1, 0x3f, EVENT_L3_MISS, false },
	{ 0x01d1, 0x3f, EVENT_L1_HIT, false },
	{ 0x08d1, 0x3f, EVENT_L1_MISS, false },
	{ 0x10d1, 0x3f, EVENT_L2_MISS, false },
	{ 0x11d0, 0x3f, EVENT_LOAD_WALK, false },
	{ 0x12d0, 0x3f, EVENT_STORE_WALK, false },
	{},
};

static const struct sources base_sources = {
	.l1 = 1,
	.l2 = 3,
	.l3 = 4,
	.hitm = 7,
	.remote_hitm = 9,
	.dram = 0xc,
	.remote_dram = 0xd,
	.uncached = 0xf,
	.walk_bit = 4,
	.locked_bit = 5,
};

static const struct sources skylake_sources = {
	.l1 = 1,
	.l2 = 3,
	.l3 = 4,
	.hitm = 7,
	.remote_hitm = 0xd,
	.dram = 0xa,
	.remote_dram = 0xb,
	.uncached = 0xf,
	.walk_bit = 4,
	.locked_bit = 5,
};

static const struct sources gracemont_sources = {
	.l1 = 1,
	.l2 = 3,
	.l3 = 4,
	.hitm = 6,
	.remote_hitm = 9,
	.dram = 0xa,
	.remote_dram = 0xb,
	.uncached = 0xf,
	.walk_bit = 5,
	.locked_bit = 4,
};

static const struct core ivy_bridge = {
	.general = 4,
	.fixed = 3,
	.events = { ivy_bridge_events },
	.sources = &base_sources,
};

static const struct core haswell = {
	.general = 4,
	.fixed = 3,
	.events = { haswell_events },
	.sources = &base_sources,
};

static const struct core skylake = {
	.general = 4,
	.fixed = 3,
	.events = { skylake_events, haswell_events },
	.sources = &skylake_sources,
};

static const struct core kaby_lake = {
	.general = 4,
	.fixed = 3,
	.events = { skylake_events, haswell_events },
	.sources = &skylake_sources,
	.can_force_abort = true,
};

static const struct core ice_lake = {
	.general = 8,
	.fixed = 4,
	.events = { ice_lake_events, haswell_events },
	.sources = &skylake_sources,
};

static const struct core golden_cove = {
	.general = 8,
	.fixed = 4,
	.events = { golden_cove_events, haswell_events },
	.sources = &skylake_sources,
	.split_latency = true,
	.needs_auxiliary = true,
	.precise_distribution = BIT(0),
	.hybrid_type = 0x40,
};

static const struct core gracemont = {
	.general = 6,
	.fixed = 3,
	.events = { gracemont_events },
	.sources = &gracemont_sources,
	.split_latency = true,
	.no_store_status = true,
	.precise_distribution = BIT(0),
	.hybrid_type = 0x20,
};

static const struct processor processors[] = {
	{ "ivybridge", 3, 1, &ivy_bridge, NULL },
	{ "haswell", 3, 2, &haswell, NULL },
	{ "skylake", 4, 3, &skylake, NULL },
	{ "kabylake", 4, 3, &kaby_lake, NULL },
	{ "icelake", 5, 4, &ice_lake, NULL },
	{ "sapphirerapids", 5, 4, &golden_cove, NULL },
	{ "alderlake", 5, 4, &golden_cove, &gracemont },
};

const struct processor *processor;

bool intel_select(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (!strcmp(name, processors[i].name))
			processor = &processors[i];
	return processor;
}

const struct core *intel_core(const struct cpu *cpu)
{
	return processor->odd && cpu->index % 2 ? processor->odd : processor->even;
}

uint64_t intel_capabilities(void)
{
	return CAPABILITY_TRAP | CAPABILITY_REGISTERS | CAPABILITY_FULL_WIDTH |
	       PUT(CAPABILITY_FORMAT, processor->format) |
	       (processor->format >= FIRST_ADAPTIVE_FORMAT ? CAPABILITY_BASELINE : 0);
}

static void describe_pmu(uint32_t *out)
{
	/* A hybrid announces only the counters that all its cores have. */
	const struct core *core = processor->odd ?: processor->even;
	bool recent = processor->version >= 5;

	out[EAX] = PUT(PMU_VERSION, processor->version) | PUT(PMU_GENERAL, core->general) |
		   PUT(PMU_WIDTH, COUNTER_WIDTH) |
		   PUT(PMU_EVENTS, KNOWN_EVENTS + (core->fixed == FIXED_COUNTERS));
	out[EBX] = 0;
	out[ECX] = recent ? BIT(core->fixed) - 1 : 0;
	out[EDX] = PUT(PMU_FIXED, core->fixed) | PUT(PMU_FIXED_WIDTH, COUNTER_WIDTH) |
		   PUT(PMU_NO_ANY_THREAD, recent);
}

void intel_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out)
{
	if (leaf == LEAF_FEATURES) {
		out[ECX] |= FEATURE_DS_64 | FEATURE_CAPABILITIES;
		out[EDX] |= FEATURE_DEBUG_STORE;
	} else if (leaf == LEAF_PMU) {
		describe_pmu(out);
	} else if (leaf == LEAF_MORE_FEATURES && !subleaf) {
		out[EDX] |= PUT(FEATURE_HYBRID, !!processor->odd) |
			    PUT(FEATURE_FORCE_ABORT, intel_core(cpu)->can_force_abort);
	} else if (processor->odd && leaf == LEAF_CORE_TYPE) {
		out[EAX] = PUT(CORE_TYPE, intel_core(cpu)->hybrid_type) | 1;
	}
}
