/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's IBS op unit. unit.c gets it from perf, and ibs.c samples with it. */
#ifndef ADDRTRACE_AMD_UNIT_H
#define ADDRTRACE_AMD_UNIT_H

#include "compat.h"
#include "pmu/amd/plan.h"
#include "sampling/collect.h"

struct ibs_unit {
	struct ibs_model model;
	struct ibs_program program;
	struct perf_event *lease;
	u64 random;
	u64 unfinished; /* the period and count of the interval that a stop cut short, or zero */
	u64 found_control2;
	u64 held; /* OP_CTL of a sample that waits in the data registers without its valid bit */
	bool perf_sets_control2; /* and so takes any sample that it finds in an NMI */
	bool start_is_due; /* in this NMI, once perf's handler has run */
	bool paused; /* by the disable bit, until perf's handler has run */
	bool has_run;
	bool running;
	bool stopping; /* the next write would erase a sample */
	bool disturbed; /* an NMI has seen perf restart the lease */
};

static inline struct ibs_unit *at_ibs_unit(struct sampler *sampler)
{
	return (struct ibs_unit *)sampler->unit;
}

bool at_ibs_kernel_is_ready(const struct cpu_facts *facts, unsigned int cpu);
int at_ibs_acquire(struct sampler *sampler, const struct cpu_facts *facts, struct refusal *refusal);
void at_ibs_release(struct sampler *sampler);
void at_ibs_park_lease(struct sampler *sampler);
void at_ibs_hold_sample(struct ibs_unit *unit, u64 control);
void at_ibs_pause(struct ibs_unit *unit, u64 control);
void at_ibs_resume(struct ibs_unit *unit);

/* An NMI may hold the sample at any moment, so the register is read first. */
static __always_inline u64 at_ibs_read_control(const struct ibs_unit *unit)
{
	u64 control = native_rdmsrq(MSR_OP_CTL);

	return READ_ONCE(unit->held) ?: control;
}

/* Stops the unit and drops its sample. After the write, no NMI finds one to hold. */
static __always_inline void at_ibs_clear_control(struct ibs_unit *unit)
{
	native_wrmsrq(MSR_OP_CTL, 0);
	WRITE_ONCE(unit->held, 0);
}

#endif
