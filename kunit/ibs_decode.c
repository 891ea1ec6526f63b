// SPDX-License-Identifier: GPL-2.0
#include "pmu/amd/decode.h"
#include "fixtures.h"

struct decoding {
	const char *name;
	const struct cpu_facts *cpu;
	u64 data2; /* whatever the register holds, valid or not */
	u64 data3;
	struct addrtrace_sample expected;
};

#define BASE   (FLAG(HAS_LOCKED) | FLAG(HAS_TLB))
#define LOADED (BASE | FLAG(LOAD))
#define STORED (BASE | FLAG(STORE))
#define MISSED (LOADED | FLAG(HAS_LATENCY))
#define PLACED (FLAG(HAS_REMOTE) | FLAG(HAS_HITM))
#define EXPECT(level_, size_, shift, flags_, latency_)                                    \
	{                                                                                 \
		ADDRTRACE_RECORD_SAMPLE, LEVEL_OF(level_), size_, shift, flags_, latency_ \
	}

/* OP_DATA3 of an 8-byte load with both addresses, and of one that missed L2 and took 300 cycles. */
#define HIT  0x0000000001060001ULL
#define MISS 0x0000012c01160081ULL

/* clang-format off */
static const struct decoding decodings[] = {
	/*
	 * Registers from real processors, recorded by others: the example in Linux's
	 * perf-amd-ibs.txt, Kim Phillips's patch that added amd-sample-raw.c (2021), and Ravi
	 * Bangoria's on the Zen 4 extensions (2022). Only the last names its core.
	 */
	{ "real store that missed L2", ZEN4, 0x13, 0x31960092,
	  EXPECT(L2_MISS, 32, 21, STORED, 0) },
	{ "real store that hit L1", ZEN2, 0x02, 0x00c60002,
	  EXPECT(L1, 4, 12, STORED | PLACED, 0) },
	{ "real load from a near CCX", ZEN4, 0x02, 0x681d1700a1,
	  EXPECT(PEER, 8, 30, MISSED | PLACED | FLAG(HITM), 104) },

	{ "a hit has no latency or source", ZEN4, 0x13, HIT | 0x12c00000000,
	  EXPECT(L1, 8, 12, LOADED | PLACED, 0) },
	{ "L2 hit", ZEN4, 0x13, MISS & ~DATA3_L2_MISS,
	  EXPECT(L2, 8, 12, MISSED | PLACED, 300) },
	{ "L3 hit on an owned line", ZEN4, 0x21, MISS,
	  EXPECT(L3, 8, 12, MISSED | PLACED, 300) },
	{ "code 2 on Zen 2 is any cache of the node", ZEN2, 0x22, MISS,
	  EXPECT(NODE, 8, 12, MISSED | PLACED, 300) },
	{ "code 2 before Zen is behind the same L3", BULLDOZER, 0x22, MISS,
	  EXPECT(L3, 0, 12, MISSED | PLACED, 300) },
	{ "no line state for another node's cache before Zen 4", ZEN2, 0x14, MISS,
	  EXPECT(PEER, 8, 12, MISSED | FLAG(HAS_REMOTE) | FLAG(REMOTE), 300) },
	{ "nor for the L3 itself", BULLDOZER, 0x01, MISS,
	  EXPECT(L3, 0, 12, MISSED | FLAG(HAS_REMOTE), 300) },
	{ "remote DRAM", ZEN4, 0x13, MISS,
	  EXPECT(DRAM, 8, 12, MISSED | PLACED | FLAG(REMOTE), 300) },
	{ "far cache", ZEN4, 0x25, MISS,
	  EXPECT(PEER, 8, 12, MISSED | PLACED | FLAG(REMOTE), 300) },
	{ "CXL", ZEN4, 0x40, MISS,
	  EXPECT(CXL, 8, 12, MISSED | PLACED, 300) },
	{ "no high source bits before Zen 4", ZEN2, 0x43, MISS,
	  EXPECT(DRAM, 8, 12, MISSED | PLACED, 300) },
	{ "no source", ZEN4, 0x10, MISS,
	  EXPECT(L2_MISS, 8, 12, MISSED, 300) },
	{ "merged miss", ZEN4, 0, MISS | DATA3_MERGED_MISS,
	  EXPECT(LFB, 8, 12, MISSED, 300) },
	{ "a store has no latency", ZEN4, 0x03, MISS ^ (DATA3_LOAD | DATA3_STORE),
	  EXPECT(L2_MISS, 8, 12, STORED, 0) },
	{ "a prefetch has no latency", ZEN4, 0x03, MISS | DATA3_PREFETCH,
	  EXPECT(DRAM, 8, 12, LOADED | PLACED, 0) },
	{ "locked read-modify-write", ZEN4, 0, HIT | DATA3_STORE | DATA3_LOCKED,
	  EXPECT(L1, 8, 12, LOADED | PLACED | FLAG(STORE) | FLAG(LOCKED), 0) },
	{ "uncacheable", ZEN4, 0x03, MISS | DATA3_UNCACHEABLE,
	  EXPECT(UNCACHED, 8, 12, LOADED, 0) },
	{ "device", ZEN4, 0x07, HIT | DATA3_UNCACHEABLE,
	  EXPECT(IO, 8, 12, LOADED, 0) },
	{ "unknown width", ZEN4, 0, HIT & ~DATA3_WIDTH,
	  EXPECT(L1, 0, 12, LOADED | PLACED, 0) },

	{ "erratum 1293, merged", MILAN, 0x03, (MISS & ~DATA3_L2_MISS) | DATA3_MERGED_MISS,
	  EXPECT(LFB, 8, 12, MISSED, 300) },
	{ "erratum 1293, prefetch", MILAN, 0x03, MISS | DATA3_PREFETCH,
	  EXPECT(L1_MISS, 8, 12, LOADED, 0) },
	{ "no line state on Zen 3", MILAN, 0x02, MISS,
	  EXPECT(NODE, 8, 12, MISSED | FLAG(HAS_REMOTE), 300) },
	{ "no L2 bit or width on Bulldozer", BULLDOZER, 0, MISS & ~DATA3_L2_MISS,
	  EXPECT(L1_MISS, 0, 12, MISSED, 300) },
	{ "no remote bit on Bobcat", BOBCAT, 0x13, MISS,
	  EXPECT(DRAM, 0, 12, MISSED | FLAG(HAS_HITM), 300) },

	{ "second-level TLB hit in a 2M page", ZEN4, 0,
	  HIT | DATA3_L1_TLB_MISS | DATA3_L1_TLB_1G | DATA3_L2_TLB_2M,
	  EXPECT(L1, 8, 21, LOADED | PLACED, 0) },
	{ "a page walk hides the size", ZEN4, 0, HIT | 0x1c,
	  EXPECT(L1, 8, 0, LOADED | PLACED | FLAG(TLB_MISS), 0) },
	{ "but not on Zen 5", ZEN5, 0, HIT | 0x1c,
	  EXPECT(L1, 8, 21, LOADED | PLACED | FLAG(TLB_MISS), 0) },
	{ "Zen 5 TLB bits need a physical address", ZEN5, 0, (HIT | 0x1c) & ~DATA3_PHYSICAL_VALID,
	  EXPECT(L1, 8, 0, (LOADED | PLACED) & ~FLAG(HAS_TLB), 0) },
};

