// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include <inttypes.h>
#include <string.h>

static const char *const names[STAT_COUNT] = {
	[STAT_INSTRUCTIONS] = "instructions",
	[STAT_USER_INSTRUCTIONS] = "user_instructions",
	[STAT_NMI_INSTRUCTIONS] = "nmi_instructions",
	[STAT_MSR_READS] = "msr_reads",
	[STAT_MSR_WRITES] = "msr_writes",
	[STAT_MSR_FAULTS] = "msr_faults",
	[STAT_RDPMCS] = "rdpmcs",
	[STAT_NMIS] = "nmis",
	[STAT_PMU_NMIS] = "pmu_nmis",
	[STAT_PMU_NMIS_UNCLAIMED] = "pmu_nmis_unclaimed",
	[STAT_FOREIGN_NMIS] = "foreign_nmis",
	[STAT_FOREIGN_NMIS_CLAIMED] = "foreign_nmis_claimed",
	[STAT_NMIS_LATE] = "nmis_late",
	[STAT_NMIS_MERGED] = "nmis_merged",
	[STAT_NMIS_LOST] = "nmis_lost",
	[STAT_SAMPLES] = "samples",
	[STAT_MEMORY_SAMPLES] = "memory_samples",
	[STAT_IBS_READ] = "ibs_read",
	[STAT_IBS_ERASED] = "ibs_erased",
	[STAT_IBS_ABORTED] = "ibs_aborted",
	[STAT_IBS_FILTERED] = "ibs_filtered",
	[STAT_IBS_BAD_PERIODS] = "ibs_bad_periods",
	[STAT_PEBS_WRITTEN] = "pebs_written",
	[STAT_PEBS_DROPPED] = "pebs_dropped",
	[STAT_PEBS_MISCONFIGURED] = "pebs_misconfigured",
	[STAT_CYCLE_OVERFLOWS] = "cycle_overflows",
};

/* Only its own thread writes a CPU's counts, so a reset moves the origin instead. */
static uint64_t origin[MAX_CPUS][STAT_COUNT];

static uint64_t since_power_on(const struct cpu *cpu, enum stat_id id)
{
	if (id == STAT_INSTRUCTIONS)
		return cpu->hook->instructions;
	if (id == STAT_USER_INSTRUCTIONS)
		return cpu->hook->user_instructions;
	return cpu->stats[id];
}

static uint64_t since_reset(unsigned int cpu, enum stat_id id)
{
	uint64_t count = since_power_on(&cpus[cpu], id);

	/* A fault takes back instructions that another CPU's reset may have seen. */
	return count > origin[cpu][id] ? count - origin[cpu][id] : 0;
}

static uint64_t total(enum stat_id id)
{
	uint64_t sum = 0;

	for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
		sum += since_reset(cpu, id);
	return sum;
}

void stats_reset(void)
{
	for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
		for (int id = 0; id < STAT_COUNT; id++)
			origin[cpu][id] = since_power_on(&cpus[cpu], id);
}

void stats_print(FILE *out)
{
	for (int id = 0; id < STAT_COUNT; id++) {
		fprintf(out, "%s %" PRIu64, names[id], total(id));
		for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
			fprintf(out, " %" PRIu64, since_reset(cpu, id));
		fputc('\n', out);
	}
}

bool stats_print_one(FILE *out, const char *name, int cpu)
{
	for (int id = 0; id < STAT_COUNT; id++) {
		if (!strcmp(name, names[id])) {
			fprintf(out, "%" PRIu64 "\n", cpu < 0 ? total(id) : since_reset(cpu, id));
			return true;
		}
	}
	return false;
}
