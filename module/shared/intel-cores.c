// SPDX-License-Identifier: GPL-2.0
/* Each Intel core's event codes and data sources. */
#include "intel-cores.h"

#define KNOWN (ADDRTRACE_SAMPLE_HAS_REMOTE | ADDRTRACE_SAMPLE_HAS_HITM)

/* clang-format off */
#define LOCAL(level)	   { ADDRTRACE_LEVEL_##level, KNOWN }
#define LOCAL_HITM(level)  { ADDRTRACE_LEVEL_##level, KNOWN | ADDRTRACE_SAMPLE_HITM }
#define REMOTE(level)	   { ADDRTRACE_LEVEL_##level, KNOWN | ADDRTRACE_SAMPLE_REMOTE }
#define REMOTE_HITM(level) { ADDRTRACE_LEVEL_##level, KNOWN | ADDRTRACE_SAMPLE_REMOTE | \
						      ADDRTRACE_SAMPLE_HITM }
#define SOMEWHERE(level)   { ADDRTRACE_LEVEL_##level, 0 }
#define MMIO		   SOMEWHERE(IO)
#define UNCACHED	   SOMEWHERE(UNCACHED)

/* The lines of each table are codes 0 to 4, 5 to 9, and 10 to 15. */
static const struct pebs_source nehalem_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL_HITM(L3), LOCAL_HITM(L3), REMOTE(PEER), REMOTE_HITM(PEER),
	LOCAL(DRAM), REMOTE(DRAM), LOCAL(DRAM), REMOTE(DRAM), MMIO, UNCACHED,
};

static const struct pebs_source sandy_bridge_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL(L3), LOCAL_HITM(L3), REMOTE(PEER), REMOTE_HITM(PEER),
	LOCAL(DRAM), REMOTE(DRAM), LOCAL(DRAM), REMOTE(DRAM), MMIO, UNCACHED,
};

static const struct pebs_source client_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL(L3), LOCAL_HITM(L3), LOCAL(L4), REMOTE(L4),
	LOCAL(DRAM), REMOTE(DRAM), REMOTE(PEER), REMOTE_HITM(PEER), MMIO, UNCACHED,
};

static const struct pebs_source server_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL(L3), LOCAL_HITM(L3), LOCAL(PMEM), REMOTE(PMEM),
	LOCAL(DRAM), REMOTE(DRAM), REMOTE(PEER), REMOTE_HITM(PEER), MMIO, UNCACHED,
};

static const struct pebs_source gracemont_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL_HITM(L3), LOCAL_HITM(L3), LOCAL(L3), REMOTE_HITM(PEER),
	LOCAL(DRAM), REMOTE(DRAM), LOCAL(DRAM), REMOTE(DRAM), MMIO, UNCACHED,
};

static const struct pebs_source crestmont_sources[16] = {
	SOMEWHERE(L3_MISS), LOCAL(L1), LOCAL(LFB), LOCAL(L2), LOCAL(L3),
	LOCAL(L3), LOCAL(L3), LOCAL(L3), LOCAL_HITM(L3), REMOTE_HITM(PEER),
	LOCAL(DRAM), REMOTE(DRAM), REMOTE(DRAM), REMOTE_HITM(DRAM), MMIO, UNCACHED,
};

static const struct pebs_source lion_cove_sources[256] = {
	[0x00] = SOMEWHERE(L3_MISS), [0x01] = LOCAL(L1), [0x02] = LOCAL(L1), [0x03] = LOCAL(LFB),
	[0x05] = LOCAL(L2), [0x06] = SOMEWHERE(L2_MISS), [0x08] = LOCAL(L3), [0x0c] = LOCAL(L3),
	[0x0d] = LOCAL_HITM(L3), [0x0f] = LOCAL_HITM(PEER), [0x10] = LOCAL(L4),
	[0x11] = LOCAL(DRAM),
};

static const struct pebs_source store_sources[2] = { SOMEWHERE(L1_MISS), SOMEWHERE(L1) };

/*
 * Sources, code mask, TLB-miss bit, lock bit, and the latency's shift and mask. From Golden Cove
 * and Gracemont on, that word also holds the latency of the whole instruction.
 */
