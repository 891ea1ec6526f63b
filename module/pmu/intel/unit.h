/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's PEBS counters and buffer. unit.c gets them from perf, counters.c drives the counters,
 * pebs.c drains the buffer, and records.c makes the samples.
 */
#ifndef ADDRTRACE_INTEL_UNIT_H
#define ADDRTRACE_INTEL_UNIT_H

#include <asm/intel_ds.h>
#include <asm/perf_event.h>

#include "pmu/intel/interval.h"
#include "pmu/intel/plan.h"
#include "sampling/collect.h"

/* More counters than any core has. */
#define PEBS_MAX_BLOCKERS 24

/* More general counters than any core can use for PEBS. */
#define PEBS_COUNTER_BITS 10

#define PEBS_RING_BITS (ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS)

struct pebs_counter {
	struct perf_event *lease;
	u64 bit; /* its place in a record's counter bitmap; zero for a counter not in use */
	u64 rings; /* the privilege bits of its event select register */
	u64 overflow; /* the value at which it overflows */
	struct pebs_intervals intervals;
};

struct pebs_unit {
	struct pebs_program program;
	struct pebs_counter counters[PEBS_MAX_COUNTERS];
	struct debug_store *store;
	u64 threshold;
	u64 pebs_enable;
	u64 ns_per_cycle; /* in units of 2^-32 */
	u64 random;
	struct pebs_tracking tracking;
	bool running;
	u8 counter_sets[1 << PEBS_COUNTER_BITS]; /* by the low bits of a record's counter bitmap */
	u32 records[COUNTER_SETS]; /* of the batch that is being taken */
	u64 accesses[COUNTER_SETS][2]; /* see decode_access() */
	struct perf_event *helper;
	struct perf_event *blockers[PEBS_MAX_BLOCKERS];
};

static inline struct pebs_unit *at_pebs_unit(struct sampler *sampler)
{
	return (struct pebs_unit *)sampler->unit;
}

static inline u64 at_pebs_record_size(const struct pebs_unit *unit)
{
	return unit->program.layout.words * sizeof(u64);
}

void at_pebs_read_facts(struct cpu_facts *facts);
bool at_pebs_kernel_is_ready(const struct cpu_facts *facts, unsigned int cpu);
int at_pebs_acquire(struct sampler *sampler, const struct cpu_facts *facts,
		    struct refusal *refusal);
void at_pebs_release(struct sampler *sampler);
bool at_pebs_is_ours(const struct pebs_unit *unit);

void at_pebs_start_counters(struct pebs_unit *unit);
void at_pebs_stop_counters(struct pebs_unit *unit);
void at_pebs_init_counters(struct pebs_unit *unit, u32 period);
void at_pebs_rescale_counters(struct pebs_unit *unit, u32 period);
void at_pebs_restart_counters(struct pebs_unit *unit);
void at_pebs_advance_counters(struct pebs_unit *unit);
void at_pebs_write_reloads(const struct pebs_unit *unit);

void at_pebs_take_records(struct sampler *sampler, const u64 *records, size_t count);

#endif
