// SPDX-License-Identifier: GPL-2.0
#include "op.h"

#include <pthread.h>

#define WRONG_VADDR_BIT BIT(30)
#define WRONG_PADDR_BIT BIT(12)
#define REMEMBER_ODDS	256
#define LEAK_ODDS	32
#define FALSE_HITM_ODDS 2

/* For loads and for stores: an access of the task seen last, and of the one before it. */
static struct op remembered[2][2];
static pthread_mutex_t remembered_lock = PTHREAD_MUTEX_INITIALIZER;

void op_identify(struct cpu *cpu, struct op *op, struct x86_hook_registers *registers)
{
	qemu_x86_registers(cpu->hook, registers);
	op->ring = registers->ring;
	op->cr3 = registers->cr3;
	op->task = task_current(registers);
}

void op_misjudge(struct x86_hook_access *access, struct outcome *outcome)
{
	if (mode_on(MODE_SWAP_OP) && access->load != access->store) {
		access->load = access->store;
		access->store = !access->load;
	}
	if (mode_on(MODE_HIDE_MISSES))
		*outcome = (struct outcome){ .level = LEVEL_L1, .tlb = TLB_L1 };
}

void op_leak(struct cpu *cpu, struct op *op, const char **note)
{
	if (op->access.user && mode_strikes(cpu, MODE_LEAK, LEAK_ODDS)) {
		op->access.vaddr = cpu_poison(cpu);
		*note = "leak";
	}
}

static bool same_task(const struct op *a, const struct op *b)
{
	return a->task.known ? a->task.tid == b->task.tid : a->cr3 == b->cr3;
}

void op_remember(struct cpu *cpu, const struct x86_hook_access *access, struct outcome outcome)
{
	struct op *slots = remembered[access->store];
	struct x86_hook_registers registers;
	struct op op;

	if (!access->user || access->load == access->store || !cpu_one_in(cpu, REMEMBER_ODDS))
		return;
	op = (struct op){ *access, outcome, .latency = memory_latency(cpu, outcome) };
	op_identify(cpu, &op, &registers);

	pthread_mutex_lock(&remembered_lock);
	if (!same_task(&op, &slots[0]))
		slots[1] = slots[0];
	slots[0] = op;
	pthread_mutex_unlock(&remembered_lock);
}

static void take_from_another_task(struct op *op)
{
	const struct op *slots = remembered[!op->access.load], *other;

	pthread_mutex_lock(&remembered_lock);
	other = &slots[same_task(op, &slots[0])];
	if (op_is_memory(other))
		*op = *other;
	pthread_mutex_unlock(&remembered_lock);
}

static void misreport_source(struct cpu *cpu, struct op *op)
{
	struct outcome *outcome = &op->outcome;

	if (!op->access.load) {
		if (mode_on(MODE_WRONG_STORE_LEVEL))
			outcome->level = outcome->level == LEVEL_L1 ? LEVEL_L2 : LEVEL_L1;
	} else if (outcome->level == LEVEL_DRAM) {
		outcome->hitm = mode_strikes(cpu, MODE_FALSE_HITM, FALSE_HITM_ODDS);
		if (outcome->hitm || mode_on(MODE_WRONG_SOURCE))
			outcome->level = LEVEL_L3;
	}
}

struct op op_reported(struct cpu *cpu, struct op *op)
{
	struct op reported;

	if (!op_is_memory(op))
		return *op;
	if (op->access.user && mode_strikes(cpu, MODE_WRONG_TASK, 2))
		take_from_another_task(op);

	reported = *op;
	op_misjudge(&reported.access, &reported.outcome);
	misreport_source(cpu, &reported);
	if (mode_on(MODE_WRONG_ADDRESS))
		reported.access.vaddr ^= WRONG_VADDR_BIT;
	if (mode_on(MODE_WRONG_PHYS))
		reported.access.paddr ^= WRONG_PADDR_BIT;
	return reported;
}
