/* SPDX-License-Identifier: GPL-2.0 */
/* From IBS register values to a sample. Touches no hardware; inline because it runs in the NMI. */
#ifndef ADDRTRACE_AMD_DECODE_H
#define ADDRTRACE_AMD_DECODE_H

#include <linux/mem_encrypt.h>
#include <linux/pgtable.h>

#include "pmu/amd/registers.h"
#include "shared/amd-cores.h"

static inline bool at_ibs_is_memory_op(u64 data3)
{
	return data3 & (DATA3_LOAD | DATA3_STORE);
}

static inline bool at_ibs_has_rip(struct ibs_model model, u64 data)
{
	return !(model.capabilities & CAP_RIP_INVALID) || !(data & DATA_RIP_INVALID);
}

/* The address of encrypted memory has a bit that says so, which is no part of its place. */
static inline u64 at_ibs_physical_address(struct ibs_model model, u64 physical)
{
	return __sme_clr(physical) &
	       (model.quirks & QUIRK_48_BIT_PHYSICAL ? GENMASK_ULL(47, 0) : GENMASK_ULL(51, 0));
}

#define SOURCE_CODES   32
#define MAX_WIDTH_CODE 8 /* 128 bytes */

#define NEAR_HIT (ADDRTRACE_SAMPLE_HAS_REMOTE | ADDRTRACE_SAMPLE_HAS_HITM)

/* Whether DATA2_REMOTE applies to a source, or else what the source implies. */
enum place {
	PLACE_UNKNOWN,
	PLACE_LOCAL,
	PLACE_REMOTE,
	PLACE_REPORTED
};

/* Whether a source can have held the line modified, and whether DATA2_LINE_OWNED tells. */
enum line_state {
	LINE_NOT_CACHED,
	LINE_UNKNOWN,
	LINE_REPORTED
};

struct source {
	u8 level;
	u8 place;
	u8 line;
};

static const struct source early_sources[SOURCE_CODES] = {
	[1] = { ADDRTRACE_LEVEL_L3, PLACE_LOCAL, LINE_UNKNOWN },
	[2] = { ADDRTRACE_LEVEL_L3, PLACE_LOCAL, LINE_REPORTED },
	[3] = { ADDRTRACE_LEVEL_DRAM, PLACE_REPORTED },
	[4] = { ADDRTRACE_LEVEL_PEER, PLACE_REMOTE, LINE_UNKNOWN },
	[7] = { ADDRTRACE_LEVEL_IO },
};

/* A node of Zen 1 to 3 has an L3 for each CCX, and one code for all of its caches. */
static const struct source zen_sources[SOURCE_CODES] = {
	[2] = { ADDRTRACE_LEVEL_NODE, PLACE_LOCAL, LINE_REPORTED },
	[3] = { ADDRTRACE_LEVEL_DRAM, PLACE_REPORTED },
	[4] = { ADDRTRACE_LEVEL_PEER, PLACE_REMOTE, LINE_UNKNOWN },
	[7] = { ADDRTRACE_LEVEL_IO },
};

static const struct source zen4_sources[SOURCE_CODES] = {
	[1] = { ADDRTRACE_LEVEL_L3, PLACE_LOCAL, LINE_REPORTED },
	[2] = { ADDRTRACE_LEVEL_PEER, PLACE_LOCAL, LINE_REPORTED },
	[3] = { ADDRTRACE_LEVEL_DRAM, PLACE_REPORTED },
	[5] = { ADDRTRACE_LEVEL_PEER, PLACE_REMOTE, LINE_REPORTED },
	[6] = { ADDRTRACE_LEVEL_PMEM, PLACE_REPORTED },
	[7] = { ADDRTRACE_LEVEL_IO },
	[8] = { ADDRTRACE_LEVEL_CXL, PLACE_REPORTED },
	[12] = { ADDRTRACE_LEVEL_L3_MISS }, /* another kind of processor's memory */
};

static __always_inline bool is_prefetch(struct ibs_model model, u64 data3)
{
	return !(model.quirks & QUIRK_NO_L2_OR_SIZE) && (data3 & DATA3_PREFETCH);
}

static __always_inline bool suffers_erratum_1293(struct ibs_model model, u64 data3)
{
	return (model.quirks & QUIRK_BAD_MERGED_MISS) &&
	       (data3 & (DATA3_MERGED_MISS | DATA3_PREFETCH));
}

static __always_inline bool knows_l2(struct ibs_model model, u64 data3)
{
	return !(model.quirks & QUIRK_NO_L2_OR_SIZE) && !suffers_erratum_1293(model, data3);
}

/* Is OP_DATA2 worth reading? It describes only loads that left the core. */
static __always_inline bool at_ibs_has_source(struct ibs_model model, u64 data3)
{
	if (!(data3 & DATA3_LOAD) || suffers_erratum_1293(model, data3))
		return false;
	if (data3 & DATA3_UNCACHEABLE)
		return true;
	return (data3 & DATA3_L1_MISS) && (!knows_l2(model, data3) || (data3 & DATA3_L2_MISS));
}

static __always_inline const struct source *find_source(struct ibs_model model, u64 data2)
{
	unsigned int code = FIELD_GET(DATA2_SOURCE_LOW, data2);

	if (!(model.capabilities & CAP_ZEN4))
		return model.quirks & QUIRK_NODE_CACHES ? &zen_sources[code] : &early_sources[code];
	return &zen4_sources[FIELD_GET(DATA2_SOURCE_HIGH, data2) << 3 | code];
}

