// SPDX-License-Identifier: GPL-2.0
/* The core PMU as software sees it: MSRs and RDPMC. */
#include "pmu.h"

#include "../nmi.h"

#include <inttypes.h>

#define MSR_COUNTER	      0x0c1
#define MSR_FORCE_ABORT	      0x10f
#define MSR_SELECT	      0x186
#define MSR_MISC_ENABLE	      0x1a0
#define MSR_OFFCORE_0	      0x1a6
#define MSR_OFFCORE_1	      0x1a7
#define MSR_DEBUG_CONTROL     0x1d9
#define MSR_FIXED_COUNTER     0x309
#define MSR_METRICS	      0x329
#define MSR_CAPABILITIES      0x345
#define MSR_FIXED_CONTROL     0x38d
#define MSR_STATUS	      0x38e
#define MSR_GLOBAL_CONTROL    0x38f
#define MSR_ACKNOWLEDGE	      0x390
#define MSR_PEBS_ENABLE	      0x3f1
#define MSR_DATA_CONFIG	      0x3f2
#define MSR_LATENCY_THRESHOLD 0x3f6
#define MSR_FRONTEND	      0x3f7
#define MSR_WIDE_COUNTER      0x4c1
#define MSR_DS_AREA	      0x600

#define MISC_FAST_STRINGS BIT(0)
#define MISC_PMU	  BIT(7)
#define MISC_NO_BTS	  BIT(11)
#define MISC_NO_PEBS	  BIT(12)

#define GLOBAL_METRICS	     BIT(48)
#define STATUS_OTHERS	     (GLOBAL_METRICS | BIT(55) | BITS(63, 58))
#define DATA_CONFIG_WRITABLE (BITS(3, 0) | BITS(31, 24))
#define FIXED_ADAPTIVE_BITS  0x111100000000ULL
#define RDPMC_METRICS	     BIT(29)
#define RDPMC_FIXED	     BIT(30)

/* A register that is no more than storage, as far as reading and writing go. */
struct msr {
	uint64_t *storage; /* NULL if this processor lacks it */
	uint64_t writable;
	struct counter *counter; /* that it belongs to */
};

struct pmu pmus[MAX_CPUS];

static bool adaptive(void)
{
	return processor->format >= FIRST_ADAPTIVE_FORMAT;
}

/* Linux takes a hybrid's big cores to have the top-down metrics, whatever they announce. */
static bool has_metrics(const struct pmu *pmu)
{
	return processor->odd && pmu->core == processor->even;
}

static uint64_t counter_bits(const struct core *core)
{
	return (BIT(core->general) - 1) | (BIT(core->fixed) - 1) << FIRST_FIXED_BIT;
}

static uint64_t writable_pebs_enable(const struct core *core)
{
	uint64_t general = BIT(core->general) - 1;

	if (adaptive())
		return counter_bits(core);
	return general | general << FIRST_FIXED_BIT |
	       (processor->format == 1 ? PEBS_PRECISE_STORE : 0);
}

static uint64_t writable_fixed_control(const struct core *core)
{
	uint64_t fields = BIT(FIXED_FIELD_BITS * core->fixed) - 1;

	return fields | (adaptive() ? FIXED_ADAPTIVE_BITS & fields << FIRST_FIXED_BIT : 0);
}

static struct counter *general_counter(struct pmu *pmu, uint32_t n)
{
	return n < pmu->core->general ? &pmu->counters[n] : NULL;
}

static struct counter *fixed_counter(struct pmu *pmu, uint32_t n)
{
	return n < pmu->core->fixed ? &pmu->counters[GENERAL_COUNTERS + n] : NULL;
}

static struct msr value_of(struct counter *counter, uint64_t writable)
{
	return (struct msr){ counter ? &counter->value : NULL, writable, counter };
}

static struct msr select_of(struct counter *counter)
{
	uint64_t writable = BITS(33, 0) | (adaptive() ? SELECT_ADAPTIVE : 0);

	return (struct msr){ counter ? &counter->select : NULL, writable, counter };
}

static struct msr plain(uint64_t *storage, uint64_t writable)
{
	return (struct msr){ storage, writable, NULL };
}

