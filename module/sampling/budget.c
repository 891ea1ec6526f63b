// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/time64.h>
#include <asm/tsc.h>

#include "compat.h"
#include "sampling/budget.h"

/* Entering and leaving an NMI, and the kernel's other handlers: none of it can be timed here. */
#define NMI_COST_NS 1500

/* Starting the unit and stopping it again: about seven register accesses. */
#define RESTART_COST_NS 400

/* Restarts may take 1/RESTART_PARTS of the budget. The rest is kept for samples. */
#define RESTART_PARTS	  2
#define MAX_RESTART_LEVEL 8

/* No work of ours takes this long. Any time beyond it went to an SMI or a hypervisor. */
#define STALL_NS NSEC_PER_MSEC

/* With an NMI for every sample, timing each would be a good part of the cost. */
#define NMIS_PER_CHARGE 16

/*
 * So many NMIs with no interrupt between them are a chain. At the shortest period they take some
 * 100,000 ops, which is longer than the kernel keeps interrupts off. Both are multiples of 16.
 */
#define CHAIN_NMIS	     64
#define NMIS_PER_CHAIN_CHECK 256

static u64 to_cycles(u32 ns)
{
	return (u64)ns * tsc_khz / NSEC_PER_MSEC;
}

/* This does nothing: break_chains() only looks at whether it is still pending. */
static void note_progress(struct irq_work *work)
{
}

void at_budget_init(struct budget *budget, u32 percent, const struct plan *plan)
{
	*budget = (struct budget){
		.nmis_per_charge = plan->batched ? 1 : NMIS_PER_CHARGE,
		.nmi_cycles = to_cycles(NMI_COST_NS),
		.restart_cycles = to_cycles(RESTART_COST_NS),
		.sample_cycles = to_cycles(plan->sample_cost_ns),
		.stall_cycles = to_cycles(STALL_NS),
		.progress = IRQ_WORK_INIT_HARD(note_progress),
	};
	at_throttle_init(&budget->total, percent, tsc_khz,
			 ilog2(max(plan->limits->max / plan->period, 1U)));
	at_throttle_init(&budget->restarts, percent, tsc_khz, MAX_RESTART_LEVEL);
}

void at_budget_destroy(struct budget *budget)
{
	irq_work_sync(&budget->progress);
}

/* Charges @cycles, and the hardware's own cost of the samples taken since the last charge. */
static void charge(struct budget *budget, u64 now, u64 cycles, u64 taken)
{
	cycles += (taken - budget->samples_charged) * budget->sample_cycles;
	budget->samples_charged = taken;
	at_throttle_charge(&budget->total, now, cycles);
}

void at_budget_charge(struct budget *budget, u64 start, u64 taken)
{
	u64 now = rdtsc();

	charge(budget, now, min(now - start, budget->stall_cycles), taken);
}

/*
 * The unit counts the way out of its own NMI, so at a short period the next NMI can be due on
 * arrival, again and again. Little of that time is the handler's, so the charges do not show it.
 * But no ordinary interrupt gets through such a chain. So one is raised now and then, and for as
 * long as it waits, the period is doubled for good.
 */
static void break_chains(struct budget *budget)
{
	budget->nmis += budget->nmis_per_charge;
	if (budget->nmis % CHAIN_NMIS)
		return;
	if (irq_work_is_pending(&budget->progress))
		at_throttle_raise_floor(&budget->total);
	else if (budget->nmis % NMIS_PER_CHAIN_CHECK == CHAIN_NMIS)
		irq_work_queue(&budget->progress);
}

/*
 * The NMIs since the last timed one are taken to have cost what the quicker of the two did, so that
 * a stall, such as an SMI, is charged once and not for each of them.
 */
void at_budget_charge_nmi(struct budget *budget, u64 start, u64 taken)
{
	u64 now = rdtsc(), cycles = min(now - start, budget->stall_cycles) + budget->nmi_cycles;
	u32 untimed = budget->nmis_per_charge - 1;

	charge(budget, now, cycles + untimed * min(cycles, budget->last_timed_cycles), taken);
	budget->last_timed_cycles = cycles;
	budget->untimed_nmis = untimed;
	break_chains(budget);
}

static void charge_both(struct budget *budget, u64 cycles)
{
	u64 now = rdtsc();

	at_throttle_charge(&budget->total, now, cycles);
	at_throttle_charge(&budget->restarts, now, cycles * RESTART_PARTS);
}

void at_budget_charge_restart(struct budget *budget)
{
	charge_both(budget, budget->restart_cycles);
}

/* Lets the levels fall although nothing is being spent. */
void at_budget_refresh(struct budget *budget)
{
	charge_both(budget, 0);
}
