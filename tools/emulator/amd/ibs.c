// SPDX-License-Identifier: GPL-2.0
/*
 * The IBS op unit: its MSRs, and the cycle of counting, tagging and raising a sample. One
 * instruction is one op and one cycle. The fetch unit keeps what is written and never samples.
 */
#include "ibs.h"

#include "../nmi.h"

enum ibs_msr {
	MSR_FETCH_CTL = 0xc0011030,
	MSR_FETCH_LINEAR,
	MSR_FETCH_PHYSICAL,
	MSR_OP_CTL,
	MSR_OP_RIP,
	MSR_OP_DATA,
	MSR_OP_DATA2,
	MSR_OP_DATA3,
	MSR_DC_LINEAR,
	MSR_DC_PHYSICAL,
	MSR_IBS_CTL,
	MSR_BRANCH_TARGET,
	MSR_FETCH_EXTENDED,
	MSR_OP_DATA4,
	MSR_OP_CTL2,
	MSR_FETCH_CTL2,
};

#define CTL_PERIOD_LOW	    BITS(15, 0)
#define CTL_L3_MISS_ONLY    BIT(16)
#define CTL_ENABLE	    BIT(17)
#define CTL_VALID	    BIT(18)
#define CTL_COUNT_OPS	    BIT(19)
#define CTL_PERIOD_HIGH	    BITS(26, 20)
#define CTL_COUNT	    BITS(58, 32)
#define CTL_COUNT_HIGH	    BITS(58, 52)
#define CTL_LATENCY_LEVEL   BITS(62, 59)
#define CTL_LATENCY_ENABLE  BIT(63)
#define CTL2_DISABLE	    BIT(0)
#define CTL2_DROP_USER	    BIT(1)
#define CTL2_DROP_KERNEL    BIT(2)
#define CTL2_STREAMING_ONLY BIT(3)
#define IBS_CTL_LVT_VALID   BIT(8)

#define APIC_EXTENDED_LVT 0x500
#define APIC_STRIDE	  0x10
#define EXTENDED_LVTS	  4

#define PERIOD_UNIT   16
#define MIN_PERIOD    0x90
#define LATENCY_UNIT  128
#define RESTART_RANGE 128
#define JITTER	      16
#define COUNT_RUN_ON  1024
#define ABORT_ODDS    8
#define LATE_VAL_ODDS 4
#define LATE_VAL_OPS  32
#define SLEEP_ODDS    16

#define NO_TAG UINT64_MAX

enum phase {
	PHASE_IDLE,
	PHASE_COUNTING,
	PHASE_TAGGED, /* in the block now running */
};

struct ibs {
	enum phase phase;
	uint64_t tag; /* the number of the instruction to sample */
	uint64_t counted_from; /* the instruction at which the count in ctl was true */
	bool overdue; /* counting has stopped, but an op was in flight */
	uint64_t fall_through; /* where the tagged op's successor is, if it is in the same block */

	uint64_t ctl, ctl2;
	struct ibs_data data;
	uint64_t fetch_ctl, fetch_ctl2, fetch_data, ibs_ctl;
	uint32_t lvt[EXTENDED_LVTS];

	struct sample sample;
	bool unread; /* raised, and its fate is open */
} PER_CPU;

static struct ibs units[MAX_CPUS];

static uint64_t period_of(uint64_t ctl)
{
	return GET(CTL_PERIOD_LOW, ctl) * PERIOD_UNIT | (ctl & CTL_PERIOD_HIGH);
}

static bool enabled(const struct ibs *ibs)
{
	return (ibs->ctl & CTL_ENABLE) && !(ibs->ctl2 & CTL2_DISABLE) && period_of(ibs->ctl);
}

static void set_count(struct cpu *cpu, struct ibs *ibs, uint64_t count)
{
	ibs->ctl = (ibs->ctl & ~CTL_COUNT) | PUT(CTL_COUNT, count);
	ibs->counted_from = cpu->hook->instructions;
}

