// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/processor.h>

#include "compat.h"
#include "control/config.h"
#include "control/probe.h"

static const struct backend *const backends[] = {
	[ADDRTRACE_BACKEND_IBS] = &ibs_backend,
	[ADDRTRACE_BACKEND_PEBS] = &pebs_backend,
};

static void read_cpuid(u32 leaf, u32 regs[4])
{
	cpuid_count(leaf, 0, &regs[0], &regs[1], &regs[2], &regs[3]);
}

static void read_facts(void *argument)
{
	struct survey *survey = argument;

	identify_read_cpuid(&survey->facts, read_cpuid);
	survey->backend = backends[identify(&survey->facts).backend];
	if (survey->backend && survey->backend->read_facts)
		survey->backend->read_facts(&survey->facts);
}

static int survey_cpu(unsigned int cpu, struct survey *survey, struct refusal *refusal)
{
	*survey = (struct survey){};
	if (cpu >= nr_cpu_ids || smp_call_function_single(cpu, read_facts, survey, true))
		return refuse_setting(refusal, -ENXIO, ADDRTRACE_ATTR_CPU,
				      "that CPU is offline or does not exist; name an online one");
	survey->identity = identify(&survey->facts);
	return 0;
}

/* How would @cpu serve @config, which config_check() has passed? */
int probe_plan(unsigned int cpu, const struct addrtrace_config *config, struct survey *survey,
	       struct refusal *refusal)
{
	const struct period_limits *limits;
	int error;

	error = survey_cpu(cpu, survey, refusal);
	if (error)
		return error;
	if (survey->identity.verdict != ADDRTRACE_VERDICT_OK)
		return refuse_verdict(refusal, survey->identity.verdict);
	error = survey->backend->plan(&survey->facts, config, &survey->plan, refusal);
	if (error)
		return error;
	limits = survey->plan.limits;
	if (config->period && (config->period < limits->min || config->period > limits->max))
		return refuse_setting(refusal, -ERANGE, ADDRTRACE_ATTR_PERIOD, limits->message);
	return 0;
}

/* Succeeds whatever the verdict, whose words go to @refusal. */
int probe_cpu(struct addrtrace_probe *probe, struct refusal *refusal)
{
	struct survey survey;
	int error;

	error = survey_cpu(probe->cpu, &survey, refusal);
	if (error)
		return error;
	*probe = (struct addrtrace_probe){
		.cpu = probe->cpu,
		.version = ADDRTRACE_ABI_VERSION,
		.verdict = survey.identity.verdict,
		.backend = survey.identity.backend,
		.capabilities = survey.identity.capabilities,
	};
	strscpy(probe->core, survey.identity.core, sizeof(probe->core));
	if (probe->verdict == ADDRTRACE_VERDICT_OK &&
	    !survey.backend->kernel_is_ready(&survey.facts, probe->cpu))
		probe->verdict = ADDRTRACE_VERDICT_KERNEL;
	refusal->message = identify_explain(probe->verdict)->message;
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

int probe_event(struct addrtrace_description *description, struct refusal *refusal)
{
	struct addrtrace_config *config;
	struct survey survey;
	int error;

	error = config_check_event(description->event, refusal);
	if (error)
		return error;
	config = kzalloc(sizeof(*config), GFP_KERNEL);
	if (!config)
		return refuse_no_memory(refusal);
	config->event = description->event;
	config->flags = ADDRTRACE_FLAG_PHYS;
	error = probe_plan(description->cpu, config, &survey, refusal);
	if (!error)
		describe(description, &survey.plan);
	kfree(config);
	return error;
}
