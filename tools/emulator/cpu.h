/* SPDX-License-Identifier: GPL-2.0 */
/* An emulated CPU, and the interface of the sampling unit in it. */
#ifndef EMULATOR_CPU_H
#define EMULATOR_CPU_H

#include "qemu/x86-hooks.h"
#include "stats.h"

#include <stdio.h>

#define MAX_CPUS 256

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n)		  (1ULL << (n))
#define BITS(high, low)	  ((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define GET(mask, word)	  (((word) & (mask)) >> __builtin_ctzll(mask))
#define PUT(mask, field)  (((uint64_t)(field) << __builtin_ctzll(mask)) & (mask))

/* For arrays with an element per CPU, so that host threads share no cache line. */
#define PER_CPU __attribute__((aligned(64)))

#define KERNEL_HALF 0xffff800000000000ULL
#define LVT_MASKED  BIT(16)

enum cpuid_register {
	EAX,
	EBX,
	ECX,
	EDX,
};

struct cpu {
	struct x86_hook_cpu *hook;
	unsigned int index;
	unsigned int node;
	uint64_t random;
	bool sampling; /* its unit needs to see accesses */
	bool probing; /* task.c needs to */
	uint64_t last_access; /* the number of its instruction */
	bool follows_access; /* the instruction before that one accessed memory too */
	uint64_t stats[STAT_COUNT];
} PER_CPU;

struct op;
struct outcome;

struct unit {
	/* Returns false if @name is not a processor of this vendor. */
	bool (*select)(const char *name);
	void (*reset)(struct cpu *cpu, bool init);
	void (*cpuid)(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out);
	enum x86_hook_result (*rdmsr)(struct cpu *cpu, uint32_t msr, uint64_t *value);
	enum x86_hook_result (*wrmsr)(struct cpu *cpu, uint32_t msr, uint64_t value);
	void (*block)(struct cpu *cpu, unsigned int count);
	void (*access)(struct cpu *cpu, const struct x86_hook_access *access,
		       struct outcome outcome);
	/* Brings the unit up to date with the instructions and the time that have passed. */
	void (*settle)(struct cpu *cpu);
	void (*print_registers)(struct cpu *cpu, FILE *out);
	/* Says what keeps the unit from being at rest, or returns NULL. */
	const char *(*busy)(struct cpu *cpu);

	/* The rest are optional. */
	enum x86_hook_result (*rdpmc)(struct cpu *cpu, uint32_t index, uint64_t *value);
	uint32_t *(*apic_register)(struct cpu *cpu, unsigned int offset);
	void (*rewind)(struct cpu *cpu);
	void (*halt)(struct cpu *cpu);
};

extern const struct unit amd_unit, intel_unit;
extern const struct unit *unit;
extern struct cpu cpus[MAX_CPUS];
extern unsigned int cpu_count;

void cpu_seed_all(uint64_t seed);
/* A plausible kernel address, for a field that is not valid. */
uint64_t cpu_poison(struct cpu *cpu);
/* Only from reset, CPUID and WRMSR. */
void cpu_set_sampling(struct cpu *cpu, bool on);
/* Has every CPU report its accesses, until none has sampled for a while. */
void cpu_start_watching(struct cpu *cpu);
void cpu_review_watching(struct cpu *cpu);
void cpu_wake_all(void);
void cpu_print_register(const struct cpu *cpu, FILE *out, const char *name, uint64_t value);

/* Marsaglia's xorshift. */
static inline uint64_t cpu_random(struct cpu *cpu)
{
	cpu->random ^= cpu->random << 13;
	cpu->random ^= cpu->random >> 7;
	cpu->random ^= cpu->random << 17;
	return cpu->random;
}

static inline uint32_t cpu_random_below(struct cpu *cpu, uint32_t limit)
{
	return (cpu_random(cpu) >> 32) * limit >> 32;
}

static inline bool cpu_one_in(struct cpu *cpu, uint32_t odds)
{
	return !cpu_random_below(cpu, odds);
}

/* Asks for block() at the block that holds instruction @number. Each call of it forgets this. */
static inline void cpu_call_at(struct cpu *cpu, uint64_t number)
{
	if (number < cpu->hook->deadline)
		cpu->hook->deadline = number;
}

static inline void cpu_call_next_block(struct cpu *cpu)
{
	cpu_call_at(cpu, 0);
}

#endif
