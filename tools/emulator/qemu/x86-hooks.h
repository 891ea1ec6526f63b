/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface that hooks.patch adds to QEMU. It holds no model of any hardware. This file is
 * compiled into QEMU, so any change to it rebuilds QEMU.
 *
 * Callbacks run on the thread of the CPU that they name, and so must the calls, except
 * qemu_x86_wake() and those that take no CPU.
 */
#ifndef X86_HOOKS_H
#define X86_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Translated code updates this in line. A block's instructions are counted as it begins. */
struct x86_hook_cpu {
	uint64_t instructions;
	uint64_t user_instructions;
	uint64_t deadline; /* block() is called whenever instructions exceeds this */
	void *model; /* the plugin's own */
};

/* One memory operand of an instruction whose accesses have all succeeded. */
struct x86_hook_access {
	uint64_t number; /* how many instructions came before this one */
	uint64_t ip;
	uint64_t vaddr;
	uint64_t paddr;
	uint8_t length; /* of the instruction */
	uint8_t size;
	uint8_t page_shift;
	bool load;
	bool store;
	bool locked;
	bool io;
	bool user;
};

struct x86_hook_registers {
	uint64_t general[16]; /* in the order of their encodings: AX, CX, DX, BX, SP, ... */
	uint64_t flags; /* without the arithmetic flags */
	uint64_t cr3;
	uint64_t cr4;
	uint64_t gs_base;
	uint64_t swapped_gs_base;
	unsigned int ring;
};

enum x86_hook_result {
	X86_HOOK_PASS, /* left to QEMU */
	X86_HOOK_DONE,
	X86_HOOK_FAULT, /* #GP */
};

/* CPUID, RDMSR, WRMSR, RDPMC, HLT and IRET end their block, so counts are exact in their hooks. */
struct x86_hooks {
	/* Power-on, reset and resume from S3; or, with @init, an INIT signal. */
	void (*reset)(struct x86_hook_cpu *cpu, unsigned int index, bool init);
	/* May change QEMU's answer, which is in @out as EAX, EBX, ECX, EDX. */
	void (*cpuid)(struct x86_hook_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out);
	enum x86_hook_result (*rdmsr)(struct x86_hook_cpu *cpu, uint32_t msr, uint64_t *value);
	enum x86_hook_result (*wrmsr)(struct x86_hook_cpu *cpu, uint32_t msr, uint64_t value);
	enum x86_hook_result (*rdpmc)(struct x86_hook_cpu *cpu, uint32_t index, uint64_t *value);
	/* The APIC register at @offset, if QEMU lacks it and the model has it; else NULL. */
	uint32_t *(*apic_register)(struct x86_hook_cpu *cpu, unsigned int offset);
	/* A block of @count instructions, already counted, is about to run. */
	void (*block)(struct x86_hook_cpu *cpu, unsigned int count);
	/* The block was left early, and the count now stands before the faulting instruction. */
	void (*rewind)(struct x86_hook_cpu *cpu);
	void (*access)(struct x86_hook_cpu *cpu, const struct x86_hook_access *access);
	void (*nmi_enter)(struct x86_hook_cpu *cpu);
	void (*nmi_return)(struct x86_hook_cpu *cpu);
	void (*halt)(struct x86_hook_cpu *cpu);
	void (*port_read)(struct x86_hook_cpu *cpu, unsigned int port);
	/* Between blocks, also on a halted CPU: see qemu_x86_wake() and qemu_x86_wake_at(). */
	void (*wake)(struct x86_hook_cpu *cpu);
};

void qemu_x86_register(const struct x86_hooks *hooks);

/* Turns access() on or off. Only from reset(), cpuid(), wrmsr() and wake(). */
void qemu_x86_watch_memory(struct x86_hook_cpu *cpu, bool on);

/* Only from block(). An @index equal to the block's count gives the address after its end. */
uint64_t qemu_x86_instruction_address(struct x86_hook_cpu *cpu, unsigned int index);

/* From access(), the general registers are those before the instruction wrote any. */
void qemu_x86_registers(struct x86_hook_cpu *cpu, struct x86_hook_registers *registers);

/* Returns false if an NMI was latched already, so that the two merge. */
bool qemu_x86_raise_nmi(struct x86_hook_cpu *cpu);
uint32_t *qemu_x86_performance_lvt(struct x86_hook_cpu *cpu);

uint64_t qemu_x86_tsc(struct x86_hook_cpu *cpu);
uint64_t qemu_x86_clock_ns(struct x86_hook_cpu *cpu);
void qemu_x86_wake(struct x86_hook_cpu *cpu);
/* Keeps only the earliest of the times asked for. */
void qemu_x86_wake_at(struct x86_hook_cpu *cpu, uint64_t clock_ns);

/* Returns false, and touches nothing, unless the bytes are all in RAM. */
bool qemu_x86_copy_physical(uint64_t paddr, void *buffer, size_t size, bool write);
unsigned int qemu_x86_cpu_node(struct x86_hook_cpu *cpu);
unsigned int qemu_x86_memory_node(uint64_t paddr);

#endif
