// SPDX-License-Identifier: GPL-2.0
/*
 * Linux keeps the running task's address at a fixed offset from its per-CPU base, which is in GS.
 * The offset is learnt by watching a thread of known identity in the kernel: the first
 * GS-relative load that points at its ids and name gives all that is needed.
 */
#include "task.h"

#include "paging.h"

#include <string.h>

#define GS_PREFIX      0x65
#define TASK_SCAN_SIZE 8192
#define PROBE_LOADS    100000

static struct {
	bool known;
	uint64_t current; /* from the per-CPU base */
	size_t ids, name; /* from the task */
} offsets;

static struct task probe_caller;
static unsigned int probe_loads_left;

void task_probe(struct cpu *cpu, const struct task *caller)
{
	probe_caller = *caller;
	probe_loads_left = PROBE_LOADS;
	cpu->probing = true;
	cpu_start_watching(cpu);
}

static bool find_caller(const struct x86_hook_registers *registers, uint64_t address)
{
	const uint32_t ids[] = { probe_caller.tid, probe_caller.pid };
	char task[TASK_SCAN_SIZE], *found_ids, *found_name;

	if (!paging_read(registers, address, task, sizeof(task)))
		return false;
	found_ids = memmem(task, sizeof(task), ids, sizeof(ids));
	found_name = memmem(task, sizeof(task), probe_caller.name, strlen(probe_caller.name) + 1);
	if (!found_ids || !found_name)
		return false;
	offsets.ids = found_ids - task;
	offsets.name = found_name - task;
	return true;
}

void task_observe(struct cpu *cpu, const struct x86_hook_access *access)
{
	struct x86_hook_registers registers;
	uint64_t pointer;
	uint8_t prefix;

	if (access->user || access->store || access->size != sizeof(pointer))
		return;
	cpu->probing = --probe_loads_left > 0;

	qemu_x86_registers(cpu->hook, &registers);
	if (!paging_read(&registers, access->ip, &prefix, 1) || prefix != GS_PREFIX ||
	    !paging_read(&registers, access->vaddr, &pointer, sizeof(pointer)) ||
	    !find_caller(&registers, pointer))
		return;
	offsets.current = access->vaddr - registers.gs_base;
	offsets.known = true;
	cpu->probing = false;
}

static bool read_task(const struct x86_hook_registers *registers, uint64_t base, struct task *task)
{
	uint64_t address;
	uint32_t ids[2];

	if (!paging_read(registers, base + offsets.current, &address, sizeof(address)) ||
	    !paging_read(registers, address + offsets.ids, ids, sizeof(ids)) ||
	    !paging_read(registers, address + offsets.name, task->name, TASK_NAME_SIZE - 1))
		return false;
	task->tid = ids[0];
	task->pid = ids[1];
	return true;
}

struct task task_current(const struct x86_hook_registers *registers)
{
	struct x86_hook_registers kernel = *registers;
	struct task task = {};
	/* The kernel's first and last instructions run with user space's GS and page tables. */
	bool swapped = registers->ring || registers->gs_base < KERNEL_HALF;
	uint64_t base = swapped ? registers->swapped_gs_base : registers->gs_base;

	kernel.cr3 &= ~CR3_ISOLATED;
	if (offsets.known)
		task.known = read_task(registers, base, &task) || read_task(&kernel, base, &task);
	return task;
}
