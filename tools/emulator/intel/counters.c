// SPDX-License-Identifier: GPL-2.0
/*
 * What the counters count, and what their overflow sets off. Cycles follow the virtual clock and
 * instructions the count that translated code keeps, so neither costs anything while it runs.
 */
#include "pmu.h"

#include "../nmi.h"

#define SELECT_RINGS	 (SELECT_USER | SELECT_KERNEL)
#define SELECT_MODIFIERS (BIT(18) | BIT(21) | BIT(23) | BITS(31, 24))

#define FIXED_KERNEL	BIT(0)
#define FIXED_USER	BIT(1)
#define FIXED_INTERRUPT BIT(3)
#define FIXED_ADAPTIVE	BIT(32)

#define CODE_EVENT	  BITS(7, 0)
#define CODE_CYCLES	  0x3c
#define CODE_INSTRUCTIONS 0xc0
#define CODE_UOPS	  0xc2

/*
 * Far faster than the TSC, so that the watchdog's ten seconds pass in one or two and short tests
 * meet its NMIs. Linux sees no false lockup while ten of those outlast its four-second timer.
 */
#define CYCLES_PER_NS 16

#define LATENCY_TAG_ODDS    2
#define RARE_MERGE_ODDS	    256
#define FREQUENT_MERGE_ODDS 4

/* Instructions, core cycles, reference cycles and slots. */
static const uint8_t fixed_codes[FIXED_COUNTERS] = { CODE_INSTRUCTIONS, CODE_CYCLES, CODE_CYCLES,
						     CODE_CYCLES };

static uint64_t read_clock(struct cpu *cpu, const struct counter *counter)
{
	uint64_t all = cpu->hook->instructions, user = cpu->hook->user_instructions;

	if (counter->clock == CLOCK_CYCLES)
		return qemu_x86_clock_ns(cpu->hook) * CYCLES_PER_NS;
	return (counter->select & SELECT_USER ? user : 0) +
	       (counter->select & SELECT_KERNEL ? all - user : 0);
}

static void overflow(struct cpu *cpu, struct pmu *pmu, struct counter *counter)
{
	pmu->status |= BIT(counter->bit);
	counter->armed = counter->precise;
	counter->blocked = false;
	cpu->stats[STAT_CYCLE_OVERFLOWS] += counter->clock == CLOCK_CYCLES;
	if (!(counter->select & SELECT_INTERRUPT))
		return;
	if (counter->clock && cpu->sampling && mode_on(MODE_MERGED))
		pmi_withhold(cpu, BIT(counter->bit));
	else
		pmi_raise(cpu);
}

static void advance(struct cpu *cpu, struct pmu *pmu, struct counter *counter, uint64_t events)
{
	counter->value += events;
	if (counter->value > COUNTER_MASK) {
		counter->value &= COUNTER_MASK;
		overflow(cpu, pmu, counter);
	}
}

void counters_settle(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];
	unsigned int group = pmu->tickers;
	struct counter *counter;

	while ((counter = take_counter(pmu, &group))) {
		uint64_t now = read_clock(cpu, counter);

		/* A fault takes back instructions that may have been counted. */
		if (now > counter->clock_reading) {
			advance(cpu, pmu, counter, now - counter->clock_reading);
			counter->clock_reading = now;
		}
	}
}

static void await_overflows(struct cpu *cpu, struct pmu *pmu)
{
	unsigned int group = pmu->tickers;
	const struct counter *counter;

	while ((counter = take_counter(pmu, &group))) {
		uint64_t left = COUNTER_MASK - counter->value;

		if (counter->armed)
			cpu_call_next_block(cpu);
		else if (counter->clock == CLOCK_INSTRUCTIONS)
			cpu_call_at(cpu, cpu->hook->instructions + left);
		else
			qemu_x86_wake_at(cpu->hook,
					 (counter->clock_reading + left) / CYCLES_PER_NS + 1);
	}
}

void counters_review(struct cpu *cpu)
{
	counters_settle(cpu);
	await_overflows(cpu, &pmus[cpu->index]);
	pmi_review(cpu);
}

static uint64_t fixed_select(const struct pmu *pmu, unsigned int n)
{
	uint64_t field = pmu->fixed_control >> (n * FIXED_FIELD_BITS);

	return fixed_codes[n] | SELECT_ENABLE | PUT(SELECT_KERNEL, GET(FIXED_KERNEL, field)) |
	       PUT(SELECT_USER, GET(FIXED_USER, field)) |
	       PUT(SELECT_INTERRUPT, GET(FIXED_INTERRUPT, field)) |
	       PUT(SELECT_ADAPTIVE, GET(FIXED_ADAPTIVE, field));
}

static const struct event *find_event(const struct core *core, uint16_t code)
{
	for (size_t i = 0; i < ARRAY_SIZE(core->events) && core->events[i]; i++)
		for (const struct event *event = core->events[i]; event->code; event++)
			if (event->code == code)
				return event;
	return NULL;
}