static const struct pebs_encoding
	nehalem_loads	   = { nehalem_sources,	     0x0f, 0,	  0,	 0,  0xffffffff },
	sandy_bridge_loads = { sandy_bridge_sources, 0x0f, 0x010, 0x020, 0,  0xffffffff },
	skylake_loads	   = { client_sources,	     0x0f, 0x010, 0x020, 0,  0xffffffff },
	skylake_sp_loads   = { server_sources,	     0x0f, 0x010, 0x020, 0,  0xffffffff },
	cove_loads	   = { client_sources,	     0x0f, 0x010, 0x020, 32, 0xffff },
	rapids_loads	   = { server_sources,	     0x0f, 0x010, 0x020, 32, 0xffff },
	lion_cove_loads	   = { lion_cove_sources,    0xff, 0x400, 0x800, 32, 0xffff },
	gracemont_loads	   = { gracemont_sources,    0x0f, 0x020, 0x010, 32, 0xffff },
	crestmont_loads	   = { crestmont_sources,    0x0f, 0x040, 0x020, 32, 0xffff },
	precise_stores	   = { store_sources,	     0x01, 0x010, 0x020, 0,  0 },
	plain_stores	   = { store_sources,	     0x01, 0,	  0,	 0,  0 };

/*
 * Loads, stores and load latency; loads that miss L1, hit L2, miss L2 and miss L3; loads and stores
 * that miss the TLB.
 */
static const __u16 nehalem[PEBS_EVENTS] = { 0, 0, 0x100b };
static const __u16 sandy_bridge[PEBS_EVENTS] = { 0, 0x02cd, 0x01cd };
static const __u16 haswell[PEBS_EVENTS] = {
	0x81d0, 0x82d0, 0x01cd,   0x08d1, 0x02d1, 0x10d1, 0x20d1,   0x11d0, 0x12d0 };
static const __u16 knights_landing[PEBS_EVENTS] = {
	0,      0,      0,        0,      0x0204, 0x0404 };
static const __u16 goldmont[PEBS_EVENTS] = {
	0x81d0, 0x82d0, 0,        0x08d1, 0x02d1, 0x10d1, 0x80d1,   0x11d0, 0x12d0 };
static const __u16 gracemont[PEBS_EVENTS] = {
	0x81d0, 0x82d0, 0x05d0,   0x08d1, 0x02d1, 0x10d1, 0x80d1,   0x11d0, 0x12d0 };
static const __u16 crestmont[PEBS_EVENTS] = {
	0x81d0, 0x82d0, 0x05d0,   0,      0,      0,      0,        0x11d0, 0x12d0 };

#define MEM_LOADS_AUX 0x8203

