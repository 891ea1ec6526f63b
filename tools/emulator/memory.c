// SPDX-License-Identifier: GPL-2.0
/*
 * Set-associative LRU caches on physical addresses, without prefetching.
 *
 * Coherence needs neither locks nor snoops. A directory gives each line a version, which a write
 * by a new owner advances. A private copy is tagged with the version that it was filled at, so
 * the write invalidates every other copy. Threads race on the directory and on L3; the worst
 * outcome is one access served from another level, and the log tells what the guest was told.
 */
#include "memory.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#define LINE_SHIFT 6
#define KIB_LINES  (1024 >> LINE_SHIFT)

#define L1_LINES       (32 * KIB_LINES)
#define L1_WAYS	       8
#define L2_LINES       (512 * KIB_LINES)
#define L2_WAYS	       8
#define L3_LINES       (4096 * KIB_LINES)
#define L3_WAYS	       8
#define L1_TLB_ENTRIES 64
#define L2_TLB_ENTRIES 1024
#define TLB_WAYS       4

#define DIRECTORY_LINES BIT(28)
#define VERSION_BITS	23
#define LINE_VERSION	BITS(VERSION_BITS - 1, 0)
#define LINE_MODIFIED	BIT(23)
#define LINE_OWNER	BITS(31, 24)

#define HITM_CYCLES	60
#define REMOTE_CYCLES	120
#define L2_TLB_CYCLES	7
#define WALK_CYCLES	30
#define QUEUEING_ODDS	32
#define QUEUEING_CYCLES 2400

/* Hardware tags are never 0, which marks an empty way. */
#define TAG_VALID BIT(63)

struct private_caches {
	uint64_t l1[L1_LINES];
	uint64_t l2[L2_LINES];
	uint64_t l1_tlb[L1_TLB_ENTRIES];
	uint64_t l2_tlb[L2_TLB_ENTRIES];
} PER_CPU;

static const struct {
	unsigned int least, spread;
} cycles[LEVEL_COUNT] = {
	[LEVEL_L1] = { 4, 2 },	     [LEVEL_L2] = { 12, 6 },	 [LEVEL_L3] = { 40, 20 },
	[LEVEL_DRAM] = { 200, 120 }, [LEVEL_CXL] = { 450, 200 }, [LEVEL_IO] = { 600, 200 },
};

static struct private_caches private[MAX_CPUS];
static uint64_t l3[L3_LINES];
static uint32_t *directory;
static bool node_has_cpus[MAX_CPUS];