/* clang-format on */

KUNIT_ARRAY_PARAM_DESC(decoding, decodings, name);

static void registers_decode(struct kunit *test)
{
	const struct decoding *row = test->param_value;
	struct ibs_model model = at_ibs_model(row->cpu);
	struct addrtrace_sample sample;

	KUNIT_EXPECT_TRUE(test, at_ibs_is_memory_op(row->data3));
	memset(&sample, 0xff, sizeof(sample));
	at_ibs_decode(model, at_ibs_has_source(model, row->data3) ? row->data2 : 0, row->data3,
		      &sample);
	KUNIT_EXPECT_MEMEQ(test, &sample, &row->expected, sizeof(sample));
}

static void the_rip_flag_counts_where_it_exists(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, at_ibs_has_rip(at_ibs_model(ZEN4), 0x0000010002550001));
	KUNIT_EXPECT_FALSE(test, at_ibs_has_rip(at_ibs_model(ZEN4), DATA_RIP_INVALID));
	KUNIT_EXPECT_TRUE(test, at_ibs_has_rip(at_ibs_model(BARCELONA), DATA_RIP_INVALID));
}

static void physical_addresses_have_the_core_s_width(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, at_ibs_physical_address(at_ibs_model(ZEN4), 0x8a5398920),
			0x8a5398920);
	KUNIT_EXPECT_EQ(test, at_ibs_physical_address(at_ibs_model(ZEN4), U64_MAX),
			BIT_ULL(52) - 1);
	KUNIT_EXPECT_EQ(test, at_ibs_physical_address(at_ibs_model(BULLDOZER), U64_MAX),
			BIT_ULL(48) - 1);
}

static struct kunit_case cases[] = { KUNIT_CASE_PARAM(registers_decode, decoding_gen_params),
				     KUNIT_CASE(the_rip_flag_counts_where_it_exists),
				     KUNIT_CASE(physical_addresses_have_the_core_s_width),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_ibs_decode", .test_cases = cases };
kunit_test_suite(suite);
