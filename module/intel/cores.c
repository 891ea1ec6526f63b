// SPDX-License-Identifier: GPL-2.0
/* Each Intel core's event codes and data sources. */
#include "intel/cores.h"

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
	LOCAL(DRAM), REMOTE(DRAM), REMOTE(PEER), REMOTE_HITM(PEER), MMIO, UNCACHED,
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

/*		      loads,  stores, latency, L1 miss, L2 hit, L2 miss, L3 miss, TLB misses */
static const struct pebs_events
	nehalem	     = { 0,	 0,	 0x100b, 0,	 0,	 0,	 0,	 0,	 0 },
	sandy_bridge = { 0,	 0x02cd, 0x01cd, 0,	 0,	 0,	 0,	 0,	 0 },
	haswell	     = { 0x81d0, 0x82d0, 0x01cd, 0x08d1, 0x02d1, 0x10d1, 0x20d1, 0x11d0, 0x12d0 },
	goldmont     = { 0x81d0, 0x82d0, 0,	 0x08d1, 0x02d1, 0x10d1, 0x80d1, 0x11d0, 0x12d0 },
	gracemont    = { 0x81d0, 0x82d0, 0x05d0, 0,	 0x02d1, 0,	 0x80d1, 0,	 0 },
	crestmont    = { 0x81d0, 0x82d0, 0x05d0, 0,	 0,	 0,	 0,	 0,	 0 };

static const struct intel_core cores[] = {
	{ "Nehalem", 0, { 0x1a, 0x1e, 0x1f, 0x2e }, CORE_ONE_COUNTER, 0,
	  &nehalem, &nehalem_loads, NULL },
	{ "Westmere", 0, { 0x25, 0x2c, 0x2f }, CORE_ONE_COUNTER, 0,
	  &nehalem, &nehalem_loads, NULL },
	{ "Sandy Bridge", 0, { 0x2a, 0x2d }, CORE_ONE_COUNTER, 0,
	  &sandy_bridge, &sandy_bridge_loads, &precise_stores },
	{ "Ivy Bridge", 0, { 0x3a, 0x3e }, CORE_ONE_COUNTER, 0,
	  &sandy_bridge, &sandy_bridge_loads, &precise_stores },
	{ "Haswell", 0, { 0x3c, 0x3f, 0x45, 0x46 }, 0, 0,
	  &haswell, &sandy_bridge_loads, &plain_stores },
	{ "Broadwell", 0, { 0x3d, 0x47, 0x4f, 0x56 }, 0, 0,
	  &haswell, &sandy_bridge_loads, &plain_stores },
	{ "Skylake", 0, { 0x4e, 0x5e, 0x66, 0x8e, 0x9e, 0xa5, 0xa6 }, 0, 0,
	  &haswell, &skylake_loads, &plain_stores },
	{ "Skylake-SP", 0, { 0x55 }, 0, 0,
	  &haswell, &skylake_sp_loads, &plain_stores },
	{ "Ice, Tiger or Rocket Lake", 0, { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, 0, 0,
	  &haswell, &skylake_loads, &plain_stores },
	{ "Ice Lake-SP", 0, { 0x6a, 0x6c }, 0, 0,
	  &haswell, &skylake_sp_loads, &plain_stores },
	{ "Sapphire or Emerald Rapids", 0, { 0x8f, 0xcf }, 0, 0x8203,
	  &haswell, &rapids_loads, &plain_stores },
	{ "Granite Rapids", 0, { 0xad, 0xae }, 0, 0,
	  &haswell, &rapids_loads, &plain_stores },
	{ "Golden Cove", 0x40000001, { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, 0, 0x8203,
	  &haswell, &cove_loads, &plain_stores },
	{ "Redwood Cove", 0x40000002, { 0xaa, 0xac, 0xb5 }, 0, 0,
	  &haswell, &cove_loads, &plain_stores },
	{ "Lion Cove", 0x40000003, { 0xbd, 0xc5, 0xc6 }, 0, 0,
	  &haswell, &lion_cove_loads, &plain_stores },
	{ "Goldmont", 0, { 0x5c, 0x5f }, CORE_ATOM | CORE_ONE_COUNTER, 0,
	  &goldmont, NULL, NULL },
	{ "Goldmont Plus", 0, { 0x7a }, CORE_ATOM, 0,
	  &goldmont, NULL, NULL },
	{ "Tremont", 0, { 0x86, 0x96, 0x9c }, CORE_ATOM, 0,
	  &goldmont, NULL, NULL },
	{ "Gracemont", 0x20000001, { 0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf }, CORE_ATOM, 0,
	  &gracemont, &gracemont_loads, NULL },
	{ "Crestmont", 0x20000002, { 0xaa, 0xac, 0xaf, 0xb5, 0xb6, 0xc5 }, CORE_ATOM, 0,
	  &crestmont, &crestmont_loads, NULL },
	{ "Skymont", 0x20000003, { 0xbd, 0xc5, 0xc6 }, CORE_ATOM, 0,
	  &crestmont, &crestmont_loads, NULL },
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

const struct intel_core *intel_core(const struct cpu_facts *facts)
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
