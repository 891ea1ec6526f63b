// SPDX-License-Identifier: GPL-2.0
/*
 * Reporting each access makes the guest several times slower, so it is on only around sampling.
 * It is then on for all CPUs, since any of them may take a line from a sampled one.
 */
#include "cpu.h"

#include <inttypes.h>
#include <stdatomic.h>

#define WATCH_REVIEW_NS 250000000
#define WATCH_LINGER_NS 500000000
#define DIRECT_MAP	0xffff888000000000ULL
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

const struct unit *unit;
struct cpu cpus[MAX_CPUS];
unsigned int cpu_count;

static atomic_bool watching;
static _Atomic uint64_t needed_until_ns;

void cpu_seed_all(uint64_t seed)
{
	for (unsigned int i = 0; i < MAX_CPUS; i++)
		cpus[i].random = (seed * MAX_CPUS + i + 1) * GOLDEN_RATIO | 1;
}

uint64_t cpu_poison(struct cpu *cpu)
{
	return DIRECT_MAP | (cpu_random(cpu) & BITS(30, 3));
}

void cpu_print_register(const struct cpu *cpu, FILE *out, const char *name, uint64_t value)
{
	fprintf(out, "%u %s 0x%" PRIx64 "\n", cpu->index, name, value);
}

void cpu_wake_all(void)
{
	for (unsigned int i = 0; i < cpu_count; i++)
		qemu_x86_wake(cpus[i].hook);
}

void cpu_start_watching(struct cpu *cpu)
{
	needed_until_ns = qemu_x86_clock_ns(cpu->hook) + WATCH_LINGER_NS;
	qemu_x86_watch_memory(cpu->hook, true);
	if (!atomic_exchange(&watching, true))
		cpu_wake_all();
}

void cpu_set_sampling(struct cpu *cpu, bool on)
{
	if (on && !cpu->sampling)
		cpu_start_watching(cpu);
	cpu->sampling = on;
}

void cpu_review_watching(struct cpu *cpu)
{
	uint64_t now = qemu_x86_clock_ns(cpu->hook);
	bool on = true;

	if (cpu->sampling || cpu->probing) {
		cpu_start_watching(cpu);
	} else if (now > needed_until_ns) {
		watching = false;
		on = false;
	}
	qemu_x86_watch_memory(cpu->hook, on);
	if (on)
		qemu_x86_wake_at(cpu->hook, now + WATCH_REVIEW_NS);
}
