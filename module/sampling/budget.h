/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's overhead budget. The kernel throttles only perf's own handlers, and a unit that samples
 * its own interrupt handler can keep a CPU for good.
 *
 * Stopping the unit when the budget runs out would leave the busiest phases of a program out of the
 * trace. So sampling goes on at a known fraction of its rate, and each sample weighs more.
 * There are two costs, and a remedy for each:
 *
 *  - Samples cost less if the period is doubled.
 *  - Starting and stopping the unit for a target's time slice costs the same at any period. It
 *    costs less if only some slices, picked at random, are sampled.
 */
#ifndef ADDRTRACE_BUDGET_H
#define ADDRTRACE_BUDGET_H

#include <linux/irq_work.h>

#include "pmu/backend.h"
#include "sampling/throttle.h"

struct budget {
	u32 untimed_nmis; /* still to come before one is timed */
	u32 nmis_per_charge;
	u32 nmis;
	u64 last_timed_cycles;
	u64 samples_charged;

	u64 nmi_cycles;
	u64 restart_cycles;
	u64 sample_cycles;
	u64 stall_cycles;

	struct throttle total; /* its level is the number of times that the period is doubled */
	struct throttle restarts; /* one slice in 2^level is sampled */
	struct irq_work progress;
};

void at_budget_init(struct budget *budget, u32 percent, const struct plan *plan);
void at_budget_destroy(struct budget *budget);

/* @taken is the number of samples that the hardware has taken so far. Times are by the TSC. */
void at_budget_charge(struct budget *budget, u64 start, u64 taken);
void at_budget_charge_nmi(struct budget *budget, u64 start, u64 taken);
void at_budget_charge_restart(struct budget *budget);
void at_budget_refresh(struct budget *budget);

#endif
