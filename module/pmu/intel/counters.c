// SPDX-License-Identifier: GPL-2.0
/* Starting and stopping the PEBS counters, and setting their counts and reload values. */
#include "compat.h"
#include "lcg.h"
#include "pmu/intel/unit.h"
#include "pmu/lease.h"

/*
 * The counters are stopped in their event select registers. perf sets GLOBAL_CTRL again after any
 * NMI, and a counter that overflows with PEBS_ENABLE clear misses its reload.
 *
 * perf rewrites those registers from hw.config when it reschedules, so a stopped counter's ring
 * bits are cleared there too. While perf has a lease stopped, its register is not ours to write.
 */
static void write_select(const struct perf_event *lease, u64 enable)
{
	if (lease->state == PERF_EVENT_STATE_ACTIVE && !(lease->hw.state & PERF_HES_STOPPED))
		native_wrmsrq(lease->hw.config_base, lease->hw.config | enable);
}

void at_pebs_start_counters(struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++) {
		struct pebs_counter *counter = &unit->counters[i];

		/* perf may have set the enable bit since, and nothing else may change under it. */
		write_select(counter->lease, 0);
		counter->lease->hw.config |= counter->rings;
		write_select(counter->lease, ARCH_PERFMON_EVENTSEL_ENABLE);
	}
}

void at_pebs_stop_counters(struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++) {
		write_select(unit->counters[i].lease, 0);
		unit->counters[i].lease->hw.config &= ~PEBS_RING_BITS;
	}
}

/* The core reads its word after each record. On most counters, an overflow only arms the record. */
void at_pebs_write_reloads(const struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++) {
		const struct pebs_counter *counter = &unit->counters[i];
		u32 skid = !(unit->program.exact_counters & counter->bit);

		WRITE_ONCE(unit->store->pebs_event_reset[__ffs(counter->bit)],
			   counter->overflow - (counter->intervals.length - skid));
	}
}

/* The counter is stopped. Older cores take only 32 bits of the value, and extend their sign. */
static void write_count(const struct pebs_counter *counter, u64 events_left)
{
	native_wrmsrq(counter->lease->hw.event_base,
		      counter->overflow - clamp_t(u64, events_left, 1, S32_MAX));
}

static void set_mean(struct pebs_unit *unit, unsigned int i, u32 period)
{
	u32 mean = min_t(u64, (u64)period << unit->program.shifts[i], S32_MAX);

	at_pebs_intervals_init(&unit->counters[i].intervals, mean, &unit->random);
}

/*
 * The stopped counters begin at a random point of an interval. So the first event has the same
 * chance as any other, and a program that is shorter than the period has its fair chance too.
 */
void at_pebs_restart_counters(struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++)
		write_count(&unit->counters[i],
			    1 + at_lcg_below(&unit->random, unit->counters[i].intervals.length));
}

void at_pebs_init_counters(struct pebs_unit *unit, u32 period)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++)
		set_mean(unit, i, period);
	at_pebs_write_reloads(unit);
	at_pebs_restart_counters(unit);
}

/*
 * The next record will have the new weight, so what is left of each stopped counter's interval is
 * scaled too. A counter that has overflowed already reads as a small number, and is left alone.
 */
void at_pebs_rescale_counters(struct pebs_unit *unit, u32 period)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++) {
		struct pebs_counter *counter = &unit->counters[i];
		u64 left = counter->overflow - native_rdmsrq(counter->lease->hw.event_base);
		u32 old_length = counter->intervals.length;

		set_mean(unit, i, period);
		if (left <= U32_MAX)
			write_count(counter, left * counter->intervals.length / old_length);
	}
	at_pebs_write_reloads(unit);
}

/* Chooses the next intervals, once the records of a batch have been counted. */
void at_pebs_advance_counters(struct pebs_unit *unit)
{
	unsigned int i, set;

	for (i = 0; i < unit->program.counters; i++) {
		u32 records = 0;

		for (set = BIT(i); set < BIT(unit->program.counters); set = (set + 1) | BIT(i))
			records += unit->records[set];
		at_pebs_intervals_advance(&unit->counters[i].intervals, records, &unit->random);
	}
	memset(unit->records, 0, sizeof(unit->records));
}
