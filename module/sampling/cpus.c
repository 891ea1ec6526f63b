// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/cpu.h>
#include <linux/slab.h>

#include "control/config.h"
#include "control/probe.h"
#include "sampling/collect.h"
#include "sampling/cpus.h"
#include "sampling/hooks.h"
#include "stream/endpoint.h"

/* Zero while the samplers are not attached. */
static int hotplug_state;

/* The first failure of a hotplug callback. The hotplug core runs them one at a time. */
static struct refusal attach_refusal;
static int attach_error;

struct creation {
	unsigned int cpu;
	struct sampler_common *common;
	struct probe_result probed;
	struct sampler *sampler;
};

static long create_sampler(void *argument)
{
	struct creation *job = argument;

	job->sampler = at_sampler_create(job->cpu, job->common, &job->probed,
					 &at_endpoint_of(job->cpu)->wait);
	return job->sampler ? 0 : -ENOMEM;
}

/* An online CPU creates its own sampler, so that the memory is on its node. */
static int add_sampler(struct sampler_set *set, unsigned int cpu, struct sampler_common *common,
		       struct refusal *refusal)
{
	struct creation job = { .cpu = cpu, .common = common };
	unsigned int online_cpu = cpu_online(cpu) ? cpu : cpumask_first(cpu_online_mask);
	int error;

	error = at_probe_plan(online_cpu, &common->config, &job.probed, refusal);
	if (error)
		return error;
	if (work_on_cpu(online_cpu, create_sampler, &job))
		return at_refuse_setting(
			refusal, -ENOMEM, ADDRTRACE_ATTR_BUFFER_SIZE,
			"there is no memory for the buffers; choose smaller ones or fewer CPUs");
	set->samplers[set->count++] = job.sampler;
	return 0;
}

static int add_samplers(struct sampler_set *set, struct sampler_common *common,
			struct refusal *refusal)
{
	const unsigned long *cpus = at_config_cpus(&common->config);
	unsigned int cpu;
	int error;

	if (!bitmap_intersects(cpus, cpumask_bits(cpu_online_mask), nr_cpu_ids))
		return at_refuse_setting(
			refusal, -ENXIO, ADDRTRACE_ATTR_CPUS,
			"every chosen CPU is offline; bring one online or choose others");
	for_each_set_bit(cpu, cpus, nr_cpu_ids) {
		error = add_sampler(set, cpu, common, refusal);
		if (error)
			return error;
	}
	return 0;
}

/* Returns an ERR_PTR() on failure. */
struct sampler_set *at_cpus_create(struct sampler_common *common, struct refusal *refusal)
{
	struct sampler_set *set = kvzalloc(struct_size(set, samplers, nr_cpu_ids), GFP_KERNEL);
	int error;

	if (!set)
		return ERR_PTR(at_refuse_no_memory(refusal));
	cpus_read_lock();
	error = add_samplers(set, common, refusal);
	cpus_read_unlock();
	if (error) {
		at_cpus_destroy(set);
		return ERR_PTR(error);
	}
	return set;
}

void at_cpus_destroy(struct sampler_set *set)
{
	while (set->count)
		at_sampler_destroy(set->samplers[--set->count]);
	kvfree(set);
}

/* Never fails, since that would keep the CPU offline. Its stream says that it is unavailable. */
static int on_cpu_online(unsigned int cpu)
{
	struct sampler *sampler = at_hooks_sampler(cpu);
	struct refusal refusal;
	int error = sampler ? at_sampler_attach(sampler, &refusal) : 0;

	/* After the start there is no caller to tell. */
	if (error && hotplug_state)
		pr_notice("CPU %u is not sampled: %s\n", cpu, refusal.message);
	if (error && !attach_error) {
		attach_error = error;
		attach_refusal = refusal;
	}
	return 0;
}

static int on_cpu_offline(unsigned int cpu)
{
	struct sampler *sampler = at_hooks_sampler(cpu);

	if (sampler)
		at_sampler_detach(sampler);
	return 0;
}

/*
 * Takes the unit of each CPU that is or comes online. A dynamic state runs on that CPU, after perf
 * is ready there and before it leaves. Call at_cpus_detach() even after a failure.
 */
int at_cpus_attach(struct refusal *refusal)
{
	int error;

	cpus_read_lock();
	attach_error = 0;
	error = cpuhp_setup_state_cpuslocked(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					     on_cpu_online, on_cpu_offline);
	if (error < 0) {
		at_refuse(refusal, error, "no CPU hotplug state is free; unload another module");
	} else {
		hotplug_state = error;
		error = attach_error;
		if (error)
			*refusal = attach_refusal;
	}
	cpus_read_unlock();
	return error;
}

void at_cpus_detach(void)
{
	if (hotplug_state)
		cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}

struct call {
	struct sampler *sampler;
	bool live;
	u8 halted;
	struct addrtrace_cpu_status *status;
};

/* Nothing writes to the stream of an offline CPU, so its sampler can be called from here. */
static void call_sampler(smp_call_func_t function, struct call *call)
{
	cpus_read_lock();
	if (cpu_online(call->sampler->cpu))
		smp_call_function_single(call->sampler->cpu, function, call, true);
	else
		function(call);
	cpus_read_unlock();
}

static void command(void *argument)
{
	struct call *call = argument;

	at_sampler_command(call->sampler, call->live, call->halted);
}

void at_cpus_command(struct sampler_set *set, bool live, u8 halted)
{
	struct call call = { .live = live, .halted = halted };
	unsigned int i;

	for (i = 0; i < set->count; i++) {
		call.sampler = set->samplers[i];
		call_sampler(command, &call);
	}
}

static void report(void *argument)
{
	struct call *call = argument;

	at_sampler_report(call->sampler, call->status);
}

/* The counts are read on their own CPU, between two samples, so that the books balance. */
int at_cpus_report(struct sampler_set *set, struct addrtrace_cpu_status *status)
{
	struct call call = { .status = status };
	unsigned int i;

	for (i = 0; i < set->count; i++) {
		call.sampler = set->samplers[i];
		if (call.sampler->cpu == status->cpu) {
			call_sampler(report, &call);
			return 0;
		}
	}
	return -ENODATA;
}
