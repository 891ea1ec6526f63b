// SPDX-License-Identifier: GPL-2.0
/*
 * The PEBS assist. It reads the DS area anew each time, and reaches it and the buffer through the
 * page tables in force, so memory that user space's tables lack is missed as on a processor.
 */
#include "pmu.h"

#include "../nmi.h"
#include "../paging.h"

#include <inttypes.h>

#define FULL_ODDS  4
#define STUCK_ODDS 256

/* Up to format 4. */
struct debug_store {
	uint64_t branch_trace[4];
	uint64_t base, index, maximum, threshold;
	uint64_t reload[COUNTERS];
};

static void name_events(struct pmu *pmu, unsigned int group, struct sample *sample)
{
	const struct counter *counter;
	size_t length = 0;

	while ((counter = take_counter(pmu, &group)))
		length += snprintf(sample->event + length, sizeof(sample->event) - length, "%s%04x",
				   length ? "," : "", (uint16_t)counter->select);
}

static void disarm(struct pmu *pmu, unsigned int group, const struct debug_store *ds)
{
	struct counter *counter;

	while ((counter = take_counter(pmu, &group))) {
		counter->armed = false;
		if (ds) {
			counter->value = ds->reload[counter - pmu->counters];
			counter->value -= mode_on(MODE_OFF_BY_ONE);
			counter->value &= COUNTER_MASK;
			pmu->status &= ~BIT(counter->bit);
		}
	}
}

static void conclude(struct cpu *cpu, const struct sample *sample, enum stat_id fate)
{
	cpu->stats[fate]++;
	log_count(cpu, sample);
	log_sample(cpu, sample, fate == STAT_PEBS_WRITTEN ? "written" : "dropped");
}

/* A counter that stays armed tries again at each event, but only one record was due. */
static void skip(struct cpu *cpu, struct pmu *pmu, unsigned int group, const struct sample *sample)
{
	unsigned int left = group;
	struct counter *counter;
	bool first = false;

	while ((counter = take_counter(pmu, &left))) {
		first |= !counter->blocked;
		counter->blocked = true;
	}
	if (first)
		conclude(cpu, sample, STAT_PEBS_DROPPED);
	if (mode_on(MODE_RUNS_ON))
		disarm(pmu, group, NULL);
	pmi_release(cpu);
}

static void reach_threshold(struct cpu *cpu, struct pmu *pmu, const struct debug_store *ds,
			    size_t size)
{
	bool first = !(pmu->status & STATUS_THRESHOLD), batched = ds->threshold > ds->base + size;

	pmu->status |= STATUS_THRESHOLD;
	if (first && batched && mode_strikes(cpu, MODE_FULL, FULL_ODDS))
		pmi_withhold(cpu, STATUS_THRESHOLD);
	else if (!(pmu->withheld & STATUS_THRESHOLD) && !nmi_goes_astray(cpu))
		pmi_raise(cpu);
}

static bool append(const struct pmu *pmu, const struct x86_hook_registers *registers,
		   struct debug_store *ds, const uint64_t *words, size_t size)
{
	if (!paging_write(registers, ds->index, words, size))
		return false;
	ds->index += size;
	return paging_write(registers, pmu->ds_area + offsetof(struct debug_store, index),
			    &ds->index, sizeof(ds->index));
}

/* Far faster than an interrupt could come. */
static void repeat_until_full(const struct pmu *pmu, const struct x86_hook_registers *registers,
			      struct debug_store *ds, const uint64_t *words, size_t size)
{
	while (ds->maximum - ds->index >= size && append(pmu, registers, ds, words, size))
		;
}

/* A processor would take a page fault that the kernel cannot survive, or corrupt memory. */
static void crash(struct cpu *cpu, unsigned int group, const struct op *op, const char *what,
		  uint64_t address)
{
	log_violation(cpu, "PEBS in ring %u with CR3 0x%" PRIx64 ": %s at 0x%" PRIx64, op->ring,
		      op->cr3, what, address);
	disarm(&pmus[cpu->index], group, NULL);
}

void pebs_assist(struct cpu *cpu, unsigned int group, struct sample *sample)
{
	struct pmu *pmu = &pmus[cpu->index];
	struct x86_hook_registers registers;
	uint64_t words[RECORD_MAX_WORDS];
	struct debug_store ds;
	struct op reported;
	size_t size;

	op_identify(cpu, &sample->op, &registers);
	op_leak(cpu, &sample->op, &sample->note);
	reported = op_reported(cpu, &sample->op);
	name_events(pmu, group, sample);
	sample->tsc = qemu_x86_tsc(cpu->hook);
	size = record_build(cpu, group, &reported, &registers, sample, words);

	if (!paging_read(&registers, pmu->ds_area, &ds, sizeof(ds))) {
		crash(cpu, group, &sample->op, "the DS area is not mapped", pmu->ds_area);
	} else if (ds.index < ds.base) {
		crash(cpu, group, &sample->op, "the index is below the buffer", ds.index);
	} else if (ds.index > ds.maximum || ds.maximum - ds.index < size) {
		skip(cpu, pmu, group, sample);
	} else if (!append(pmu, &registers, &ds, words, size)) {
		crash(cpu, group, &sample->op, "the buffer or its index is not writable", ds.index);
	} else {
		if (mode_strikes(cpu, MODE_STUCK_COUNTER, STUCK_ODDS))
			repeat_until_full(pmu, &registers, &ds, words, size);
		disarm(pmu, group, &ds);
		conclude(cpu, sample, STAT_PEBS_WRITTEN);
		if (ds.index >= ds.threshold)
			reach_threshold(cpu, pmu, &ds, size);
	}
}
