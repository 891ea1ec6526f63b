/* SPDX-License-Identifier: GPL-2.0 */
/* From a configuration to IBS control words. Touches no hardware. */
#ifndef ADDRTRACE_AMD_PLAN_H
#define ADDRTRACE_AMD_PLAN_H

#include "amd/cores.h"
#include "amd/registers.h"
#include "backend.h"

struct ibs_program {
	u64 control; /* OP_CTL, enabled */
	u64 jitter_mask; /* bits of OP_CTL to fill at random for each interval */
	u64 count_mask; /* bits of OP_CTL that carry an interval over a stop */
	u64 last_count; /* the most that those bits may be given */
	u64 control2;
};

int ibs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
	     struct plan *plan, struct refusal *refusal);
struct ibs_program ibs_program(struct ibs_model model, const struct addrtrace_config *config,
			       u32 period);

#endif