static void update_count(struct cpu *cpu, struct ibs *ibs)
{
	uint64_t count = GET(CTL_COUNT, ibs->ctl), period = period_of(ibs->ctl);

	if (ibs->phase == PHASE_IDLE || ibs->overdue || cpu->hook->instructions < ibs->counted_from)
		return;
	count += cpu->hook->instructions - ibs->counted_from;
	set_count(cpu, ibs, count < period ? count : period);
}

static void tag_after(struct cpu *cpu, struct ibs *ibs, uint64_t ops)
{
	ibs->phase = PHASE_COUNTING;
	ibs->tag = cpu->hook->instructions + ops;
	cpu_call_at(cpu, ibs->tag);
}

static void go_idle(struct ibs *ibs)
{
	ibs->phase = PHASE_IDLE;
	ibs->tag = NO_TAG;
	ibs->overdue = false;
}

/* Counts on from the value in the control register, if the unit may. */
static void run(struct cpu *cpu, struct ibs *ibs)
{
	uint64_t count = GET(CTL_COUNT, ibs->ctl), period = period_of(ibs->ctl);

	go_idle(ibs);
	if (!enabled(ibs) || (ibs->ctl & CTL_VALID))
		return;
	ibs->counted_from = cpu->hook->instructions;
	tag_after(cpu, ibs,
		  (count < period ? period - count : 0) +
			  (mode_on(MODE_NO_JITTER) ? 0 : cpu_random_below(cpu, JITTER)));
}

static void discard(struct cpu *cpu, struct ibs *ibs, enum stat_id reason)
{
	cpu->stats[reason]++;
	set_count(cpu, ibs, 1 + cpu_random_below(cpu, RESTART_RANGE - 1));
	run(cpu, ibs);
}

static bool passes_filters(const struct ibs *ibs, const struct op *op)
{
	uint64_t least_latency = (GET(CTL_LATENCY_LEVEL, ibs->ctl) + 1) * LATENCY_UNIT;
	bool l3_miss = op_is_memory(op) && (op->outcome.level > LEVEL_L3 || op->outcome.remote);
	bool slow_load = op->access.load && op->latency > least_latency;
	uint64_t dropped = op->access.ip & BIT(63) ? CTL2_DROP_KERNEL : CTL2_DROP_USER;

	return (filter_passes(l3_miss) || !(ibs->ctl & CTL_L3_MISS_ONLY)) &&
	       (filter_passes(slow_load) || !(ibs->ctl & CTL_LATENCY_ENABLE)) &&
	       !(ibs->ctl2 & (dropped | CTL2_STREAMING_ONLY));
}

static void raise_sample(struct cpu *cpu, struct ibs *ibs)
{
	uint64_t count = cpu_random_below(cpu, COUNT_RUN_ON);

	ibs->sample.tsc = qemu_x86_tsc(cpu->hook);
	ibs->unread = true;
	log_count(cpu, &ibs->sample);
	ibs->ctl |= CTL_VALID;
	set_count(cpu, ibs, mode_on(MODE_NO_JITTER) ? count & ~(RESTART_RANGE - 1) : count);
	go_idle(ibs);

	if (nmi_goes_astray(cpu))
		ibs->sample.note = "nmi-lost";
	else
		nmi_signal(cpu, ibs->lvt[ibs_profile->lvt]);
}

static void retire(struct cpu *cpu, struct ibs *ibs, uint64_t successor)
{
	struct sample *sample = &ibs->sample;
	struct op reported;

	if (cpu_is_dead(cpu) || mode_strikes(cpu, MODE_ABORT, ABORT_ODDS) ||
	    mode_strikes(cpu, MODE_UNDERCOUNT, 2)) {
		discard(cpu, ibs, STAT_IBS_ABORTED);
		return;
	}
	if (ibs->overdue)
		sample->note = "late-val";
	op_leak(cpu, &sample->op, &sample->note);
	reported = op_reported(cpu, &sample->op);
	if (!passes_filters(ibs, &reported)) {
		discard(cpu, ibs, STAT_IBS_FILTERED);
		return;
	}
	ibs_encode(cpu, &reported, ibs->fall_through ?: successor, &ibs->data, sample);
	raise_sample(cpu, ibs);
}