static __always_inline u16 source_flags(struct ibs_model model, const struct source *source,
					u64 data2)
{
	bool reported = source->place == PLACE_REPORTED;
	u16 flags = 0;

	if (source->place == PLACE_UNKNOWN)
		return 0;
	if (!reported || !(model.quirks & QUIRK_NO_REMOTE)) {
		flags |= ADDRTRACE_SAMPLE_HAS_REMOTE;
		if (reported ? data2 & DATA2_REMOTE : source->place == PLACE_REMOTE)
			flags |= ADDRTRACE_SAMPLE_REMOTE;
	}
	if (source->line == LINE_NOT_CACHED)
		return flags | ADDRTRACE_SAMPLE_HAS_HITM;
	if (source->line == LINE_UNKNOWN || (model.quirks & QUIRK_NO_LINE_STATE))
		return flags;
	return flags | ADDRTRACE_SAMPLE_HAS_HITM |
	       (data2 & DATA2_LINE_OWNED ? 0 : ADDRTRACE_SAMPLE_HITM);
}

static __always_inline void decode_l1_miss(struct ibs_model model, u64 data2, u64 data3,
					   struct addrtrace_sample *sample)
{
	const struct source *source = find_source(model, data2);
	bool l2_is_known = knows_l2(model, data3);

	if ((data3 & DATA3_LOAD) && !is_prefetch(model, data3)) {
		sample->latency = FIELD_GET(DATA3_LATENCY, data3);
		sample->flags |= ADDRTRACE_SAMPLE_HAS_LATENCY;
	}
	if (l2_is_known && !(data3 & DATA3_L2_MISS)) {
		sample->level = ADDRTRACE_LEVEL_L2;
		sample->flags |= NEAR_HIT;
	} else if (source->level) {
		sample->level = source->level;
		sample->flags |= source_flags(model, source, data2);
	} else if (data3 & DATA3_MERGED_MISS) {
		sample->level = ADDRTRACE_LEVEL_LFB;
	} else {
		sample->level = l2_is_known ? ADDRTRACE_LEVEL_L2_MISS : ADDRTRACE_LEVEL_L1_MISS;
	}
}

static __always_inline void decode_level(struct ibs_model model, u64 data2, u64 data3,
					 struct addrtrace_sample *sample)
{
	/* For an uncacheable access the miss bits and the latency hold anything. */
	if (unlikely(data3 & DATA3_UNCACHEABLE)) {
		bool is_io = find_source(model, data2)->level == ADDRTRACE_LEVEL_IO;

		sample->level = is_io ? ADDRTRACE_LEVEL_IO : ADDRTRACE_LEVEL_UNCACHED;
	} else if (data3 & DATA3_L1_MISS) {
		decode_l1_miss(model, data2, data3, sample);
	} else {
		sample->level = ADDRTRACE_LEVEL_L1;
		sample->flags |= NEAR_HIT;
	}
}

static __always_inline u8 decode_page_shift(struct ibs_model model, u64 data3)
{
	static const u8 shifts[] = { PAGE_SHIFT, PMD_SHIFT, PUD_SHIFT, 0 };

	if (model.capabilities & CAP_PAGE_SIZE)
		return shifts[FIELD_GET(DATA3_PAGE_SIZE, data3)];
	/* Before Zen 5, the size is known only to the TLB level that hit. */
	if (!(data3 & DATA3_L1_TLB_MISS))
		return shifts[data3 & DATA3_L1_TLB_1G ? 2 : !!(data3 & DATA3_L1_TLB_2M)];
	if (!(data3 & DATA3_L2_TLB_MISS))
		return shifts[data3 & DATA3_L2_TLB_1G ? 2 : !!(data3 & DATA3_L2_TLB_2M)];
	return 0;
}

static __always_inline void decode_tlb(struct ibs_model model, u64 data3,
				       struct addrtrace_sample *sample)
{
	if (!(data3 & DATA3_LINEAR_VALID) ||
	    ((model.capabilities & CAP_PAGE_SIZE) && !(data3 & DATA3_PHYSICAL_VALID)))
		return;
	sample->flags |= ADDRTRACE_SAMPLE_HAS_TLB;
	if ((data3 & DATA3_L1_TLB_MISS) && (data3 & DATA3_L2_TLB_MISS))
		sample->flags |= ADDRTRACE_SAMPLE_TLB_MISS;
	sample->page_shift = decode_page_shift(model, data3);
}

static __always_inline u8 access_size(struct ibs_model model, u64 data3)
{
	unsigned int width = FIELD_GET(DATA3_WIDTH, data3);

	if ((model.quirks & QUIRK_NO_L2_OR_SIZE) || !width || width > MAX_WIDTH_CODE)
		return 0;
	return BIT(width - 1);
}

/* Fills all but addresses, time and task. @data2 is zero unless at_ibs_has_source(). */
static __always_inline void at_ibs_decode(struct ibs_model model, u64 data2, u64 data3,
					  struct addrtrace_sample *sample)
{
	*sample = (struct addrtrace_sample){
		.type = ADDRTRACE_RECORD_SAMPLE,
		.size = access_size(model, data3),
		.flags = ADDRTRACE_SAMPLE_HAS_LOCKED |
			 (data3 & DATA3_LOAD ? ADDRTRACE_SAMPLE_LOAD : 0) |
			 (data3 & DATA3_STORE ? ADDRTRACE_SAMPLE_STORE : 0) |
			 (data3 & DATA3_LOCKED ? ADDRTRACE_SAMPLE_LOCKED : 0),
	};
	decode_level(model, data2, data3, sample);
	decode_tlb(model, data3, sample);
}

#endif
