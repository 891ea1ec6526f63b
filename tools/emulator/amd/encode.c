// SPDX-License-Identifier: GPL-2.0
/* An op as IBS's data registers describe it. Whatever is not valid is noise. */
#include "ibs.h"

#include "../paging.h"

#define DATA_COMPLETION_CYCLES BITS(15, 0)
#define DATA_TAG_CYCLES	       BITS(31, 16)
#define DATA_RETURN	       BIT(34)
#define DATA_TAKEN	       BIT(35)
#define DATA_MISPREDICTED      BIT(36)
#define DATA_BRANCH	       BIT(37)
#define DATA_RIP_INVALID       BIT(38)

#define DATA2_SOURCE	    BITS(2, 0)
#define DATA2_REMOTE	    BIT(4)
#define DATA2_OWNED	    BIT(5)
#define DATA2_SOURCE_HIGH   BITS(7, 6)
#define DATA2_REMOTE_SOCKET BIT(9)

#define DATA3_LOAD	     BIT(0)
#define DATA3_STORE	     BIT(1)
#define DATA3_L1_TLB_MISS    BIT(2)
#define DATA3_L2_TLB_MISS    BIT(3)
#define DATA3_L1_TLB_2M	     BIT(4)
#define DATA3_L1_TLB_1G	     BIT(5)
#define DATA3_L2_TLB_2M	     BIT(6)
#define DATA3_MISS	     BIT(7)
#define DATA3_MISALIGNED     BIT(8)
#define DATA3_UNCACHEABLE    BIT(14)
#define DATA3_LOCKED	     BIT(15)
#define DATA3_JOINED_MISS    BIT(16)
#define DATA3_LINEAR_VALID   BIT(17)
#define DATA3_PHYSICAL_VALID BIT(18)
#define DATA3_L2_TLB_1G	     BIT(19)
#define DATA3_L2_MISS	     BIT(20)
#define DATA3_WIDTH	     BITS(25, 22)
#define DATA3_OPEN_REQUESTS  BITS(31, 26)
#define DATA3_LATENCY	     BITS(47, 32)
#define DATA3_REFILL_LATENCY BITS(63, 48)

#define DATA3_ADDRESSES (DATA3_LINEAR_VALID | DATA3_PHYSICAL_VALID)
#define DATA3_TLB	(BITS(6, 2) | DATA3_L2_TLB_1G | DATA3_REFILL_LATENCY)
#define DATA3_LATER	(BITS(31, 20) | DATA3_REFILL_LATENCY)
#define DATA3_STICKY	(DATA3_L2_TLB_MISS | DATA3_L2_TLB_2M | DATA3_L2_TLB_1G)

#define SHIFT_2M	 21
#define SHIFT_1G	 30
#define ALIGNMENT	 16
#define REFILL_CYCLES	 20
#define RETIRE_CYCLES	 16
#define OPEN_REQUESTS	 16
#define JOINED_MISS_ODDS 16
#define INVALID_ODDS	 16
#define LEAK_ODDS	 32
#define MAX_INSTRUCTION	 15

enum source {
	SOURCE_OWN_CCX = 1,
	SOURCE_OWN_NODE = 2,
	SOURCE_DRAM = 3,
	SOURCE_OTHER_NODE = 4,
	SOURCE_FAR_CCX = 5,
	SOURCE_IO = 7,
	SOURCE_EXTENSION = 8,
};

struct encoder {
	struct cpu *cpu;
	const struct op *op;
	struct ibs_data *data;
	struct sample *sample;
};

static void scramble(struct encoder *e, uint64_t *word, uint64_t bits)
{
	*word = (*word & ~bits) | (cpu_random(e->cpu) & bits);
}

static bool is_prefix(uint8_t byte)
{
	return (byte & 0xf0) == 0x40 || byte == 0x2e || byte == 0x3e || byte == 0xf2 ||
	       byte == 0xf3;
}

/* Near branches only: Jcc, JMP, CALL and RET. */
static uint64_t branch_kind(struct encoder *e)
{
	uint8_t bytes[MAX_INSTRUCTION + 2] = {}, *code = bytes;
	struct x86_hook_registers registers;
	unsigned int extension;

	qemu_x86_registers(e->cpu->hook, &registers);
	if (!paging_read(&registers, e->op->access.ip, bytes, e->op->access.length))
		return 0;
	while (is_prefix(*code))
		code++;
	extension = GET(BITS(5, 3), code[1]);

	if (code[0] == 0xc2 || code[0] == 0xc3)
		return DATA_BRANCH | DATA_RETURN;
	if ((code[0] & 0xf0) == 0x70 || (code[0] == 0x0f && (code[1] & 0xf0) == 0x80) ||
	    code[0] == 0xe8 || code[0] == 0xe9 || code[0] == 0xeb ||
	    (code[0] == 0xff && (extension == 2 || extension == 4)))
		return DATA_BRANCH;
	return 0;
}