static void ibs_settle(struct cpu *cpu)
{
	struct ibs *ibs = &units[cpu->index];

	if (ibs->phase == PHASE_TAGGED)
		retire(cpu, ibs, 0);
}

static void tag(struct cpu *cpu, struct ibs *ibs, unsigned int count)
{
	uint64_t first = cpu->hook->instructions - count, ip, next_ip;
	struct x86_hook_registers registers;

	if (ibs->tag < first)
		ibs->tag = first;
	ip = qemu_x86_instruction_address(cpu->hook, ibs->tag - first);
	next_ip = qemu_x86_instruction_address(cpu->hook, ibs->tag - first + 1);

	ibs->sample = (struct sample){ .op.access = { .ip = ip, .length = next_ip - ip },
				       .event = "ibs" };
	op_identify(cpu, &ibs->sample.op, &registers);
	ibs->fall_through = ibs->tag + 1 < cpu->hook->instructions ? next_ip : 0;
	ibs->phase = PHASE_TAGGED;
}

static void ibs_block(struct cpu *cpu, unsigned int count)
{
	struct ibs *ibs = &units[cpu->index];

	if (ibs->phase == PHASE_TAGGED)
		retire(cpu, ibs, qemu_x86_instruction_address(cpu->hook, 0));
	if (ibs->tag < cpu->hook->instructions)
		tag(cpu, ibs, count);
	cpu_call_at(cpu, ibs->tag);
}

static void ibs_rewind(struct cpu *cpu)
{
	struct ibs *ibs = &units[cpu->index];

	if (ibs->phase != PHASE_TAGGED || ibs->tag < cpu->hook->instructions)
		return;
	if (ibs->tag == cpu->hook->instructions)
		discard(cpu, ibs, STAT_IBS_ABORTED);
	else
		ibs->phase = PHASE_COUNTING;
}

/*
 * Erratum 1215: an interval that ends as the core enters CC6 keeps its NMI and loses its valid bit.
 * Here that befalls far more halts than it would on a processor.
 */
static void ibs_halt(struct cpu *cpu)
{
	struct ibs *ibs = &units[cpu->index];

	if (!ibs_erratum(ERRATUM_1215) || !enabled(ibs) || ibs->phase != PHASE_COUNTING ||
	    !cpu_one_in(cpu, SLEEP_ODDS))
		return;
	discard(cpu, ibs, STAT_IBS_ABORTED);
	nmi_signal(cpu, ibs->lvt[ibs_profile->lvt]);
}

static void ibs_access(struct cpu *cpu, const struct x86_hook_access *access,
		       struct outcome outcome)
{
	struct ibs *ibs = &units[cpu->index];
	struct op *op = &ibs->sample.op;

	if (access->number != ibs->tag || ibs->phase != PHASE_TAGGED || cpu_is_in_shadow(cpu))
		return;
	/* An instruction such as MOVS is a load op and a store op, and either may be the one. */
	if (op_is_memory(op) && cpu_one_in(cpu, 2))
		return;
	op->access = *access;
	op->outcome = outcome;
	op->latency = memory_latency(cpu, outcome);
}

static void seal_fate(struct cpu *cpu, struct ibs *ibs, enum stat_id fate)
{
	if (!ibs->unread)
		return;
	ibs->unread = false;
	cpu->stats[fate]++;
	log_sample(cpu, &ibs->sample, fate == STAT_IBS_READ ? "read" : "erased");
}