static const struct intel_core cores[] = {
	{ "Nehalem", { 0x1a, 0x1e, 0x1f, 0x2e },
	  .codes = nehalem, .load_encoding = &nehalem_loads,
	  .traits = CORE_ONE_COUNTER },
	{ "Westmere", { 0x25, 0x2c, 0x2f },
	  .codes = nehalem, .load_encoding = &nehalem_loads,
	  .traits = CORE_ONE_COUNTER },
	{ "Sandy Bridge", { 0x2a, 0x2d },
	  .codes = sandy_bridge, .load_encoding = &sandy_bridge_loads,
	  .store_encoding = &precise_stores, .traits = CORE_ONE_COUNTER },
	{ "Ivy Bridge", { 0x3a, 0x3e },
	  .codes = sandy_bridge, .load_encoding = &sandy_bridge_loads,
	  .store_encoding = &precise_stores, .traits = CORE_ONE_COUNTER },
	{ "Haswell", { 0x3c, 0x3f, 0x45, 0x46 },
	  .codes = haswell, .load_encoding = &sandy_bridge_loads, .store_encoding = &plain_stores },
	{ "Broadwell", { 0x3d, 0x47, 0x4f, 0x56 },
	  .codes = haswell, .load_encoding = &sandy_bridge_loads, .store_encoding = &plain_stores },
	{ "Skylake", { 0x4e, 0x5e, 0x66, 0x8e, 0x9e, 0xa5, 0xa6 },
	  .codes = haswell, .load_encoding = &skylake_loads, .store_encoding = &plain_stores },
	{ "Skylake-SP", { 0x55 },
	  .codes = haswell, .load_encoding = &skylake_sp_loads, .store_encoding = &plain_stores },
	{ "Ice, Tiger or Rocket Lake", { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 },
	  .codes = haswell, .load_encoding = &skylake_loads, .store_encoding = &plain_stores },
	{ "Ice Lake-SP", { 0x6a, 0x6c },
	  .codes = haswell, .load_encoding = &skylake_sp_loads, .store_encoding = &plain_stores },
	{ "Sapphire or Emerald Rapids", { 0x8f, 0xcf },
	  .codes = haswell, .load_encoding = &rapids_loads, .store_encoding = &plain_stores,
	  .latency_helper = MEM_LOADS_AUX, .exact_counters = 0x1 },
	{ "Granite Rapids", { 0xad, 0xae },
	  .codes = haswell, .load_encoding = &rapids_loads, .store_encoding = &plain_stores,
	  .exact_counters = 0x1 },
	{ "Golden Cove", { 0x97, 0x9a, 0xb7, 0xba, 0xbf },
	  .codes = haswell, .load_encoding = &cove_loads, .store_encoding = &plain_stores,
	  .id = 0x40000001, .latency_helper = MEM_LOADS_AUX, .exact_counters = 0x1 },
	{ "Redwood Cove", { 0xaa, 0xac, 0xb5 },
	  .codes = haswell, .load_encoding = &cove_loads, .store_encoding = &plain_stores,
	  .id = 0x40000002, .exact_counters = 0x1 },
	{ "Lion Cove", { 0xbd, 0xc5, 0xc6 },
	  .codes = haswell, .load_encoding = &lion_cove_loads,
	  .id = 0x40000003, .exact_counters = 0x3 },
	{ "Knights Landing or Mill", { 0x57, 0x85 },
	  .codes = knights_landing, .traits = CORE_ONE_COUNTER },
	{ "Goldmont", { 0x5c, 0x5f },
	  .codes = goldmont, .traits = CORE_ONE_COUNTER, .exact_counters = 0x1 },
	{ "Goldmont Plus", { 0x7a },
	  .codes = goldmont, .exact_counters = 0x1 },
	{ "Tremont", { 0x86, 0x96, 0x9c },
	  .codes = goldmont, .exact_counters = 0x1 },
	{ "Gracemont", { 0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf },
	  .codes = gracemont, .load_encoding = &gracemont_loads,
	  .id = 0x20000001, .exact_counters = 0x1 },
	{ "Crestmont", { 0xaa, 0xac, 0xaf, 0xb5, 0xb6, 0xc5 },
	  .codes = crestmont, .load_encoding = &crestmont_loads,
	  .id = 0x20000002, .exact_counters = 0x3 },
	{ "Skymont", { 0xbd, 0xc5, 0xc6 },
	  .codes = crestmont, .load_encoding = &crestmont_loads,
	  .id = 0x20000003, .exact_counters = 0x3 },
	{}
};

/* clang-format on */

static bool has_model(const struct intel_core *core, const struct cpu_facts *facts)
{
	return facts->family == 6 && facts->model &&
	       memchr(core->models, (int)facts->model, sizeof(core->models));
}

/* The cores of a hybrid share a model number, and differ in their ids. */
static bool fits_id(const struct intel_core *core, __u32 id)
{
	if (!id || !core->id)
		return true;
	return CORE_GENERATION(id) ? core->id == id : CORE_TYPE(core->id) == CORE_TYPE(id);
}

const struct intel_core *at_intel_core(const struct cpu_facts *facts)
{
	const struct intel_core *core;

	for (core = cores; core->name; core++)
		if (has_model(core, facts) && fits_id(core, facts->core_id))
			return core;
	/* A new product made of a known core. */
	for (core = cores; core->name; core++)
		if (core->id && core->id == facts->core_id)
			return core;
	return NULL;
}
