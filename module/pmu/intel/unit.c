// SPDX-License-Identifier: GPL-2.0
/*
 * The core writes PEBS records through whatever page tables are loaded. Under page-table isolation
 * the user tables hold only the CPU entry area, where perf alone can map a buffer. So the leases
 * are real precise events: perf maps its buffer, programs the counters, applies errata and tells
 * KVM. We then own the buffer's index and threshold, and empty it before perf looks.
 */
#include <linux/log2.h>
#include <linux/random.h>
#include <asm/cpu_entry_area.h>
#include <asm/tsc.h>

#include "compat.h"
#include "pmu/intel/unit.h"
#include "pmu/lease.h"

/* Every core can count instructions precisely. */
#define EVENT_INSTRUCTIONS 0x00c0
#define EVENT_BRANCHES	   0x00c4

/* Each fixed counter's field in their common control register. */
#define FIXED_CONTROL_BITS 4
#define FIXED_RINGS	   0x3
#define FIXED_INTERRUPT	   0x8

/* One event for each fixed counter there may be. */
static const u16 fixed_events[] = {
	0x0300, /* reference cycles */
	0x0400, /* top-down slots */
	EVENT_INSTRUCTIONS,
	0x003c, /* core cycles */
	0x0073, /* top-down on Atom cores: bad speculation, */
	0x019c, /* front-end bound */
	0x02c2, /* and retiring */
};

static u64 read_msr_or_zero(u32 msr)
{
	u64 value;

	return rdmsrq_safe(msr, &value) ? 0 : value;
}

void at_pebs_read_facts(struct cpu_facts *facts)
{
	if (!boot_cpu_has(X86_FEATURE_PDCM))
		return;
	facts->misc_enable = read_msr_or_zero(MSR_IA32_MISC_ENABLE);
	facts->perf_capabilities = read_msr_or_zero(MSR_IA32_PERF_CAPABILITIES);
}

/* Each core type of a hybrid has a PMU of its own, which a generic event finds. */
static long pmu_type(unsigned int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .exclude_guest = 1 };
	struct perf_event *event;
	long type;

	if (!boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return PERF_TYPE_RAW;
	event = at_lease_create(&attr, cpu, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	type = event->pmu->type;
	at_lease_release(&event);
	return type;
}

/*
 * A fixed period makes the core reload the counter, ADDR selects the memory group, and RAW keeps
 * perf from draining the buffer at context switches.
 */
static struct perf_event_attr precise_attr(u32 type, u16 code, u32 period, unsigned int format)
{
	return (struct perf_event_attr){
		.type = type,
		.config = code,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW,
		.precise_ip = format >= FORMAT_FIRST_EXACT_IP ? 2 : 1,
		.exclude_guest = 1,
	};
}

bool at_pebs_kernel_is_ready(const struct cpu_facts *facts, unsigned int cpu)
{
	long type = pmu_type(cpu);
	struct perf_event_attr attr = precise_attr(type, EVENT_INSTRUCTIONS, S32_MAX,
						   PEBS_FORMAT(facts->perf_capabilities));
	struct perf_event *event = type < 0 ? ERR_PTR(type) : at_lease_create(&attr, cpu, NULL);

	/* A lack of memory says nothing against the kernel. */
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM;
	at_lease_release(&event);
	return true;
}

/* An older pinned event that is enabled later outranks a lease, and so can share our buffer. */
bool at_pebs_is_ours(const struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < unit->program.counters; i++) {
		const struct pebs_counter *counter = &unit->counters[i];

		if (at_lease_is_lost(counter->lease) ||
		    BIT_ULL(counter->lease->hw.idx) != counter->bit)
			return false;
	}
	return !(native_rdmsrq(MSR_IA32_PEBS_ENABLE) & ~unit->pebs_enable);
}

/* Returns the lease or an ERR_PTR(). With @rings, it counts nothing until those are put back. */
static struct perf_event *take_lease(struct sampler *sampler, struct perf_event_attr *attr,
				     u64 *rings)
{
	struct perf_event *lease = at_lease_create(attr, sampler->cpu, &sampler->stolen);

	if (IS_ERR(lease))
		return lease;
	if (rings) {
		*rings = lease->hw.config & PEBS_RING_BITS;
		lease->hw.config &= ~PEBS_RING_BITS;
	}
	if (at_lease_enable(lease))
		return lease;
	at_lease_release(&lease);
	return ERR_PTR(-EBUSY);
}

