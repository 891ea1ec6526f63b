// SPDX-License-Identifier: GPL-2.0
/* An op as a PEBS record of formats 1 to 4 describes it. Whatever is not valid is noise. */
#include "pmu.h"

#include <string.h>

#define GROUP_MEMORY	BIT(0)
#define GROUP_REGISTERS BIT(1)
#define GROUP_XMM	BIT(2)
#define GROUP_BRANCHES	BIT(3)
#define GROUP_ENTRIES	BITS(31, 24)
#define HEADER_SIZE	BITS(63, 48)
#define XMM_WORDS	32
#define BRANCH_WORDS	3

#define STORE_L1_HIT	    BIT(0)
#define INSTRUCTION_LATENCY BITS(15, 0)
#define CACHE_LATENCY	    BITS(47, 32)
#define WHOLE_LATENCY	    BITS(31, 0)
#define ISSUE_CYCLES	    20
#define SOURCE_BITS	    BITS(7, 0)
#define NOISE_LATENCY	    BITS(9, 0)

#define CODE_AUXILIARY 0x8203
#define INVALID_ODDS   16

struct builder {
	struct cpu *cpu;
	struct pmu *pmu;
	const struct op *op;
	const struct x86_hook_registers *registers;
	struct sample *sample;
	uint64_t *next;

	const struct event *event; /* of those served, the one that tells most; NULL for a clock */
	uint64_t served; /* their bits in the global registers */
	uint64_t selects; /* their event selects, ORed */
};

static void put(struct builder *b, uint64_t word)
{
	*b->next++ = word;
}

/*
 * A processor records the registers as the instruction left them. QEMU shows only those from before
 * it, which would make a wrong reader look right, so the general registers are noise.
 */
static void put_registers(struct builder *b)
{
	put(b, b->registers->flags);
	put(b, b->op->access.ip + b->op->access.length);
	for (size_t i = 0; i < ARRAY_SIZE(b->registers->general); i++)
		put(b, cpu_poison(b->cpu));
	b->sample->valid |= VALID_NEXT_IP;
}

static bool measures_latency(const struct event *event)
{
	return event && (event->kind == EVENT_LOAD_LATENCY || event->kind == EVENT_STORE_LATENCY);
}

static bool lacks_auxiliary(const struct builder *b)
{
	uint64_t ring = b->op->ring ? SELECT_USER : SELECT_KERNEL;

	if (!b->pmu->core->needs_auxiliary || b->event->kind != EVENT_LOAD_LATENCY)
		return false;
	for (unsigned int i = 0; i < GENERAL_COUNTERS; i++) {
		const struct counter *counter = &b->pmu->counters[i];

		if (counter->running && (counter->select & ring) &&
		    GET(SELECT_EVENT, counter->select) == CODE_AUXILIARY)
			return false;
	}
	return true;
}

static uint8_t source_code(const struct sources *sources, struct outcome outcome)
{
	switch (outcome.level) {
	case LEVEL_L1:
		return sources->l1;
	case LEVEL_L2:
		return sources->l2;
	case LEVEL_L3:
		if (outcome.hitm)
			return outcome.remote ? sources->remote_hitm : sources->hitm;
		return sources->l3;
	case LEVEL_IO:
		return sources->uncached;
	default:
		return outcome.remote ? sources->remote_dram : sources->dram;
	}
}

static uint64_t source_flags(struct builder *b)
{
	const struct sources *sources = b->pmu->core->sources;

	b->sample->valid |= VALID_TLB | VALID_LOCKED;
	return (b->op->outcome.tlb == TLB_WALK) << sources->walk_bit |
	       b->op->access.locked << sources->locked_bit;
}

static uint64_t store_status(struct builder *b)
{
	if (b->op->outcome.level != LEVEL_L1)
		return 0;
	b->sample->valid |= VALID_LEVEL;
	return STORE_L1_HIT;
}

static uint64_t source_word(struct builder *b)
{
	uint64_t noise = cpu_random(b->cpu) & SOURCE_BITS;

	if (!b->event || b->event->no_address)
		return noise;
	if (b->event->kind == EVENT_PRECISE_STORE)
		return store_status(b) | source_flags(b);
	if ((b->event->kind == EVENT_STORES || b->event->kind == EVENT_STORE_WALK) &&
	    !b->pmu->core->no_store_status)
		return store_status(b) | (noise & ~STORE_L1_HIT);
	if (!measures_latency(b->event) || lacks_auxiliary(b))
		return noise;
	b->sample->valid |= VALID_LEVEL | VALID_HITM;
	return source_code(b->pmu->core->sources, b->op->outcome) | source_flags(b);
}

