/* SPDX-License-Identifier: GPL-2.0 */
/* Which Linux task a CPU is running, found without symbols or the help of any driver. */
#ifndef EMULATOR_TASK_H
#define EMULATOR_TASK_H

#include "cpu.h"

#define TASK_NAME_SIZE 16

/* With page-table isolation, user space's tables lie one page above the kernel's. */
#define CR3_ISOLATED BIT(12)

struct task {
	bool known;
	uint32_t pid;
	uint32_t tid;
	char name[TASK_NAME_SIZE];
};

/* The caller of emuctl says who it is, and then makes a system call. */
void task_probe(struct cpu *cpu, const struct task *caller);
void task_observe(struct cpu *cpu, const struct x86_hook_access *access);
struct task task_current(const struct x86_hook_registers *registers);

#endif