static enum clock find_clock(uint64_t select)
{
	uint8_t code = GET(CODE_EVENT, select);

	if (code == CODE_CYCLES)
		return CLOCK_CYCLES;
	return code == CODE_INSTRUCTIONS || code == CODE_UOPS ? CLOCK_INSTRUCTIONS : CLOCK_NONE;
}

static bool well_configured(const struct pmu *pmu, const struct counter *counter)
{
	const struct event *event = counter->event;
	uint64_t needed = 0;

	if (event->kind == EVENT_LOAD_LATENCY && processor->format < FIRST_ADAPTIVE_FORMAT)
		needed = BIT(FIRST_FIXED_BIT + counter->bit);
	if (event->kind == EVENT_PRECISE_STORE)
		needed = PEBS_PRECISE_STORE;
	return (event->counters & BIT(counter->bit)) && !(counter->select & SELECT_MODIFIERS) &&
	       (pmu->pebs_enable & needed) == needed;
}

static void configure(struct cpu *cpu, struct pmu *pmu, struct counter *counter)
{
	bool enabled = (counter->select & SELECT_ENABLE) && (counter->select & SELECT_RINGS);
	bool can_be_precise = counter->bit < FIRST_FIXED_BIT ||
			      processor->format >= FIRST_ADAPTIVE_FORMAT;

	counter->running = enabled && (pmu->global_control & BIT(counter->bit));
	counter->precise = can_be_precise && (pmu->pebs_enable & BIT(counter->bit));
	counter->armed &= counter->precise;
	counter->clock = enabled ? find_clock(counter->select) : CLOCK_NONE;
	counter->event = enabled ? find_event(pmu->core, GET(SELECT_EVENT, counter->select)) : NULL;

	if (counter->running && counter->clock)
		counter->clock_reading = read_clock(cpu, counter);
	if (counter->running && counter->precise && counter->event &&
	    !well_configured(pmu, counter)) {
		cpu->stats[STAT_PEBS_MISCONFIGURED]++;
		counter->running = false;
	}
}

void counters_configure(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];
	bool sampling = false, was_sampling = cpu->sampling;

	for (unsigned int n = 0; n < FIXED_COUNTERS; n++)
		pmu->counters[GENERAL_COUNTERS + n].select = fixed_select(pmu, n);

	pmu->watchers = 0;
	pmu->tickers = 0;
	for (unsigned int i = 0; i < COUNTERS; i++) {
		struct counter *counter = &pmu->counters[i];

		configure(cpu, pmu, counter);
		pmu->watchers |= (counter->running && counter->event) << i;
		pmu->tickers |= (counter->running && counter->clock) << i;
		sampling |= !!counter->event;
	}
	await_overflows(cpu, pmu);
	cpu_set_sampling(cpu, sampling);
	if (was_sampling && !sampling)
		nmi_sampling_stopped(cpu);
}

static bool counts_ring(const struct counter *counter, bool user)
{
	return counter->select & (user ? SELECT_USER : SELECT_KERNEL);
}

/* PEBS on cycles or instructions records the first instruction of a block. */
static void record_block(struct cpu *cpu, struct pmu *pmu, struct counter *counter)
{
	uint64_t ip = qemu_x86_instruction_address(cpu->hook, 0);
	struct sample sample = { .op.access.ip = ip };

	sample.op.access.length = qemu_x86_instruction_address(cpu->hook, 1) - ip;
	if (counts_ring(counter, ip < KERNEL_HALF))
		pebs_assist(cpu, BIT(counter - pmu->counters), &sample);
}

void counters_block(struct cpu *cpu, unsigned int count)
{
	struct pmu *pmu = &pmus[cpu->index];
	unsigned int group = pmu->tickers;
	struct counter *counter;

	counters_settle(cpu);
	while ((counter = take_counter(pmu, &group)))
		if (counter->armed)
			record_block(cpu, pmu, counter);
	await_overflows(cpu, pmu);
}

