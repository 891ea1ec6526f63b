/* SPDX-License-Identifier: GPL-2.0 */
/* What the emulator counts on each CPU. docs/emulator.md says what each means. */
#ifndef EMULATOR_STATS_H
#define EMULATOR_STATS_H

#include <stdbool.h>
#include <stdio.h>

enum stat_id {
	STAT_INSTRUCTIONS,
	STAT_USER_INSTRUCTIONS,
	STAT_NMI_INSTRUCTIONS,
	STAT_MSR_READS,
	STAT_MSR_WRITES,
	STAT_MSR_FAULTS,
	STAT_RDPMCS,
	STAT_NMIS,
	STAT_PMU_NMIS,
	STAT_PMU_NMIS_UNCLAIMED,
	STAT_FOREIGN_NMIS,
	STAT_FOREIGN_NMIS_CLAIMED,
	STAT_NMIS_LATE,
	STAT_NMIS_MERGED,
	STAT_NMIS_LOST,
	STAT_SAMPLES,
	STAT_MEMORY_SAMPLES,
	STAT_IBS_READ,
	STAT_IBS_ERASED,
	STAT_IBS_ABORTED,
	STAT_IBS_FILTERED,
	STAT_IBS_BAD_PERIODS,
	STAT_PEBS_WRITTEN,
	STAT_PEBS_DROPPED,
	STAT_PEBS_MISCONFIGURED,
	STAT_CYCLE_OVERFLOWS,
	STAT_COUNT,
};

void stats_reset(void);
void stats_print(FILE *out);
/* For one CPU, or all if @cpu is negative. Returns false for an unknown name. */
bool stats_print_one(FILE *out, const char *name, int cpu);

#endif
