/* SPDX-License-Identifier: GPL-2.0 */
/* From a configuration to IBS control words. Touches no hardware. */
#ifndef ADDRTRACE_AMD_PLAN_H
#define ADDRTRACE_AMD_PLAN_H

#include "pmu/amd/interval.h"
#include "pmu/backend.h"
#include "shared/amd-cores.h"

struct ibs_program {
	u64 control; /* OP_CTL, enabled, without a period */
	u64 count_mask; /* the bits of OP_CTL that hold the count, if software may set it */
	struct ibs_intervals intervals;
	u64 control2;
};

int at_ibs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
		struct plan *plan, struct refusal *refusal);
struct ibs_program at_ibs_program(struct ibs_model model, const struct addrtrace_config *config,
				  u32 period);

#endif
