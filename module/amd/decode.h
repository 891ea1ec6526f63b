/* SPDX-License-Identifier: GPL-2.0 */
/* From IBS register values to a sample. Touches no hardware. */
#ifndef ADDRTRACE_AMD_DECODE_H
#define ADDRTRACE_AMD_DECODE_H

#include "amd/cores.h"
#include "amd/registers.h"

struct ibs_model {
	u32 capabilities;
	u32 quirks;
};

static inline struct ibs_model ibs_model(const struct cpu_facts *facts)
{
	return (struct ibs_model){ amd_capabilities(facts), amd_core(facts)->quirks };
}

static inline bool ibs_is_memory_op(u64 data3)
{
	return data3 & (DATA3_LOAD | DATA3_STORE);
}

static inline bool ibs_has_rip(struct ibs_model model, u64 data)
{
	return !(model.capabilities & CAP_RIP_INVALID) || !(data & DATA_RIP_INVALID);
}

static inline u64 ibs_physical_address(struct ibs_model model, u64 physical)
{
	return physical &
	       (model.quirks & QUIRK_48_BIT_PHYSICAL ? GENMASK_ULL(47, 0) : GENMASK_ULL(51, 0));
}

bool ibs_has_source(struct ibs_model model, u64 data3);
void ibs_decode(struct ibs_model model, u64 data2, u64 data3, struct addrtrace_sample *sample);

#endif
