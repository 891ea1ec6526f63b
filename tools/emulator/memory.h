/* SPDX-License-Identifier: GPL-2.0 */
/* The caches and TLBs: where an access is served from, and how long it takes. */
#ifndef EMULATOR_MEMORY_H
#define EMULATOR_MEMORY_H

#include "cpu.h"

enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3, /* or, with HitM, another CPU's private cache */
	LEVEL_DRAM,
	LEVEL_CXL, /* memory of a node without CPUs */
	LEVEL_IO,
	LEVEL_COUNT,
};

enum tlb_result {
	TLB_L1,
	TLB_L2,
	TLB_WALK,
};

/* Small enough to travel in a register. */
struct outcome {
	uint8_t level;
	uint8_t tlb;
	bool hitm;
	bool remote;
};

void memory_add_cpu(struct cpu *cpu);
struct outcome memory_access(struct cpu *cpu, const struct x86_hook_access *access);
unsigned int memory_latency(struct cpu *cpu, struct outcome outcome);

#endif
