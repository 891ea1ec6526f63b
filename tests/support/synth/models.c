// SPDX-License-Identifier: GPL-2.0
#include "models.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

#define TABLE_SIZE (16ULL << 20)
#define NR_SITES   512

#define FLAG(name)  ADDRTRACE_SAMPLE_##name
#define FIELD(name) ADDRTRACE_FIELD_##name
#define LEVEL(name) ADDRTRACE_LEVEL_##name

#define IBS_FLAGS  (FLAG(HAS_PADDR) | FLAG(HAS_TLB) | FLAG(HAS_LOCKED))
#define IBS_FIELDS (2 * FIELD(EXACT_IP) - 1)

static __u64 next_random(struct cpu *cpu)
{
	__u64 x = cpu->random += 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

static __u64 below(struct cpu *cpu, __u64 limit)
{
	return next_random(cpu) % limit;
}

static __u64 own_address(const void *symbol, size_t offset)
{
	/* The program headers lie in the file's first page. */
	return TEXT + ((__u64)symbol - getauxval(AT_PHDR) / 4096 * 4096) + offset;
}

/* Random updates of a table, as plain PEBS events see them at period 101. */
static __u64 sample_pebs(struct cpu *cpu, struct addrtrace_sample *sample)
{
	bool store = below(cpu, 2);

	sample->flags = store ? FLAG(STORE) : FLAG(LOAD);
	sample->ip = own_address(sample_pebs, store ? 24 : 16);
	sample->vaddr = HEAP + 8 * below(cpu, TABLE_SIZE / 8);
	return 385 + below(cpu, 16) + below(cpu, 16);
}

/* What IBS says of an access. Pages lie scattered over both nodes. */
static void serve(struct cpu *cpu, struct addrtrace_sample *sample, __u8 level)
{
	static const __u16 cycles[] = { [LEVEL(L2)] = 8, [LEVEL(L3)] = 40, [LEVEL(DRAM)] = 250 };
	struct cpu hash = { .random = sample->vaddr >> 12 };

	sample->flags |= IBS_FLAGS;
	sample->size = 8;
	sample->page_shift = 12;
	sample->paddr = below(&hash, 2 * NODE_SIZE) / 4096 * 4096 + sample->vaddr % 4096;
	sample->level = level;
	if (level >= LEVEL(L3) && !below(cpu, 2))
		sample->flags |= FLAG(TLB_MISS);
	if (!(sample->flags & FLAG(LOAD))) {
		sample->level = level == LEVEL(L1) ? LEVEL(L1) : LEVEL(L1_MISS);
	} else if (level != LEVEL(L1)) {
		sample->flags |= FLAG(HAS_LATENCY) | FLAG(HAS_REMOTE) | FLAG(HAS_HITM);
		sample->latency = cycles[level] + below(cpu, cycles[level]);
		if (level == LEVEL(DRAM) && sample->paddr >= NODE_SIZE)
			sample->flags |= FLAG(REMOTE);
	}
}

/* The same updates, as IBS sees them at a randomised period of 4096. */
static __u64 sample_ibs(struct cpu *cpu, struct addrtrace_sample *sample)
{
	static const __u8 levels[] = { LEVEL(L2), LEVEL(L3), LEVEL(L3), LEVEL(DRAM) };

	sample_pebs(cpu, sample);
	serve(cpu, sample,
	      sample->flags & FLAG(LOAD) ? levels[below(cpu, sizeof(levels))] : LEVEL(L1));
	return 4000 + below(cpu, 12000);
}

/* Hundreds of instructions, a few hot: on the stack, striding, at random, and on a shared line. */
static __u64 sample_program(struct cpu *cpu, struct addrtrace_sample *sample)
{
	static const void *const functions[] = { sample_pebs, sample_ibs, sample_program };
	__u64 site = below(cpu, 1 + below(cpu, 1 + below(cpu, NR_SITES)));
	__u8 level = LEVEL(L1);

	sample->ip = own_address(functions[site % 3], site / 3);
	sample->flags = site % 5 < 3 ? FLAG(LOAD) : FLAG(STORE);
	if (site == 7) {
		sample->flags = FLAG(LOAD) | FLAG(STORE) | FLAG(LOCKED) | FLAG(HITM);
		sample->vaddr = HEAP + 8 * (sample->tid % 8);
		level = LEVEL(L3);
	} else if (site % 4 < 2) {
		sample->vaddr = STACK + 8 * site + 4096 * (sample->tid % 16);
	} else if (site % 4 == 2) {
		sample->vaddr = HEAP + (site * TABLE_SIZE / 8 + cpu->time / 64 * 8) % HEAP_SIZE;
		level = below(cpu, 8) ? LEVEL(L1) : LEVEL(L2);
	} else {
		sample->vaddr = HEAP + 8 * below(cpu, 4 * TABLE_SIZE / 8);
		level = below(cpu, 3) ? LEVEL(L3) : LEVEL(DRAM);
	}
	serve(cpu, sample, level);
	return 4000 + below(cpu, 12000);
}

/*
 * A key-value store. Threads look up buckets, copy values of which a few are popular and most are
 * not, keep statistics in global variables, and append to a log.
 */
static __u64 sample_server(struct cpu *cpu, struct addrtrace_sample *sample)
{
	static const void *const functions[] = { serve, sample_server, model_named, next_random };
	static __u64 statistics[256];
	__u64 site = below(cpu, 1 + below(cpu, 4 * NR_SITES)), role = site % 10;
	__u8 level = LEVEL(L1);

	sample->ip = own_address(functions[site % 4], site / 4);
	sample->flags = site % 7 < 5 ? FLAG(LOAD) : FLAG(STORE);
	if (role < 3) {
		sample->vaddr = STACK + 8 * (site % 512) + 4096 * (sample->tid % 32);
	} else if (role == 3) {
		sample->vaddr = own_address(statistics, 8 * (site / 10 % 32 * 8 + sample->tid % 8));
		level = LEVEL(L3);
	} else if (role < 6) {
		sample->vaddr = HEAP + 8 * below(cpu, 2 * TABLE_SIZE / 8);
		level = below(cpu, 2) ? LEVEL(L3) : LEVEL(DRAM);
	} else if (role < 9) {
		__u64 rank = below(cpu, 2ULL << below(cpu, 22));

		sample->vaddr = HEAP + (rank * 2654435761 * 256 + 8 * below(cpu, 32)) % HEAP_SIZE;
		level = rank < 1024 ? LEVEL(L2) : LEVEL(DRAM);
	} else {
		sample->vaddr = HEAP + HEAP_SIZE - 8 - cpu->time / 256 * 8 % (8 * TABLE_SIZE);
	}
	serve(cpu, sample, level);
	return 4000 + below(cpu, 12000);
}

static const struct addrtrace_start pebs_start = {
	.backend = ADDRTRACE_BACKEND_PEBS,
	.period = 101,
	.weight = 102,
	.unit = ADDRTRACE_UNIT_EVENTS,
	.fields = FIELD(OP) | FIELD(EXACT_TIME) | FIELD(EXACT_IP),
};

static const struct addrtrace_start ibs_start = {
	.backend = ADDRTRACE_BACKEND_IBS,
	.period = 4096,
	.weight = 4096,
	.flags = ADDRTRACE_FLAG_PHYS,
	.fields = IBS_FIELDS,
};

static const struct model models[] = {
	{ "pebs", sample_pebs, &pebs_start },
	{ "ibs", sample_ibs, &ibs_start },
	{ "program", sample_program, &ibs_start },
	{ "server", sample_server, &ibs_start },
};

const struct model *model_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		if (!strcmp(models[i].name, name))
			return &models[i];
	return NULL;
}