/* Returns false for an MSR that is not the PMU's. */
static bool find_counter_msr(struct pmu *pmu, uint32_t number, struct msr *msr)
{
	if (number - MSR_COUNTER < GENERAL_COUNTERS)
		*msr = value_of(general_counter(pmu, number - MSR_COUNTER), ~0ULL);
	else if (number - MSR_WIDE_COUNTER < GENERAL_COUNTERS)
		*msr = value_of(general_counter(pmu, number - MSR_WIDE_COUNTER), COUNTER_MASK);
	else if (number - MSR_FIXED_COUNTER < FIXED_COUNTERS)
		*msr = value_of(fixed_counter(pmu, number - MSR_FIXED_COUNTER), COUNTER_MASK);
	else if (number - MSR_SELECT < GENERAL_COUNTERS)
		*msr = select_of(general_counter(pmu, number - MSR_SELECT));
	else
		return false;
	return true;
}

static bool find_msr(struct pmu *pmu, uint32_t number, struct msr *msr)
{
	static uint64_t zero;
	const struct core *core = pmu->core;

	switch (number) {
	case MSR_FORCE_ABORT:
		*msr = plain(core->can_force_abort ? &pmu->force_abort : NULL, BIT(0));
		return true;
	case MSR_MISC_ENABLE:
		*msr = plain(&pmu->misc_enable, ~0ULL);
		return true;
	case MSR_OFFCORE_0:
	case MSR_OFFCORE_1:
		*msr = plain(&pmu->offcore[number - MSR_OFFCORE_0], ~0ULL);
		return true;
	case MSR_DEBUG_CONTROL:
		*msr = plain(&pmu->debug_control, BITS(15, 0));
		return true;
	case MSR_METRICS:
		*msr = plain(has_metrics(pmu) ? &pmu->metrics : NULL, ~0ULL);
		return true;
	case MSR_CAPABILITIES:
		*msr = plain(&pmu->capabilities, 0);
		return true;
	case MSR_FIXED_CONTROL:
		*msr = plain(&pmu->fixed_control, writable_fixed_control(core));
		return true;
	case MSR_STATUS:
		*msr = plain(&pmu->status, 0);
		return true;
	case MSR_GLOBAL_CONTROL:
		*msr = plain(&pmu->global_control,
			     counter_bits(core) | (has_metrics(pmu) ? GLOBAL_METRICS : 0));
		return true;
	case MSR_ACKNOWLEDGE:
		*msr = plain(&zero, counter_bits(core) | STATUS_OTHERS);
		return true;
	case MSR_PEBS_ENABLE:
		*msr = plain(&pmu->pebs_enable, writable_pebs_enable(core));
		return true;
	case MSR_DATA_CONFIG:
		*msr = plain(adaptive() ? &pmu->data_config : NULL, DATA_CONFIG_WRITABLE);
		return true;
	case MSR_LATENCY_THRESHOLD:
		*msr = plain(&pmu->latency_threshold, BITS(15, 0));
		return true;
	case MSR_FRONTEND:
		*msr = plain(&pmu->frontend, ~0ULL);
		return true;
	case MSR_DS_AREA:
		*msr = plain(&pmu->ds_area, ~0ULL);
		return true;
	default:
		return find_counter_msr(pmu, number, msr);
	}
}

static enum x86_hook_result intel_rdmsr(struct cpu *cpu, uint32_t number, uint64_t *value)
{
	struct msr msr;

	if (!find_msr(&pmus[cpu->index], number, &msr))
		return X86_HOOK_PASS;
	if (!msr.storage)
		return X86_HOOK_FAULT;
	counters_settle(cpu);
	*value = *msr.storage;
	if (number == MSR_STATUS && *value)
		nmi_justify(cpu);
	return X86_HOOK_DONE;
}

static bool canonical(uint64_t address)
{
	return !(address & KERNEL_HALF) || address >= KERNEL_HALF;
}

static void write_counter(struct cpu *cpu, struct msr *msr, uint32_t number, uint64_t value)
{
	struct counter *counter = msr->counter;
	bool is_value = msr->storage == &counter->value;

	/* One that counts only ring 3 stands still while the kernel writes to it. */
	if (counter->running && counter->precise && (counter->select & SELECT_KERNEL) &&
	    (is_value || (value ^ counter->select) & ~SELECT_ENABLE))
		log_violation(cpu, "MSR 0x%x of a running PEBS counter was set to 0x%" PRIx64,
			      number, value);
	if (is_value)
		counter->armed = false;
	if (number - MSR_COUNTER < GENERAL_COUNTERS)
		value = (int32_t)value & COUNTER_MASK;
	*msr->storage = value;
}