void memory_add_cpu(struct cpu *cpu)
{
	node_has_cpus[cpu->node] = true;
	if (directory)
		return;
	directory = mmap(NULL, DIRECTORY_LINES * sizeof(*directory), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (directory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the cache model's directory");
}

static inline uint64_t *set_of(uint64_t *cache, unsigned int size, unsigned int ways, uint64_t key)
{
	return cache + key % (size / ways) * ways;
}

/* Puts @fresh first in the set, in place of @wanted or else of the oldest. Was @wanted there? */
static inline bool touch(uint64_t *set, unsigned int ways, uint64_t wanted, uint64_t fresh)
{
	for (unsigned int way = 0; way < ways; way++) {
		uint64_t displaced = set[way];

		set[way] = fresh;
		if (displaced == wanted)
			return true;
		fresh = displaced;
	}
	return false;
}

static bool holds(const uint64_t *set, unsigned int ways, uint64_t tag)
{
	for (unsigned int way = 0; way < ways; way++)
		if (set[way] == tag)
			return true;
	return false;
}

static inline uint64_t line_tag(uint64_t line, uint32_t state)
{
	return TAG_VALID | line << VERSION_BITS | (state & LINE_VERSION);
}

/* The frame is part of the tag, which stands in for address-space identifiers and flushes. */
static inline enum tlb_result translate(struct private_caches *own,
					const struct x86_hook_access *access)
{
	uint64_t page = access->vaddr >> access->page_shift;
	uint64_t tag = TAG_VALID | (page ^ access->paddr >> access->page_shift << 32);

	if (touch(set_of(own->l1_tlb, L1_TLB_ENTRIES, TLB_WAYS, page), TLB_WAYS, tag, tag))
		return TLB_L1;
	if (touch(set_of(own->l2_tlb, L2_TLB_ENTRIES, TLB_WAYS, page), TLB_WAYS, tag, tag))
		return TLB_L2;
	return TLB_WALK;
}

static bool modified_elsewhere(const struct cpu *cpu, uint64_t line, uint32_t state)
{
	unsigned int owner = GET(LINE_OWNER, state);
	struct private_caches *other = &private[owner];
	uint64_t tag = line_tag(line, state);

	if (!(state & LINE_MODIFIED) || owner == cpu->index)
		return false;
	return holds(set_of(other->l1, L1_LINES, L1_WAYS, line), L1_WAYS, tag) ||
	       holds(set_of(other->l2, L2_LINES, L2_WAYS, line), L2_WAYS, tag);
}

static void serve_shared(struct cpu *cpu, uint64_t line, uint32_t state, struct outcome *outcome)
{
	uint64_t tag = TAG_VALID | line;
	bool in_l3 = touch(set_of(l3, L3_LINES, L3_WAYS, line), L3_WAYS, tag, tag);
	unsigned int node;

	outcome->level = LEVEL_L3;
	outcome->hitm = modified_elsewhere(cpu, line, state);
	if (outcome->hitm) {
		outcome->remote = cpus[GET(LINE_OWNER, state)].node != cpu->node;
	} else if (!in_l3) {
		node = qemu_x86_memory_node(line << LINE_SHIFT);
		outcome->level = node_has_cpus[node] ? LEVEL_DRAM : LEVEL_CXL;
		outcome->remote = node != cpu->node;
	}
}

static inline uint32_t next_state(const struct cpu *cpu, uint32_t state, bool store)
{
	uint32_t mine = LINE_MODIFIED | PUT(LINE_OWNER, cpu->index);

	if ((state & ~LINE_VERSION) == mine)
		return state;
	return store ? mine | ((state + 1) & LINE_VERSION) : state & LINE_VERSION;
}

struct outcome memory_access(struct cpu *cpu, const struct x86_hook_access *access)
{
	struct private_caches *own = &private[cpu->index];
	struct outcome outcome = { .tlb = translate(own, access) };
	uint64_t line = (access->paddr >> LINE_SHIFT) % DIRECTORY_LINES;
	uint32_t state = directory[line], next = next_state(cpu, state, access->store);
	uint64_t tag = line_tag(line, state), fresh = line_tag(line, next);
	bool in_l1, in_l2;

	if (access->io) {
		outcome.level = LEVEL_IO;
		return outcome;
	}
	if (next != state)
		directory[line] = next;

	in_l1 = touch(set_of(own->l1, L1_LINES, L1_WAYS, line), L1_WAYS, tag, fresh);
	if (in_l1 && fresh == tag)
		return outcome;
	in_l2 = touch(set_of(own->l2, L2_LINES, L2_WAYS, line), L2_WAYS, tag, fresh);
	if (in_l1)
		return outcome;

	if (in_l2)
		outcome.level = LEVEL_L2;
	else
		serve_shared(cpu, line, state, &outcome);
	return outcome;
}

unsigned int memory_latency(struct cpu *cpu, struct outcome outcome)
{
	unsigned int latency = cycles[outcome.level].least;

	latency += cpu_random_below(cpu, cycles[outcome.level].spread);
	latency += outcome.hitm * HITM_CYCLES + outcome.remote * REMOTE_CYCLES;
	if (outcome.tlb != TLB_L1)
		latency += outcome.tlb == TLB_L2 ? L2_TLB_CYCLES : WALK_CYCLES;
	if (outcome.level >= LEVEL_DRAM && cpu_one_in(cpu, QUEUEING_ODDS))
		latency += cpu_random_below(cpu, QUEUEING_CYCLES);
	return latency;
}