static uint64_t writable_ctl(void)
{
	return (BITS(19, 0) & ~CTL_L3_MISS_ONLY) | (CTL_COUNT & ~CTL_COUNT_HIGH) |
	       (ibs_has(CAP_WIDE_COUNT) ? CTL_PERIOD_HIGH | CTL_COUNT_HIGH : 0) |
	       (ibs_has(CAP_ZEN4) ? CTL_L3_MISS_ONLY : 0) |
	       (ibs_has(CAP_LATENCY_FILTER) ? CTL_LATENCY_LEVEL | CTL_LATENCY_ENABLE : 0);
}

static uint64_t writable_ctl2(void)
{
	return CTL2_DISABLE | (ibs_has(CAP_RIP_FILTER) ? CTL2_DROP_USER | CTL2_DROP_KERNEL : 0) |
	       (ibs_has(CAP_STREAMING) ? CTL2_STREAMING_ONLY : 0);
}

static void reprogram(struct cpu *cpu, struct ibs *ibs, uint64_t ctl, uint64_t ctl2)
{
	bool was_counting = ibs->phase == PHASE_COUNTING && !ibs->overdue;
	bool was_enabled = enabled(ibs);

	if (was_counting && !(ctl & CTL_ENABLE) && ibs_erratum(ERRATUM_420))
		log_violation(cpu, "erratum 420: IBS was disabled before MaxCnt was cleared");
	if (!(ctl & CTL_VALID))
		seal_fate(cpu, ibs, STAT_IBS_ERASED);
	ibs->ctl = ctl;
	ibs->ctl2 = ctl2;
	run(cpu, ibs);
	cpu_set_sampling(cpu, enabled(ibs));

	if (ibs->phase == PHASE_COUNTING &&
	    (period_of(ctl) < MIN_PERIOD || GET(CTL_COUNT, ctl) > period_of(ctl)))
		cpu->stats[STAT_IBS_BAD_PERIODS]++;
	if (!was_enabled || enabled(ibs))
		return;
	nmi_sampling_stopped(cpu);
	if (was_counting && !(ctl & CTL_VALID) && mode_strikes(cpu, MODE_LATE_VAL, LATE_VAL_ODDS)) {
		tag_after(cpu, ibs, cpu_random_below(cpu, LATE_VAL_OPS));
		ibs->overdue = true;
	}
}

/* NULL if this processor lacks the register. */
static uint64_t *msr_storage(struct ibs *ibs, enum ibs_msr msr)
{
	const struct {
		uint64_t *storage;
		uint32_t cap;
	} msrs[] = {
		/* In the order of enum ibs_msr. */
		{ &ibs->fetch_ctl, 0 },
		{ &ibs->fetch_data, 0 },
		{ &ibs->fetch_data, 0 },
		{ &ibs->ctl, 0 },
		{ &ibs->data.rip, 0 },
		{ &ibs->data.data, 0 },
		{ &ibs->data.data2, 0 },
		{ &ibs->data.data3, 0 },
		{ &ibs->data.linear, 0 },
		{ &ibs->data.physical, 0 },
		{ &ibs->ibs_ctl, 0 },
		{ &ibs->data.branch_target, CAP_BRANCH_TARGET },
		{ &ibs->fetch_data, CAP_FETCH_EXTENDED },
		{ &ibs->data.data4, CAP_DATA4 },
		{ &ibs->ctl2, CAP_CTL2 },
		{ &ibs->fetch_ctl2, CAP_CTL2 },
	};
	unsigned int i = msr - MSR_FETCH_CTL;

	if (ibs_quirk(QUIRK_HIDDEN) || (msrs[i].cap && !ibs_has(msrs[i].cap)))
		return NULL;
	return msrs[i].storage;
}

static enum x86_hook_result ibs_rdmsr(struct cpu *cpu, uint32_t msr, uint64_t *value)
{
	struct ibs *ibs = &units[cpu->index];
	const uint64_t *storage;

