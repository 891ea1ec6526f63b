// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/processor.h>

#include "compat.h"
#include "control/config.h"
#include "control/probe.h"

static const struct backend *const backends[] = {
	[ADDRTRACE_BACKEND_IBS] = &at_ibs_backend,
	[ADDRTRACE_BACKEND_PEBS] = &at_pebs_backend,
};

static void read_cpuid(u32 leaf, u32 regs[4])
{
	cpuid_count(leaf, 0, &regs[0], &regs[1], &regs[2], &regs[3]);
}

static void read_facts(void *argument)
{
	struct probe_result *probed = argument;

	at_identify_read_cpuid(&probed->facts, read_cpuid);
	probed->backend = backends[at_identify(&probed->facts).backend];
	if (probed->backend && probed->backend->read_facts)
		probed->backend->read_facts(&probed->facts);
}

static int query_cpu(unsigned int cpu, struct probe_result *probed, struct refusal *refusal)
{
	*probed = (struct probe_result){};
	if (cpu >= nr_cpu_ids || smp_call_function_single(cpu, read_facts, probed, true))
		return at_refuse_setting(
			refusal, -ENXIO, ADDRTRACE_ATTR_CPU,
			"that CPU is offline or does not exist; name an online one");
	probed->identity = at_identify(&probed->facts);
	return 0;
}

/* How would @cpu serve @config, which at_config_check() has passed? */
int at_probe_plan(unsigned int cpu, const struct addrtrace_config *config,
		  struct probe_result *probed, struct refusal *refusal)
{
	const struct period_limits *limits;
	int error;

	error = query_cpu(cpu, probed, refusal);
	if (error)
		return error;
	if (probed->identity.verdict != ADDRTRACE_VERDICT_OK)
		return at_refuse_verdict(refusal, probed->identity.verdict);
	error = probed->backend->plan(&probed->facts, config, &probed->plan, refusal);
	if (error)
		return error;
	limits = probed->plan.limits;
	if (config->period && (config->period < limits->min || config->period > limits->max))
		return at_refuse_setting(refusal, -ERANGE, ADDRTRACE_ATTR_PERIOD, limits->message);
	return 0;
}

/* Succeeds even if the CPU cannot sample. The verdict's message goes to @refusal. */
int at_probe_cpu(struct addrtrace_probe *probe, struct refusal *refusal)
{
	struct probe_result probed;
	int error;

	error = query_cpu(probe->cpu, &probed, refusal);
	if (error)
		return error;
	*probe = (struct addrtrace_probe){
		.cpu = probe->cpu,
		.version = ADDRTRACE_ABI_VERSION,
		.verdict = probed.identity.verdict,
		.backend = probed.identity.backend,
		.capabilities = probed.identity.capabilities,
	};
	strscpy(probe->core, probed.identity.core, sizeof(probe->core));
	if (probe->verdict == ADDRTRACE_VERDICT_OK &&
	    !probed.backend->kernel_is_ready(&probed.facts, probe->cpu))
		probe->verdict = ADDRTRACE_VERDICT_KERNEL;
	refusal->message = at_identify_explain(probe->verdict)->message;
	return 0;
}

static void describe(struct addrtrace_description *description, const struct plan *plan)
{
	*description = (struct addrtrace_description){
		.cpu = description->cpu,
		.event = description->event,
		.fields = plan->fields,
		.unit = plan->unit,
		.default_period = plan->period,
		.min_period = plan->limits->min,
		.max_period = plan->limits->max,
	};
	strscpy(description->method, plan->method, sizeof(description->method));
}

int at_probe_event(struct addrtrace_description *description, struct refusal *refusal)
{
	struct addrtrace_config *config;
	struct probe_result probed;
	int error;

	error = at_config_check_event(description->event, refusal);
	if (error)
		return error;
	config = kzalloc(sizeof(*config), GFP_KERNEL);
	if (!config)
		return at_refuse_no_memory(refusal);
	config->event = description->event;
	config->flags = ADDRTRACE_FLAG_PHYS;
	error = at_probe_plan(description->cpu, config, &probed, refusal);
	if (!error)
		describe(description, &probed.plan);
	kfree(config);
	return error;
}
