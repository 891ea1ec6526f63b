// SPDX-License-Identifier: GPL-2.0
/* No record from real silicon is public, so these are made from the documented layouts. */
#include "fixtures.h"
#include "pmu/intel/plan.h"

#define IP	0x401000
#define NEXT_IP 0x401004
#define ADDRESS 0x7f0012345678
#define JUNK	0xffffffff81a5a5a5

struct decoding {
	const char *name;
	const struct cpu_facts *cpu;
	enum addrtrace_event event;
	int set;
	u64 source;
	u64 latency;
	u8 level;
	u16 flags;
	u16 cycles;
};

#define TRACKED	    (FLAG(LOAD) | FLAG(HAS_LATENCY) | FLAG(HAS_REMOTE) | FLAG(HAS_HITM))
#define FULL	    (TRACKED | FLAG(HAS_TLB) | FLAG(HAS_LOCKED))
#define EVENT(name) ADDRTRACE_EVENT_##name

/* clang-format off */
static const struct decoding decodings[] = {
	{ "Nehalem has no TLB or lock bit", NEHALEM, EVENT(LOADS), SET_FIRST, 0x36, 90,
	  LEVEL_OF(L3), TRACKED | FLAG(HITM) | FLAG(IP_NEXT), 90 },
	{ "Ivy Bridge remote DRAM", IVY_BRIDGE, EVENT(LOADS), SET_EMPTY, 0x1d, 400,
	  LEVEL_OF(DRAM), FULL | FLAG(REMOTE) | FLAG(TLB_MISS) | FLAG(IP_NEXT), 400 },
	{ "precise store", IVY_BRIDGE, EVENT(STORES), SET_BOTH, 0x21, JUNK, LEVEL_OF(L1),
	  FLAG(STORE) | FLAG(HAS_TLB) | FLAG(HAS_LOCKED) | FLAG(LOCKED) | FLAG(IP_NEXT), 0 },
	{ "a plain load's words are junk", HASWELL, EVENT(MEM), SET_FIRST, JUNK, JUNK,
	  LEVEL_OF(ABSENT), FLAG(LOAD), 0 },
	{ "a plain store that missed", HASWELL, EVENT(MEM), SET_SECOND, JUNK - 1, JUNK,
	  LEVEL_OF(L1_MISS), FLAG(STORE), 0 },
	{ "Haswell, both overflow bits", HASWELL, EVENT(MEM), SET_BOTH, JUNK, JUNK,
	  LEVEL_OF(ABSENT), 0, 0 },
	{ "Skylake, both counters", SKYLAKE_SP, EVENT(MEM), SET_BOTH, JUNK, JUNK,
	  LEVEL_OF(ABSENT), FLAG(LOAD) | FLAG(STORE), 0 },
	{ "another event's record", SKYLAKE_SP, EVENT(L3_MISS), SET_EMPTY, JUNK, JUNK,
	  LEVEL_NEVER_KEPT, 0, 0 },
	{ "Skylake-SP persistent memory", SKYLAKE_SP, EVENT(LOADS), SET_FIRST, 0x08, 900,
	  LEVEL_OF(PMEM), FULL, 900 },
	{ "Skylake-SP remote HitM", SKYLAKE_SP, EVENT(LOADS), SET_FIRST, 0x0d, 500,
	  LEVEL_OF(PEER), FULL | FLAG(REMOTE) | FLAG(HITM), 500 },
	{ "the event gives the level", ICE_LAKE, EVENT(L2_HIT), SET_FIRST, JUNK, JUNK,
	  LEVEL_OF(L2), FLAG(LOAD), 0 },
	{ "the event gives the TLB miss", ICE_LAKE, EVENT(TLB_MISS), SET_SECOND, 1, JUNK,
	  LEVEL_OF(L1), FLAG(STORE) | FLAG(HAS_TLB) | FLAG(TLB_MISS), 0 },
	{ "latency saturates", ICE_LAKE, EVENT(LOADS), SET_FIRST, 0x0a, 0xdead00012345,
	  LEVEL_OF(DRAM), FULL, 65535 },
	{ "split latency", SAPPHIRE_RAPIDS, EVENT(LOADS), SET_FIRST, 0xe3, 0xffff0010ffff0020,
	  LEVEL_OF(L2), FULL | FLAG(LOCKED), 16 },
	{ "Gracemont swaps lock and TLB", GRACEMONT, EVENT(LOADS), SET_FIRST, 0x16, 0x5000000060,
	  LEVEL_OF(L3), FULL | FLAG(HITM) | FLAG(LOCKED), 80 },
	{ "Crestmont", CRESTMONT, EVENT(L3_MISS), SET_FIRST, 0x4b, 0x5000000060,
	  LEVEL_OF(DRAM), FULL | FLAG(REMOTE) | FLAG(TLB_MISS), 80 },
	{ "Lion Cove", LION_COVE, EVENT(LOADS), SET_FIRST, 0x411, 0x5000000060,
	  LEVEL_OF(DRAM), FULL | FLAG(TLB_MISS), 80 },
	{ "Crestmont's remote memory", CRESTMONT, EVENT(LOADS), SET_FIRST, 0x0c, 0x5000000060,
	  LEVEL_OF(DRAM), FULL | FLAG(REMOTE), 80 },
	{ "Lion Cove's stores have no source", LION_COVE, EVENT(STORES), SET_FIRST, JUNK, JUNK,
	  LEVEL_OF(ABSENT), FLAG(STORE), 0 },
	{ "a reserved code", LION_COVE, EVENT(LOADS), SET_FIRST, 0xfe, 0x5000000060,
	  LEVEL_OF(ABSENT), FULL & ~(FLAG(HAS_REMOTE) | FLAG(HAS_HITM)), 80 },
	{ "a raw event", UNLISTED_INTEL, EVENT(RAW), SET_FIRST, JUNK, JUNK,
	  LEVEL_OF(ABSENT), 0, 0 },
};