static int take_counters(struct sampler *sampler, u32 type)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);
	const struct pebs_program *program = &unit->program;
	bool user_only = !(sampler->flags & ADDRTRACE_FLAG_KERNEL);
	struct perf_event_attr attr;
	struct perf_event *lease;
	unsigned int i;

	if (program->helper) {
		attr = (struct perf_event_attr){ .type = type,
						 .config = program->helper,
						 .exclude_kernel = user_only,
						 .exclude_guest = 1 };
		lease = take_lease(sampler, &attr, NULL);
		if (IS_ERR(lease))
			return PTR_ERR(lease);
		unit->helper = lease;
	}
	for (i = 0; i < program->counters; i++) {
		attr = precise_attr(type, program->codes[i], sampler->plan.period, program->format);
		attr.config1 = i == program->latency_counter ? program->latency_threshold : 0;
		attr.exclude_kernel = user_only;
		lease = take_lease(sampler, &attr, &unit->counters[i].rings);
		if (IS_ERR(lease))
			return PTR_ERR(lease);
		unit->counters[i].lease = lease;
	}
	return 0;
}

/* On some Skylake cores, perf makes every TSX transaction abort while it uses counter 3. */
static bool transactions_abort(void)
{
	return boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	       (read_msr_or_zero(MSR_TSX_FORCE_ABORT) & MSR_TFA_RTM_FORCE_ABORT);
}

/* Returns the lease or an ERR_PTR(). Leaves a counter free if its use aborts transactions. */
static struct perf_event *take_blocker(struct sampler *sampler, u32 type, u16 code)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = code,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};
	bool aborted_before = transactions_abort();
	struct perf_event *lease = take_lease(sampler, &attr, NULL);

	if (IS_ERR(lease) || aborted_before || !transactions_abort())
		return lease;
	at_lease_release(&lease);
	return ERR_PTR(-EBUSY);
}

/* A CPU has one PEBS buffer, so no other precise event may find a counter. These count nothing. */
static int block_other_counters(struct sampler *sampler, u32 type)
{
	struct perf_event **blockers = at_pebs_unit(sampler)->blockers;
	unsigned int i;

	for (i = 0; i < PEBS_MAX_BLOCKERS; i++) {
		bool is_fixed = i < ARRAY_SIZE(fixed_events);
		struct perf_event *lease =
			take_blocker(sampler, type, is_fixed ? fixed_events[i] : EVENT_BRANCHES);

		if (lease == ERR_PTR(-ENOMEM))
			return -ENOMEM;
		if (!IS_ERR(lease))
			blockers[i] = lease;
		else if (!is_fixed)
			break;
	}
	return 0;
}

/* Interrupts are off, so perf cannot move a lease to another counter meanwhile. */
static int adopt_counters(struct pebs_unit *unit)
{
	const struct pebs_program *program = &unit->program;
	unsigned int i;

	for (i = 0; i < program->counters; i++) {
		const struct hw_perf_event *hw = &unit->counters[i].lease->hw;

		if (unit->counters[i].lease->state != PERF_EVENT_STATE_ACTIVE)
			return -EBUSY;
		/* A kernel that does not know the core accepts the event, but sets no threshold. */
		if (program->latency_threshold && i == program->latency_counter &&
		    hw->extra_reg.reg != MSR_PEBS_LD_LAT_THRESHOLD)
			return -ENODEV;
		if (hw->idx >= PEBS_COUNTER_BITS)
			return -EINVAL;
		unit->counters[i].bit = BIT_ULL(hw->idx);
	}
	unit->pebs_enable = native_rdmsrq(MSR_IA32_PEBS_ENABLE);
	if (hweight32(unit->pebs_enable) != program->counters)
		return -EBUSY;
	at_pebs_stop_counters(unit);
	return 0;
}

static int adopt_buffer(struct pebs_unit *unit, unsigned int cpu, u32 batch)
{
	struct debug_store *store = &get_cpu_entry_area(cpu)->cpu_debug_store;

	if (native_rdmsrq(MSR_IA32_DS_AREA) != (unsigned long)store || !store->pebs_buffer_base)
		return -ENODEV;
	if (unit->program.layout.adaptive) {
		if (native_rdmsrq(MSR_PEBS_DATA_CFG) & ~PEBS_DATACFG_MEMINFO)
			return -EBUSY;
		/* Sleep clears the register, and perf writes it only when its own copy changes. */
		native_wrmsrq(MSR_PEBS_DATA_CFG, PEBS_DATACFG_MEMINFO);
	}
	unit->store = store;
	unit->threshold = store->pebs_buffer_base + batch * at_pebs_record_size(unit);
	WRITE_ONCE(store->pebs_index, store->pebs_buffer_base);
	WRITE_ONCE(store->pebs_interrupt_threshold, unit->threshold);
	return 0;
}

/* perf's own reload value is the period short of an overflow, which tells the counter's width. */
static int adopt_reloading(struct pebs_unit *unit, u32 period)
{
	unsigned int i, bits;

	for (i = 0; i < unit->program.counters; i++) {
		struct pebs_counter *counter = &unit->counters[i];
		const struct hw_perf_event *hw = &counter->lease->hw;

		counter->overflow = unit->store->pebs_event_reset[hw->idx] + hw->sample_period;
		if (counter->overflow <= U32_MAX || !is_power_of_2(counter->overflow))
			return -ENODEV;
		for (bits = 0; bits < ARRAY_SIZE(unit->counter_sets); bits++)
			unit->counter_sets[bits] |= bits & counter->bit ? BIT(i) : 0;
	}
	at_pebs_init_counters(unit, period);
	return 0;
}