static void encode_instruction(struct encoder *e, uint64_t successor)
{
	const struct x86_hook_access *access = &e->op->access;
	unsigned int retire = 1 + cpu_random_below(e->cpu, RETIRE_CYCLES);
	struct ibs_data *data = e->data;

	data->rip = access->ip;
	data->data = PUT(DATA_COMPLETION_CYCLES, retire) |
		     PUT(DATA_TAG_CYCLES, retire + RETIRE_CYCLES + e->op->latency) |
		     (successor ? branch_kind(e) : 0);
	data->branch_target = cpu_poison(e->cpu);
	if (!(data->data & DATA_BRANCH)) {
		scramble(e, &data->data, DATA_RETURN | DATA_TAKEN | DATA_MISPREDICTED);
	} else {
		data->data |= successor != access->ip + access->length ? DATA_TAKEN : 0;
		if (!ibs_erratum(ERRATUM_717) && !mode_strikes(e->cpu, MODE_LEAK, LEAK_ODDS))
			data->branch_target = successor;
	}

	if (ibs_has(CAP_RIP_INVALID) && mode_strikes(e->cpu, MODE_INVALID, INVALID_ODDS)) {
		data->data |= DATA_RIP_INVALID;
		/* A stale user address as often as a kernel one, lest bit 63 give it away. */
		data->rip = cpu_poison(e->cpu) & (cpu_one_in(e->cpu, 2) ? ~0ULL : ~KERNEL_HALF);
	} else {
		e->sample->valid |= VALID_IP;
	}
}

static void encode_addresses(struct encoder *e)
{
	struct ibs_data *data = e->data;
	uint64_t valid = DATA3_ADDRESSES;

	if (mode_strikes(e->cpu, MODE_INVALID, INVALID_ODDS))
		scramble(e, &valid, DATA3_ADDRESSES);
	data->data3 |= valid;
	if (valid & DATA3_LINEAR_VALID) {
		data->linear = e->op->access.vaddr;
		e->sample->valid |= VALID_VADDR;
	}
	if (valid == DATA3_ADDRESSES || (valid == DATA3_PHYSICAL_VALID && !ibs_has(CAP_ZEN4))) {
		data->physical = e->op->access.paddr;
		e->sample->valid |= VALID_PADDR;
	}
}

static uint64_t page_size_bits(unsigned int shift, enum tlb_result tlb)
{
	if (shift < SHIFT_2M)
		return 0;
	if (ibs_has(CAP_PAGE_SIZE) || tlb == TLB_L1)
		return shift == SHIFT_1G ? DATA3_L1_TLB_1G : DATA3_L1_TLB_2M;
	if (tlb == TLB_L2)
		return shift == SHIFT_1G ? DATA3_L2_TLB_1G : DATA3_L2_TLB_2M;
	return 0;
}

static void encode_tlb(struct encoder *e)
{
	uint64_t needed = ibs_has(CAP_PAGE_SIZE) ? DATA3_ADDRESSES : DATA3_LINEAR_VALID;
	enum tlb_result tlb = e->op->outcome.tlb;
	uint64_t *data3 = &e->data->data3;

	if ((*data3 & needed) != needed) {
		scramble(e, data3, DATA3_TLB);
		return;
	}
	*data3 |= page_size_bits(e->op->access.page_shift, tlb);
	if (tlb != TLB_L1)
		*data3 |= DATA3_L1_TLB_MISS | PUT(DATA3_REFILL_LATENCY, tlb * REFILL_CYCLES);
	if (tlb == TLB_WALK)
		*data3 |= DATA3_L2_TLB_MISS;
	if (ibs_has(CAP_PAGE_SIZE))
		scramble(e, data3, DATA3_L2_TLB_2M | DATA3_L2_TLB_1G);
	if (ibs_has(CAP_ZEN4) && !(*data3 & DATA3_PHYSICAL_VALID))
		scramble(e, data3, DATA3_REFILL_LATENCY);

	e->sample->valid |= VALID_TLB;
	if (ibs_has(CAP_PAGE_SIZE) || tlb != TLB_WALK)
		e->sample->valid |= VALID_PAGE;
}

static enum source source_of(struct outcome outcome)
{
	bool zen4 = ibs_has(CAP_ZEN4);

	switch (outcome.level) {
	case LEVEL_L3:
		if (outcome.remote)
			return zen4 ? SOURCE_FAR_CCX : SOURCE_OTHER_NODE;
		return zen4 ? SOURCE_OWN_CCX : SOURCE_OWN_NODE;
	case LEVEL_CXL:
		return zen4 ? SOURCE_EXTENSION : SOURCE_DRAM;
	case LEVEL_IO:
		return SOURCE_IO;
	default:
		return SOURCE_DRAM;
	}
}

static bool has_line_state(enum source source)
{
	if (!ibs_has(CAP_ZEN4))
		return source == SOURCE_OWN_NODE && !ibs_erratum(QUIRK_NO_HIT_STATE);
	return source == SOURCE_OWN_CCX || source == SOURCE_FAR_CCX;
}

