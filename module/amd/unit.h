/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's IBS op unit. unit.c gets it from perf, and ibs.c samples with it. */
#ifndef ADDRTRACE_AMD_UNIT_H
#define ADDRTRACE_AMD_UNIT_H

#include "amd/plan.h"
#include "sampler.h"

struct ibs_unit {
	struct ibs_model model;
	struct ibs_program program;
	struct perf_event *lease;
	u64 random;
	u64 unfinished; /* the period and count of the interval that a stop cut short, or zero */
	u64 found_control2;
	bool perf_sets_control2;
	bool running;
	bool stopping; /* the next write would erase a sample */
	bool disturbed; /* an NMI has seen perf restart the lease */
};

static inline struct ibs_unit *ibs_unit(struct sampler *sampler)
{
	return (struct ibs_unit *)sampler->unit;
}

bool ibs_kernel_is_ready(const struct cpu_facts *facts, unsigned int cpu);
int ibs_acquire(struct sampler *sampler, const struct cpu_facts *facts, struct refusal *refusal);
void ibs_release(struct sampler *sampler);
void ibs_park_lease(struct sampler *sampler);

#endif