static enum x86_hook_result intel_wrmsr(struct cpu *cpu, uint32_t number, uint64_t value)
{
	struct pmu *pmu = &pmus[cpu->index];
	struct msr msr;

	if (!find_msr(pmu, number, &msr))
		return X86_HOOK_PASS;
	if (!msr.storage || !msr.writable || (value & ~msr.writable) ||
	    (number == MSR_DS_AREA && !canonical(value)))
		return X86_HOOK_FAULT;

	counters_settle(cpu);
	if (msr.counter) {
		write_counter(cpu, &msr, number, value);
	} else if (number == MSR_ACKNOWLEDGE) {
		pmu->status &= ~value;
		pmu->withheld &= ~value;
	} else if (number == MSR_MISC_ENABLE) {
		pmu->misc_enable = (value & ~(MISC_NO_PEBS | MISC_NO_BTS)) | MISC_PMU;
	} else {
		*msr.storage = value;
	}
	counters_configure(cpu);
	pmi_release(cpu);
	return X86_HOOK_DONE;
}

static enum x86_hook_result intel_rdpmc(struct cpu *cpu, uint32_t index, uint64_t *value)
{
	struct pmu *pmu = &pmus[cpu->index];
	const struct counter *counter = general_counter(pmu, index) ?:
						fixed_counter(pmu, index - RDPMC_FIXED);

	if (index == RDPMC_METRICS && has_metrics(pmu)) {
		*value = pmu->metrics;
		return X86_HOOK_DONE;
	}
	if (!counter)
		return X86_HOOK_FAULT;
	counters_settle(cpu);
	*value = counter->value;
	return X86_HOOK_DONE;
}

/* INIT leaves MSRs as they are; QEMU masks the LVT entry. */
static void intel_reset(struct cpu *cpu, bool init)
{
	struct pmu *pmu = &pmus[cpu->index];

	if (init) {
		pmu->withheld = 0;
		counters_configure(cpu);
		return;
	}
	*pmu = (struct pmu){
		.core = intel_core(cpu),
		.capabilities = intel_capabilities(),
		/* BTS is not modelled, but on a core without it perf claims every NMI. */
		.misc_enable = MISC_FAST_STRINGS | MISC_PMU,
	};
	for (unsigned int i = 0; i < COUNTERS; i++)
		pmu->counters[i].bit = i < GENERAL_COUNTERS ?
					       i :
					       FIRST_FIXED_BIT + i - GENERAL_COUNTERS;
}

static void intel_print_registers(struct cpu *cpu, FILE *out)
{
	const struct pmu *pmu = &pmus[cpu->index];
	char name[] = "select0";

	cpu_print_register(cpu, out, "global_ctrl", pmu->global_control);
	cpu_print_register(cpu, out, "global_status", pmu->status);
	cpu_print_register(cpu, out, "fixed_ctrl", pmu->fixed_control);
	cpu_print_register(cpu, out, "pebs_enable", pmu->pebs_enable);
	cpu_print_register(cpu, out, "pebs_data_cfg", pmu->data_config);
	cpu_print_register(cpu, out, "ld_lat", pmu->latency_threshold);
	cpu_print_register(cpu, out, "ds_area", pmu->ds_area);
	cpu_print_register(cpu, out, "tsx_force_abort", pmu->force_abort);
	cpu_print_register(cpu, out, "lvt", *qemu_x86_performance_lvt(cpu->hook));
	for (unsigned int i = 0; i < pmu->core->general; i++, name[sizeof(name) - 2]++)
		cpu_print_register(cpu, out, name, pmu->counters[i].select);
}

static const char *intel_busy(struct cpu *cpu)
{
	if (cpu->sampling)
		return "it counts accesses";
	return pmus[cpu->index].pebs_enable ? "PEBS is enabled" : NULL;
}

const struct unit intel_unit = {
	.select = intel_select,
	.reset = intel_reset,
	.cpuid = intel_cpuid,
	.rdmsr = intel_rdmsr,
	.wrmsr = intel_wrmsr,
	.block = counters_block,
	.access = counters_access,
	.settle = counters_review,
	.print_registers = intel_print_registers,
	.busy = intel_busy,
	.rdpmc = intel_rdpmc,
};