static void encode_source(struct encoder *e)
{
	struct outcome outcome = e->op->outcome;
	enum source source = source_of(outcome);
	uint64_t *data2 = &e->data->data2;

	*data2 = PUT(DATA2_SOURCE, source) | PUT(DATA2_SOURCE_HIGH, source >> 3) |
		 PUT(DATA2_REMOTE, outcome.remote) | PUT(DATA2_OWNED, !outcome.hitm) |
		 PUT(DATA2_REMOTE_SOCKET, outcome.remote && ibs_has(CAP_STREAMING));
	if (source != SOURCE_OWN_NODE || !ibs_quirk(QUIRK_NODE_CACHES))
		e->sample->valid |= VALID_LEVEL;
	if (has_line_state(source))
		e->sample->valid |= VALID_HITM;
	else
		scramble(e, data2, DATA2_OWNED);
}

static void encode_miss(struct encoder *e)
{
	bool load = e->op->access.load, joined = cpu_one_in(e->cpu, JOINED_MISS_ODDS);
	bool l2_miss = e->op->outcome.level != LEVEL_L2;
	uint64_t *data3 = &e->data->data3;

	*data3 |= DATA3_MISS | PUT(DATA3_L2_MISS, l2_miss) | PUT(DATA3_JOINED_MISS, joined) |
		  PUT(DATA3_OPEN_REQUESTS, 1 + cpu_random_below(e->cpu, OPEN_REQUESTS));
	if (load) {
		*data3 = (*data3 & ~DATA3_LATENCY) | PUT(DATA3_LATENCY, e->op->latency);
		e->sample->valid |= VALID_LATENCY;
	}

	if (joined && ibs_erratum(ERRATUM_1293))
		scramble(e, data3, DATA3_L2_MISS | DATA3_OPEN_REQUESTS);
	else if (l2_miss && load)
		encode_source(e);
	else if (!l2_miss && !ibs_quirk(QUIRK_SHORT_DATA3))
		e->sample->valid |= VALID_LEVEL;
	else if (load)
		e->data->data2 = 0; /* all that tells an L2 hit where there is no L2Miss bit */
}

static void encode_cache(struct encoder *e)
{
	uint64_t *data3 = &e->data->data3;

	scramble(e, data3, DATA3_LATENCY);
	if (e->op->outcome.level == LEVEL_IO) {
		*data3 |= DATA3_UNCACHEABLE;
		scramble(e, data3, DATA3_MISS | DATA3_L2_MISS);
		e->data->data2 = SOURCE_IO;
	} else if (e->op->outcome.level != LEVEL_L1) {
		encode_miss(e);
	} else {
		if (ibs_erratum(ERRATUM_717))
			scramble(e, data3, DATA3_JOINED_MISS);
		e->sample->valid |= VALID_LEVEL;
	}
}

static void encode_access(struct encoder *e)
{
	const struct x86_hook_access *access = &e->op->access;

	e->data->data3 = PUT(DATA3_LOAD, access->load) | PUT(DATA3_STORE, access->store) |
			 PUT(DATA3_LOCKED, access->locked) |
			 PUT(DATA3_MISALIGNED,
			     access->vaddr % ALIGNMENT + access->size > ALIGNMENT &&
				     access->vaddr % access->size);
	e->sample->valid |= VALID_LOCKED;
	if (!ibs_quirk(QUIRK_SHORT_DATA3) && !mode_strikes(e->cpu, MODE_INVALID, INVALID_ODDS)) {
		e->data->data3 |= PUT(DATA3_WIDTH, 1 + __builtin_ctz(access->size));
		e->sample->valid |= VALID_SIZE;
	}
	encode_addresses(e);
	encode_tlb(e);
	encode_cache(e);
}

void ibs_encode(struct cpu *cpu, const struct op *op, uint64_t successor, struct ibs_data *data,
		struct sample *sample)
{
	struct encoder e = { cpu, op, data, sample };
	uint64_t sticky = ibs_erratum(ERRATUM_718) ? data->data3 & DATA3_STICKY : 0;

	encode_instruction(&e, successor);
	data->linear = cpu_poison(cpu);
	data->physical = cpu_poison(cpu) & BITS(39, 0);
	data->data2 = cpu_random(cpu) & (ibs_has(CAP_ZEN4) ? BITS(7, 0) : BITS(5, 0));

	if (op_is_memory(op)) {
		encode_access(&e);
	} else {
		/* perf takes an address from any op that has the valid bits. */
		data->data3 = cpu_random(cpu) & ~(DATA3_LOAD | DATA3_STORE);
		if (!mode_on(MODE_INVALID))
			data->data3 &= ~DATA3_ADDRESSES;
	}
	if (ibs_quirk(QUIRK_SHORT_DATA3))
		data->data3 &= ~DATA3_LATER;
	data->data3 |= sticky;
}
