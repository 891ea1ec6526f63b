// SPDX-License-Identifier: GPL-2.0
/* The plugin's entry point: reads the options, and hands each of QEMU's hooks to its models. */
#include "channel.h"
#include "control.h"
#include "log.h"
#include "nmi.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static void on_reset(struct x86_hook_cpu *hook, unsigned int index, bool init)
{
	struct cpu *cpu;

	if (index >= MAX_CPUS)
		errx(EXIT_FAILURE, "the emulated PMU serves at most %d CPUs", MAX_CPUS);
	cpu = &cpus[index];
	hook->model = cpu;
	cpu->hook = hook;
	cpu->index = index;
	cpu->node = qemu_x86_cpu_node(hook);
	cpu->sampling = false;
	if (index >= cpu_count)
		cpu_count = index + 1;
	memory_add_cpu(cpu);
	nmi_reset(cpu);
	unit->reset(cpu, init);
}

static void on_cpuid(struct x86_hook_cpu *hook, uint32_t leaf, uint32_t subleaf, uint32_t *out)
{
	if (leaf == CHANNEL_LEAF)
		out[EAX] = control_serve(hook->model);
	else
		unit->cpuid(hook->model, leaf, subleaf, out);
}

static enum x86_hook_result counted(struct cpu *cpu, enum stat_id id, enum x86_hook_result result)
{
	cpu->stats[id] += result == X86_HOOK_DONE;
	cpu->stats[STAT_MSR_FAULTS] += result == X86_HOOK_FAULT;
	return result;
}

static enum x86_hook_result on_rdmsr(struct x86_hook_cpu *hook, uint32_t msr, uint64_t *value)
{
	return counted(hook->model, STAT_MSR_READS, unit->rdmsr(hook->model, msr, value));
}

static enum x86_hook_result on_wrmsr(struct x86_hook_cpu *hook, uint32_t msr, uint64_t value)
{
	return counted(hook->model, STAT_MSR_WRITES, unit->wrmsr(hook->model, msr, value));
}

static enum x86_hook_result on_rdpmc(struct x86_hook_cpu *hook, uint32_t index, uint64_t *value)
{
	if (!unit->rdpmc)
		return X86_HOOK_FAULT;
	return counted(hook->model, STAT_RDPMCS, unit->rdpmc(hook->model, index, value));
}

static uint32_t *on_apic_register(struct x86_hook_cpu *hook, unsigned int offset)
{
	return unit->apic_register ? unit->apic_register(hook->model, offset) : NULL;
}

static void on_block(struct x86_hook_cpu *hook, unsigned int count)
{
	unit->block(hook->model, count);
	nmi_block(hook->model);
}

static void on_rewind(struct x86_hook_cpu *hook)
{
	if (unit->rewind)
		unit->rewind(hook->model);
}

static void on_access(struct x86_hook_cpu *hook, const struct x86_hook_access *access)
{
	struct cpu *cpu = hook->model;
	struct outcome outcome = memory_access(cpu, access);

	if (cpu->probing)
		task_observe(cpu, access);
	if (mode_on(MODE_WRONG_TASK))
		op_remember(cpu, access, outcome);
	if (mode_on(MODE_SHADOW)) {
		cpu->follows_access = access->number == cpu->last_access + 1;
		cpu->last_access = access->number;
	}
	unit->access(cpu, access, outcome);
}

static void on_nmi_enter(struct x86_hook_cpu *hook)
{
	nmi_enter(hook->model);
}

static void on_nmi_return(struct x86_hook_cpu *hook)
{
	nmi_return(hook->model);
}

static void on_port_read(struct x86_hook_cpu *hook, unsigned int port)
{
	nmi_port_read(hook->model, port);
}

static void on_halt(struct x86_hook_cpu *hook)
{
	unit->settle(hook->model);
	if (unit->halt)
		unit->halt(hook->model);
	nmi_halt(hook->model);
}

static void on_wake(struct x86_hook_cpu *hook)
{
	struct cpu *cpu = hook->model;

	cpu_review_watching(cpu);
	unit->settle(cpu);
	nmi_wake(cpu);
	cpu_call_next_block(cpu);
}

static const struct x86_hooks hooks = {
	.reset = on_reset,
	.cpuid = on_cpuid,
	.rdmsr = on_rdmsr,
	.wrmsr = on_wrmsr,
	.rdpmc = on_rdpmc,
	.apic_register = on_apic_register,
	.block = on_block,
	.rewind = on_rewind,
	.access = on_access,
	.nmi_enter = on_nmi_enter,
	.nmi_return = on_nmi_return,
	.halt = on_halt,
	.port_read = on_port_read,
	.wake = on_wake,
};

static void select_processor(const char *name)
{
	if (amd_unit.select(name))
		unit = &amd_unit;
	else if (intel_unit.select(name))
		unit = &intel_unit;
	else
		errx(EXIT_FAILURE, "no processor named '%s': see tools/emulator/cpus", name);
}

static void apply_option(char *value)
{
	const char *key = strsep(&value, "="), *unknown;
	char *end;

	if (!value)
		errx(EXIT_FAILURE, "the option '%s' needs a value", key);
	if (!strcmp(key, "cpu")) {
		select_processor(value);
	} else if (!strcmp(key, "dir")) {
		log_set_directory(value);
	} else if (!strcmp(key, "seed")) {
		cpu_seed_all(strtoull(value, &end, 0));
		if (end == value || *end)
			errx(EXIT_FAILURE, "the seed '%s' is not a number", value);
	} else if (!strcmp(key, "mode")) {
		unknown = modes_set(value);
		if (unknown)
			errx(EXIT_FAILURE, "no mode named '%s': see docs/emulator.md", unknown);
	} else {
		errx(EXIT_FAILURE, "no option named '%s': choose cpu, dir, mode or seed", key);
	}
}

/* QEMU's loader looks for these two. Nothing else of its generic plugin interface is used. */
EXPORT int qemu_plugin_version = 1;

EXPORT int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	cpu_seed_all(1);
	for (int i = 0; i < argc; i++)
		apply_option(argv[i]);
	if (!unit)
		errx(EXIT_FAILURE, "name a processor with cpu=NAME");
	qemu_x86_register(&hooks);
	return 0;
}