static uint64_t latency_word(struct builder *b)
{
	uint64_t noise = cpu_random(b->cpu), latency = b->op->latency;

	if (b->event && b->event->kind == EVENT_PRECISE_STORE)
		return 0;
	if (measures_latency(b->event))
		b->sample->valid |= VALID_LATENCY;
	else
		latency = cpu_random(b->cpu) & NOISE_LATENCY;

	if (b->pmu->core->split_latency)
		return (noise & ~(CACHE_LATENCY | INSTRUCTION_LATENCY)) |
		       PUT(CACHE_LATENCY, latency) |
		       PUT(INSTRUCTION_LATENCY, latency + ISSUE_CYCLES);
	return processor->format < FIRST_ADAPTIVE_FORMAT ? latency :
							   (noise & ~WHOLE_LATENCY) | latency;
}

static void put_memory(struct builder *b)
{
	bool has_address = b->event && !b->event->no_address;

	put(b, has_address ? b->op->access.vaddr : cpu_poison(b->cpu));
	put(b, source_word(b));
	put(b, latency_word(b));
	b->sample->valid |= has_address ? VALID_VADDR : 0;
}

static void put_eventing_ip(struct builder *b)
{
	put(b, b->op->access.ip);
	b->sample->valid |= VALID_IP;
}

static void put_tsc(struct builder *b)
{
	put(b, b->sample->tsc);
	b->sample->valid |= VALID_TSC;
}

/* Formats 1 and 2 hold a copy of the global status, with other counters' overflows in it. */
static uint64_t status_snapshot(struct builder *b)
{
	uint64_t others = cpu_random(b->cpu) & (BITS(3, 0) | BITS(34, 32)) & ~b->pmu->pebs_enable;
	uint64_t own = mode_strikes(b->cpu, MODE_INVALID, INVALID_ODDS) ? 0 : b->pmu->status;

	own |= own ? b->served : 0;
	if ((own & b->pmu->pebs_enable & BITS(3, 0)) != b->served)
		b->sample->note = "ambiguous";
	return own ? own | others : 0;
}

static void build_classic(struct builder *b)
{
	put_registers(b);
	put(b, processor->format >= FIRST_EXACT_STATUS_FORMAT ? b->served : status_snapshot(b));
	put_memory(b);
	if (processor->format >= FIRST_EVENTING_IP_FORMAT) {
		put_eventing_ip(b);
		put(b, 0); /* TSX */
	}
	if (processor->format >= FIRST_TSC_FORMAT)
		put_tsc(b);
}

static void put_zeros(struct builder *b, size_t words)
{
	memset(b->next, 0, words * sizeof(*b->next));
	b->next += words;
}

static void build_adaptive(struct builder *b)
{
	uint64_t groups = b->selects & SELECT_ADAPTIVE ? b->pmu->data_config : 0;
	uint64_t *header = b->next++;

	put_eventing_ip(b);
	put(b, b->served);
	put_tsc(b);
	if (groups & GROUP_MEMORY) {
		put_memory(b);
		put(b, 0); /* TSX */
	}
	if (groups & GROUP_REGISTERS)
		put_registers(b);
	if (groups & GROUP_XMM)
		put_zeros(b, XMM_WORDS);
	if (groups & GROUP_BRANCHES)
		put_zeros(b, (GET(GROUP_ENTRIES, groups) + 1) * BRANCH_WORDS);
	*header = groups | PUT(HEADER_SIZE, (b->next - header) * sizeof(*header));
}

size_t record_build(struct cpu *cpu, unsigned int group, const struct op *op,
		    const struct x86_hook_registers *registers, struct sample *sample,
		    uint64_t *words)
{
	struct builder b = { cpu, &pmus[cpu->index], op, registers, sample, .next = words };
	const struct counter *counter;

	while ((counter = take_counter(b.pmu, &group))) {
		b.served |= BIT(counter->bit);
		b.selects |= counter->select;
		if (!measures_latency(b.event))
			b.event = counter->event;
	}
	if (processor->format >= FIRST_ADAPTIVE_FORMAT)
		build_adaptive(&b);
	else
		build_classic(&b);
	return (b.next - words) * sizeof(*words);
}