/* A bit for each enum event_kind that one load, or one store, is. */
static unsigned int kinds_of(bool load, struct outcome outcome)
{
	static const unsigned int by_level[LEVEL_COUNT] = {
		[LEVEL_L1] = BIT(EVENT_L1_HIT),
		[LEVEL_L2] = BIT(EVENT_L1_MISS) | BIT(EVENT_L2_HIT),
		[LEVEL_L3] = BIT(EVENT_L1_MISS) | BIT(EVENT_L2_MISS) | BIT(EVENT_L3_HIT),
		[LEVEL_DRAM] = BIT(EVENT_L1_MISS) | BIT(EVENT_L2_MISS) | BIT(EVENT_L3_MISS),
		[LEVEL_CXL] = BIT(EVENT_L1_MISS) | BIT(EVENT_L2_MISS) | BIT(EVENT_L3_MISS),
	};
	bool walk = outcome.tlb == TLB_WALK;

	if (!load)
		return BIT(EVENT_STORES) | BIT(EVENT_LOADS_AND_STORES) | BIT(EVENT_STORE_LATENCY) |
		       BIT(EVENT_PRECISE_STORE) | walk << EVENT_STORE_WALK;
	/* Another socket's cache is beyond this one's L3. */
	return BIT(EVENT_LOADS) | BIT(EVENT_LOADS_AND_STORES) | BIT(EVENT_LOAD_LATENCY) |
	       by_level[outcome.remote ? LEVEL_DRAM : outcome.level] | walk << EVENT_LOAD_WALK;
}

/* Returns true if this event is to be recorded. */
static bool count_event(struct cpu *cpu, struct pmu *pmu, struct counter *counter)
{
	if (counter->armed)
		return true;
	if (mode_strikes(cpu, MODE_UNDERCOUNT, 2))
		return false;
	advance(cpu, pmu, counter, 1);
	return counter->armed &&
	       ((pmu->core->precise_distribution & BIT(counter->bit)) || mode_on(MODE_SAME_EVENT));
}

/*
 * Counters that overflow close together can share one record, which tells of one event only. Linux
 * calls that a collision. Here the others are taken to have been about to overflow.
 */
static bool collide(struct cpu *cpu, const struct op *op)
{
	struct pmu *pmu = &pmus[cpu->index];
	unsigned int group = pmu->watchers, precise = 0;
	const struct counter *counter;

	if (!mode_strikes(cpu, MODE_RARE_MERGE, RARE_MERGE_ODDS) &&
	    !mode_strikes(cpu, MODE_FREQUENT_MERGE, FREQUENT_MERGE_ODDS))
		return false;
	while ((counter = take_counter(pmu, &group)))
		precise |= counter->precise << (counter - pmu->counters);
	pebs_assist(cpu, precise, &(struct sample){ .op = *op });
	return true;
}

static void record_access(struct cpu *cpu, unsigned int group, const struct op *op)
{
	if (collide(cpu, op))
		return;
	while (group) {
		/* Older formats cannot say which counters a record serves. */
		unsigned int served = processor->format >= FIRST_EXACT_STATUS_FORMAT ?
					      group :
					      group & -group;
		struct sample sample = { .op = *op };

		pebs_assist(cpu, served, &sample);
		group &= ~served;
	}
}

static void count_op(struct cpu *cpu, const struct x86_hook_access *access, struct outcome outcome,
		     unsigned int excluded)
{
	struct pmu *pmu = &pmus[cpu->index];
	struct x86_hook_access seen = { .load = access->load, .store = !access->load };
	unsigned int kinds, latency = 0, due = 0, group = pmu->watchers;
	struct outcome seen_outcome = outcome;
	struct counter *counter;

	op_misjudge(&seen, &seen_outcome);
	kinds = kinds_of(seen.load, seen_outcome) & ~excluded;
	if (seen.load)
		kinds = (kinds & ~BIT(EVENT_L3_MISS)) | filter_passes(kinds & BIT(EVENT_L3_MISS))
								<< EVENT_L3_MISS;
	while ((counter = take_counter(pmu, &group))) {
		bool slips = counter->armed && !access->user && mode_on(MODE_SKID);

		if (!(kinds & BIT(counter->event->kind)) ||
		    !(counts_ring(counter, access->user) || slips))
			continue;
		if (counter->event->kind == EVENT_LOAD_LATENCY) {
			latency = latency ?: memory_latency(cpu, outcome);
			if (!filter_passes(latency > pmu->latency_threshold) ||
			    !cpu_one_in(cpu, LATENCY_TAG_ODDS))
				continue;
		}
		due |= count_event(cpu, pmu, counter) << (counter - pmu->counters);
	}
	if (due && !cpu_is_in_shadow(cpu))
		record_access(cpu, due,
			      &(struct op){ *access, outcome,
					    .latency = latency ?: memory_latency(cpu, outcome) });
}

void counters_access(struct cpu *cpu, const struct x86_hook_access *access, struct outcome outcome)
{
	struct x86_hook_access half;

	if (!pmus[cpu->index].watchers || cpu_is_dead(cpu))
		return;
	if (access->load != access->store) {
		count_op(cpu, access, outcome, 0);
		return;
	}
	/* A read-modify-write is a load and then a store that hits, but one instruction. */
	half = *access;
	half.store = false;
	count_op(cpu, &half, outcome, 0);
	half.load = false;
	half.store = true;
	count_op(cpu, &half, (struct outcome){ .level = LEVEL_L1, .tlb = TLB_L1 },
		 BIT(EVENT_LOADS_AND_STORES));
}
