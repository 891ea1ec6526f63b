// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "sampling/attach.h"

static struct addrtrace_start start_record(unsigned int cpu, const struct addrtrace_config *config,
					   const struct survey *survey)
{
	return (struct addrtrace_start){
		.type = ADDRTRACE_RECORD_START,
		.version = ADDRTRACE_ABI_VERSION,
		.record_size = ADDRTRACE_RECORD_SIZE,
		.backend = survey->identity.backend,
		.magic = ADDRTRACE_MAGIC,
		.cpu = cpu,
		.period = survey->plan.period,
		.weight = survey->plan.period,
		.fields = survey->plan.fields,
		.raw_event = config->raw_event,
		.min_latency = config->min_latency,
		.flags = config->flags,
		.event = config->event,
		.target = config->target,
		.max_overhead = config->max_overhead,
		.unit = survey->plan.unit,
	};
}

struct sampler *sampler_create(unsigned int cpu, struct assignment *assignment,
			       const struct survey *survey, wait_queue_head_t *readers)
{
	struct addrtrace_start start = start_record(cpu, &assignment->config, survey);
	struct sampler *sampler;

	sampler = kzalloc(size_add(sizeof(*sampler), survey->backend->unit_size), GFP_KERNEL);
	if (!sampler)
		return NULL;
	sampler->stream = stream_create(&assignment->config, &start, readers);
	if (!sampler->stream) {
		kfree(sampler);
		return NULL;
	}
	sampler->cpu = cpu;
	sampler->assignment = assignment;
	sampler->backend = survey->backend;
	sampler->plan = survey->plan;
	sampler_init(sampler);
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	irq_work_sync(&sampler->service);
	budget_destroy(&sampler->budget);
	stream_put(sampler->stream);
	kfree(sampler);
}

/* Compares what the stream's START record has already promised. */
static bool plans_agree(const struct plan *a, const struct plan *b)
{
	return a->period == b->period && a->fields == b->fields && a->unit == b->unit;
}

static int acquire_unit(struct sampler *sampler, struct refusal *refusal)
{
	struct survey survey;
	int error;

	error = probe_plan(sampler->cpu, &sampler->assignment->config, &survey, refusal);
	if (error)
		return error;
	/* A CPU that was offline at the start was planned for as if it were another. */
	if (!plans_agree(&survey.plan, &sampler->plan))
		return refuse(refusal, -EAGAIN,
			      "a CPU of another core type came online; start again");
	memset(sampler->unit, 0, sampler->backend->unit_size);
	return sampler->backend->acquire(sampler, &survey.facts, refusal);
}

int sampler_attach(struct sampler *sampler, struct refusal *refusal)
{
	int error = acquire_unit(sampler, refusal);

	if (error)
		sampler_go_without(sampler);
	else
		sampler_begin(sampler);
	return error;
}

void sampler_detach(struct sampler *sampler)
{
	if (sampler_end(sampler))
		sampler->backend->release(sampler);
}
