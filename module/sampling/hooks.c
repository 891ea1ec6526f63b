// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/tracepoint.h>
#include <asm/nmi.h>

#include "compat.h"
#include "sampling/collect.h"
#include "sampling/hooks.h"
#include "sampling/remaps.h"

#define LAST_HANDLER_NAME KBUILD_MODNAME "-last"

/* Changes only while no hook is installed. */
static DEFINE_PER_CPU(struct sampler *, cpu_sampler);
static bool has_last_handler;

struct sampler *at_hooks_sampler(unsigned int cpu)
{
	return per_cpu(cpu_sampler, cpu);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct sampler *sampler = this_cpu_read(cpu_sampler);

	return sampler && at_sampler_nmi(sampler) ? NMI_HANDLED : NMI_DONE;
}

static int after_nmi(unsigned int type, struct pt_regs *regs)
{
	struct sampler *sampler = this_cpu_read(cpu_sampler);

	if (sampler)
		at_sampler_finish_nmi(sampler);
	return NMI_DONE;
}

/* Newer kernels may preempt a probe. */
static void switch_to_task(struct task_struct *task)
{
	struct sampler *sampler = get_cpu_var(cpu_sampler);

	if (sampler)
		at_sampler_switch_to(sampler, task);
	put_cpu_var(cpu_sampler);
}

static void collect_samples(void)
{
	struct sampler *sampler = get_cpu_var(cpu_sampler);

	/* BPF can try the mmap lock from an NMI, which may have interrupted the sampler. */
	if (sampler && READ_ONCE(sampler->enabled) && !in_nmi())
		at_sampler_collect(sampler);
	put_cpu_var(cpu_sampler);
}

/* The address space is still that of @prev. */
static void on_switch(void *target, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	switch_to_task(next);
}

static void on_fork(void *target, struct task_struct *parent, struct task_struct *child)
{
	at_target_forked(target, parent, child);
}

/* A command becomes a target here, and a thread that calls execve() takes its leader's id. */
static void on_exec(void *target, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	at_target_execed(target, task);
	switch_to_task(task);
}

/* mmap(), munmap(), fork(), execve() and exit() all take this lock before they change a page. */
static void on_mmap_lock(void *target, MMAP_LOCK_PROBE_ARGS)
{
	collect_samples();
}

/* Copy-on-write needs no mmap lock. */
static void on_page_fault(void *target, unsigned long address, struct pt_regs *regs,
			  unsigned long error_code)
{
	collect_samples();
}

static struct hook {
	const char *name;
	void *probe;
	bool watches_mappings;
	struct tracepoint *tracepoint;
	bool installed;
} hooks[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{ "sched_switch", on_switch },
	{ "mmap_lock_start_locking", on_mmap_lock, true },
	{ "page_fault_user", on_page_fault, true },
};

/* The scheduler's tracepoints are not exported by name. */
static void match_tracepoint(struct tracepoint *tracepoint, void *argument)
{
	struct hook *hook = argument;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int install_probe(struct hook *hook, struct target *target, struct refusal *refusal)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, hook);
	if (!hook->tracepoint)
		return at_refuse(
			refusal, -EOPNOTSUPP,
			"this kernel lacks a tracepoint that addrtrace needs; update addrtrace");
	if (tracepoint_probe_register(hook->tracepoint, hook->probe, target))
		return at_refuse_no_memory(refusal);
	hook->installed = true;
	return 0;
}

/* Returns whether any of them needs to hear of changes to the address space. */
static bool publish_samplers(const struct sampler_set *set)
{
	bool watch_mappings = false;
	unsigned int i;

	for (i = 0; i < set->count; i++) {
		per_cpu(cpu_sampler, set->samplers[i]->cpu) = set->samplers[i];
		watch_mappings |= set->samplers[i]->plan.needs_stable_mappings;
	}
	return watch_mappings;
}

static void forget_samplers(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(cpu_sampler, cpu) = NULL;
}

/*
 * The main handler runs before perf's, which would take the samples. A backend that must also act
 * after perf's handler gets a second one.
 */
static int install_nmi_handlers(const struct sampler_set *set)
{
	int error = register_nmi_handler(NMI_LOCAL, on_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
	unsigned int i;

	has_last_handler = false;
	for (i = 0; i < set->count; i++)
		has_last_handler |= set->samplers[i]->plan.needs_finish;
	if (error || !has_last_handler)
		return error;
	error = register_nmi_handler(NMI_LOCAL, after_nmi, 0, LAST_HANDLER_NAME);
	if (error)
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return error;
}

/* Not under cpus_read_lock(), which patching a tracepoint takes. */
int at_hooks_install(const struct sampler_set *set, struct target *target, struct refusal *refusal)
{
	bool watch_mappings = publish_samplers(set);
	struct hook *hook;
	int error;

	error = install_nmi_handlers(set);
	if (error) {
		forget_samplers();
		return at_refuse(refusal, error, "the kernel refused an NMI handler; see its log");
	}
	at_remaps_follow(target);
	for (hook = hooks; !error && hook < hooks + ARRAY_SIZE(hooks); hook++)
		if (watch_mappings || !hook->watches_mappings)
			error = install_probe(hook, target, refusal);
	if (error)
		at_hooks_remove(target);
	return error;
}

/* No hook is running when this returns. */
void at_hooks_remove(struct target *target)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (hook->installed)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, target);
		hook->installed = false;
	}
	at_remaps_follow(NULL);
	tracepoint_synchronize_unregister();
	/* This waits for an RCU grace period, which at_remaps_follow() needs too. */
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	if (has_last_handler)
		unregister_nmi_handler(NMI_LOCAL, LAST_HANDLER_NAME);
	forget_samplers();
}