	if (msr < MSR_FETCH_CTL || msr > MSR_FETCH_CTL2)
		return X86_HOOK_PASS;
	storage = msr_storage(ibs, msr);
	if (!storage)
		return X86_HOOK_FAULT;

	ibs_settle(cpu);
	update_count(cpu, ibs);
	if (msr == MSR_OP_CTL && (ibs->ctl & CTL_VALID)) {
		seal_fate(cpu, ibs, STAT_IBS_READ);
		nmi_justify(cpu);
	}
	*value = *storage;
	return X86_HOOK_DONE;
}

static enum x86_hook_result ibs_wrmsr(struct cpu *cpu, uint32_t msr, uint64_t value)
{
	struct ibs *ibs = &units[cpu->index];
	uint64_t *storage;

	if (msr < MSR_FETCH_CTL || msr > MSR_FETCH_CTL2)
		return X86_HOOK_PASS;
	storage = msr_storage(ibs, msr);
	if (!storage || msr == MSR_IBS_CTL || (msr == MSR_OP_CTL && (value & ~writable_ctl())) ||
	    (msr == MSR_OP_CTL2 && (value & ~writable_ctl2())))
		return X86_HOOK_FAULT;

	ibs_settle(cpu);
	update_count(cpu, ibs);
	if (msr == MSR_OP_CTL)
		reprogram(cpu, ibs, value, ibs->ctl2);
	else if (msr == MSR_OP_CTL2)
		reprogram(cpu, ibs, ibs->ctl, value);
	else
		*storage = value;
	return X86_HOOK_DONE;
}

static uint32_t *ibs_apic_register(struct cpu *cpu, unsigned int offset)
{
	unsigned int entry = (offset - APIC_EXTENDED_LVT) / APIC_STRIDE;

	return entry < EXTENDED_LVTS ? &units[cpu->index].lvt[entry] : NULL;
}

static void ibs_reset(struct cpu *cpu, bool init)
{
	struct ibs *ibs = &units[cpu->index];

	seal_fate(cpu, ibs, STAT_IBS_ERASED);
	*ibs = (struct ibs){ .tag = NO_TAG };
	for (int i = 0; i < EXTENDED_LVTS; i++)
		ibs->lvt[i] = LVT_MASKED;
	if (!ibs_quirk(QUIRK_NO_LVT))
		ibs->ibs_ctl = IBS_CTL_LVT_VALID | ibs_profile->lvt;

	if (init && mode_on(MODE_STALE)) {
		struct op stale = { .access = { .ip = cpu_poison(cpu),
						.vaddr = cpu_poison(cpu),
						.size = 1,
						.load = true } };

		ibs_encode(cpu, &stale, 0, &ibs->data, &ibs->sample);
		ibs->ctl = CTL_VALID;
	}
}

static void ibs_print_registers(struct cpu *cpu, FILE *out)
{
	const struct ibs *ibs = &units[cpu->index];

	cpu_print_register(cpu, out, "op_ctl", ibs->ctl);
	cpu_print_register(cpu, out, "op_ctl2", ibs->ctl2);
	cpu_print_register(cpu, out, "fetch_ctl", ibs->fetch_ctl);
	cpu_print_register(cpu, out, "lvt", ibs->lvt[ibs_profile->lvt]);
}

static const char *ibs_busy(struct cpu *cpu)
{
	const struct ibs *ibs = &units[cpu->index];

	if (enabled(ibs))
		return "IBS is enabled";
	return ibs->unread ? "nobody has read its sample" : NULL;
}

const struct unit amd_unit = {
	.select = ibs_select,
	.reset = ibs_reset,
	.cpuid = ibs_cpuid,
	.rdmsr = ibs_rdmsr,
	.wrmsr = ibs_wrmsr,
	.block = ibs_block,
	.access = ibs_access,
	.settle = ibs_settle,
	.print_registers = ibs_print_registers,
	.busy = ibs_busy,
	.apic_register = ibs_apic_register,
	.rewind = ibs_rewind,
	.halt = ibs_halt,
};
