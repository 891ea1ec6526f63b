// SPDX-License-Identifier: GPL-2.0
/* The performance interrupt. */
#include "pmu.h"

#include "../nmi.h"

#define WITHHOLD_NS 50000000

void pmi_raise(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];
	uint32_t *lvt = qemu_x86_performance_lvt(cpu->hook);

	if (nmi_signal(cpu, *lvt)) {
		*lvt |= LVT_MASKED;
		cpu->stats[STAT_NMIS_MERGED] += pmu->withheld && (pmu->status & ~pmu->withheld);
	}
	pmu->withheld = 0;
}

void pmi_withhold(struct cpu *cpu, uint64_t status)
{
	struct pmu *pmu = &pmus[cpu->index];

	if (!pmu->withheld)
		pmu->withheld_until_ns = qemu_x86_clock_ns(cpu->hook) + WITHHOLD_NS;
	pmu->withheld |= status;
	qemu_x86_wake_at(cpu->hook, pmu->withheld_until_ns);
}

/* A handler that runs anyway sees the status for itself. */
void pmi_release(struct cpu *cpu)
{
	if (pmus[cpu->index].withheld && !nmi_in_handler(cpu))
		pmi_raise(cpu);
}

void pmi_review(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];

	if (!pmu->withheld)
		return;
	if (qemu_x86_clock_ns(cpu->hook) >= pmu->withheld_until_ns) {
		pmi_release(cpu);
		pmu->withheld_until_ns += WITHHOLD_NS;
	}
	qemu_x86_wake_at(cpu->hook, pmu->withheld_until_ns);
}
