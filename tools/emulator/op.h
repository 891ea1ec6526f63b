/* SPDX-License-Identifier: GPL-2.0 */
/* A sampled instruction, and the ways in which broken hardware misreports one. */
#ifndef EMULATOR_OP_H
#define EMULATOR_OP_H

#include "memory.h"
#include "modes.h"
#include "task.h"

struct op {
	struct x86_hook_access access; /* only ip and length, unless it loads or stores */
	struct outcome outcome;
	unsigned int latency;
	unsigned int ring;
	uint64_t cr3;
	struct task task;
};

/* Fills in who is running, and leaves the CPU's @registers. */
void op_identify(struct cpu *cpu, struct op *op, struct x86_hook_registers *registers);

/* Faults in what the hardware takes an access to be, which also decide what it counts. */
void op_misjudge(struct x86_hook_access *access, struct outcome *outcome);
/* Returns what the hardware reports for @op, which may first be replaced by another task's. */
struct op op_reported(struct cpu *cpu, struct op *op);
/* In the mode "leak", a user op sometimes touches kernel memory, as microcode does. */
void op_leak(struct cpu *cpu, struct op *op, const char **note);
/* Collects the accesses that the mode wrong-task passes off later. */
void op_remember(struct cpu *cpu, const struct x86_hook_access *access, struct outcome outcome);

static inline bool op_is_memory(const struct op *op)
{
	return op->access.load || op->access.store;
}

/* Is the access that the unit is being shown one that it cannot sample? */
static inline bool cpu_is_in_shadow(const struct cpu *cpu)
{
	return mode_on(MODE_SHADOW) && cpu->follows_access;
}

/* What becomes of a filter's verdict. */
static inline bool filter_passes(bool matches)
{
	return mode_on(MODE_OPEN_FILTER) || (matches && !mode_on(MODE_CLOSED_FILTER));
}

static inline bool cpu_is_dead(const struct cpu *cpu)
{
	return mode_on(MODE_DEAD_CPU) && cpu->index == cpu_count - 1;
}

#endif