/* clang-format on */

KUNIT_ARRAY_PARAM_DESC(decoding, decodings, name);

/* By byte offset, as the manual gives them. Returns the record's size. */
static size_t make_record(u64 *record, unsigned int format, const struct decoding *row)
{
	static const size_t sizes[] = { [1] = 176, [2] = 192, [3] = 200 };
	size_t memory = format < 4 ? 0x98 : 0x20;

	record[0x08 / 8] = format < 4 ? NEXT_IP : IP;
	record[memory / 8] = ADDRESS;
	record[memory / 8 + 1] = row->source;
	record[memory / 8 + 2] = row->latency;
	if (format == 2 || format == 3)
		record[0xb0 / 8] = IP;
	return format < 4 ? sizes[format] : 64;
}

static void records_decode(struct kunit *test)
{
	const struct decoding *row = test->param_value;
	struct addrtrace_sample sample;
	struct pebs_program program;
	struct refusal refusal;
	u64 record[25];

	KUNIT_ASSERT_EQ(test,
			at_pebs_program(row->cpu, new_config(test, row->event), &program, &refusal),
			0);
	memset64(record, JUNK, ARRAY_SIZE(record));
	KUNIT_EXPECT_EQ(test, program.layout.words * 8, make_record(record, program.format, row));
	sample = at_pebs_decode(&program.layout, &program.decoders[row->set], record);
	KUNIT_EXPECT_EQ(test, sample.ip, program.format == 1 ? NEXT_IP : IP);
	KUNIT_EXPECT_EQ(test, sample.vaddr, ADDRESS);
	KUNIT_EXPECT_EQ(test, sample.level, row->level);
	KUNIT_EXPECT_EQ(test, sample.flags, row->flags);
	KUNIT_EXPECT_EQ(test, sample.latency, row->cycles);
}

static struct kunit_case cases[] = { KUNIT_CASE_PARAM(records_decode, decoding_gen_params), {} };

static struct kunit_suite suite = { .name = "addrtrace_pebs_decode", .test_cases = cases };
kunit_test_suite(suite);