/* @bit is a counter's place in PEBS_ENABLE. perf lets every counter interrupt but a precise one. */
static bool runs_precise_event(unsigned int bit)
{
	u64 control;

	if (bit < INTEL_PMC_IDX_FIXED) {
		control = read_msr_or_zero(MSR_ARCH_PERFMON_EVENTSEL0 + bit);
		return (control & ARCH_PERFMON_EVENTSEL_ENABLE) &&
		       !(control & ARCH_PERFMON_EVENTSEL_INT);
	}
	control = read_msr_or_zero(MSR_ARCH_PERFMON_FIXED_CTR_CTRL) >>
		  (bit - INTEL_PMC_IDX_FIXED) * FIXED_CONTROL_BITS;
	return (control & FIXED_RINGS) && !(control & FIXED_INTERRUPT);
}

/*
 * This must come before the leases, which would push a flexible event out and leave no trace of it.
 * A bit in PEBS_ENABLE is not enough to go by, since older versions of KVM leave stale ones.
 */
static int check_idle(void)
{
	unsigned long enabled;
	unsigned int bit;
	u64 value;

	if (rdmsrq_safe(MSR_IA32_PEBS_ENABLE, &value))
		return -ENODEV;
	enabled = value;
	for_each_set_bit(bit, &enabled, INTEL_PMC_IDX_FIXED + INTEL_PMC_MAX_FIXED)
		if (runs_precise_event(bit))
			return -EBUSY;
	return 0;
}

static int take_unit(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);
	long type = pmu_type(sampler->cpu);
	int error;

	if (type < 0)
		return type;
	error = check_idle() ?: take_counters(sampler, type) ?: block_other_counters(sampler, type);
	if (error)
		return error;
	local_irq_disable();
	error = adopt_counters(unit) ?:
			adopt_buffer(unit, sampler->cpu, at_pebs_batch(sampler->plan.period));
	error = error ?: adopt_reloading(unit, sampler->plan.period);
	local_irq_enable();
	return error;
}

/* Releasing the last event unmaps the buffer, so the NMI must have stopped looking at it. */
static void release_leases(struct pebs_unit *unit)
{
	unsigned int i;

	for (i = 0; i < PEBS_MAX_COUNTERS; i++)
		at_lease_release(&unit->counters[i].lease);
	at_lease_release(&unit->helper);
	for (i = 0; i < PEBS_MAX_BLOCKERS; i++)
		at_lease_release(&unit->blockers[i]);
}

int at_pebs_acquire(struct sampler *sampler, const struct cpu_facts *facts, struct refusal *refusal)
{
	const struct addrtrace_config *config = &sampler->common->config;
	struct pebs_unit *unit = at_pebs_unit(sampler);
	bool lacks_details;
	int error;

	error = at_pebs_program(facts, config, &unit->program, refusal);
	if (error)
		return error;
	unit->ns_per_cycle = ((u64)NSEC_PER_MSEC << 32) / tsc_khz;
	unit->random = get_random_u64();
	error = take_unit(sampler);
	if (!error)
		return 0;
	/* With SMT, perf lets a thread of a Haswell use only two counters for these events. */
	lacks_details = error == -EBUSY && unit->program.weighing == WEIGH_DETAILS &&
			!unit->counters[unit->program.latency_counter].lease &&
			unit->counters[unit->program.latency_counter - 1].lease;
	release_leases(unit);
	if (lacks_details)
		return at_refuse_unsupported(
			refusal, EVENT,
			"no counter is free for levels and latencies beside loads and stores; use mem or loads");
	if (error == -EINVAL && config->event == ADDRTRACE_EVENT_RAW)
		return at_refuse_setting(
			refusal, error, ADDRTRACE_ATTR_RAW_EVENT,
			"this core cannot sample that code with an address; see its event list");
	return at_lease_refuse(refusal, error);
}

/*
 * An interrupt may still be on its way, and perf stops listening when its last event goes. If one
 * of its own has moved in, perf will not set the threshold again; one record suits any event.
 */
void at_pebs_release(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	local_irq_disable();
	if (!(sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE) &&
	    (native_rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS) & GLOBAL_STATUS_BUFFER_OVF)) {
		at_sampler_expect_late_nmi(sampler);
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, GLOBAL_STATUS_BUFFER_OVF);
	}
	if (unit->store->pebs_interrupt_threshold == unit->threshold)
		WRITE_ONCE(unit->store->pebs_interrupt_threshold,
			   unit->store->pebs_buffer_base + at_pebs_record_size(unit));
	local_irq_enable();
	release_leases(unit);
}
