// SPDX-License-Identifier: GPL-2.0
#include <linux/math.h>
#include <linux/minmax.h>

#include "amd/plan.h"

/* docs/performance.md has the arithmetic. A filtered-out op costs no interrupt. */
#define DEFAULT_PERIOD		400000
#define DEFAULT_FILTERED_PERIOD 20000

/* Each interval is drawn from this many lengths, centred on the period. */
#define JITTER 128

/* The unit counts the handler's own ops too, so it must outlast a whole NMI. */
static const struct period_limits narrow_limits = {
	2048, 1000000, "on this processor the period goes from 2048 to 1000000 ops"
};

static const struct period_limits wide_limits = {
	2048, 128000000, "on this processor the period goes from 2048 to 128000000 ops"
};

static bool filters_l3_misses(struct ibs_model model, const struct addrtrace_config *config)
{
	return (model.capabilities & CAP_ZEN4) && config->event == ADDRTRACE_EVENT_L3_MISS;
}

/* Where it would also drop slow L3 hits, and those are wanted, software does the filtering. */
static bool filters_latency(struct ibs_model model, const struct addrtrace_config *config)
{
	return (model.capabilities & CAP_LATENCY_FILTER) && config->min_latency > LATENCY_STEP &&
	       (!(model.quirks & QUIRK_LATENCY_NEEDS_L3) || filters_l3_misses(model, config));
}

static u32 fields(struct ibs_model model, const struct addrtrace_config *config)
{
	u32 fields = ADDRTRACE_FIELD_OP | ADDRTRACE_FIELD_TLB | ADDRTRACE_FIELD_PAGE_SIZE |
		     ADDRTRACE_FIELD_LOCKED | ADDRTRACE_FIELD_EXACT_TIME | ADDRTRACE_FIELD_EXACT_IP;
	bool has_stores = config->event == ADDRTRACE_EVENT_MEM ||
			  config->event == ADDRTRACE_EVENT_STORES ||
			  config->event == ADDRTRACE_EVENT_TLB_MISS;

	if (config->event != ADDRTRACE_EVENT_STORES) {
		fields |= ADDRTRACE_FIELD_LOAD_LEVEL | ADDRTRACE_FIELD_LATENCY;
		if (!(model.quirks & QUIRK_NO_REMOTE))
			fields |= ADDRTRACE_FIELD_REMOTE;
		if (!(model.quirks & QUIRK_NO_LINE_STATE))
			fields |= ADDRTRACE_FIELD_HITM;
	}
	if (has_stores && !config->min_latency)
		fields |= ADDRTRACE_FIELD_STORE_LEVEL;
	if (!(model.quirks & QUIRK_NO_L2_OR_SIZE))
		fields |= ADDRTRACE_FIELD_SIZE;
	if (config->flags & ADDRTRACE_FLAG_PHYS)
		fields |= ADDRTRACE_FIELD_PADDR;
	return fields;
}

/* Without access to the count, the jitter goes into the period's low bits. */
static u32 period_step(struct ibs_model model)
{
	return model.capabilities & CAP_COUNT_ACCESS ? PERIOD_STEP : JITTER;
}

int ibs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
	     struct plan *plan, struct refusal *refusal)
{
	struct ibs_model model = ibs_model(facts);
	bool in_hardware = filters_l3_misses(model, config) || filters_latency(model, config);
	u32 period = config->period ?: in_hardware ? DEFAULT_FILTERED_PERIOD : DEFAULT_PERIOD;

	if (config->event == ADDRTRACE_EVENT_RAW)
		return refuse_unsupported(
			refusal, EVENT,
			"IBS has no event codes; choose an event from 'addrtrace list'");
	if (config->event == ADDRTRACE_EVENT_L2_HIT && (model.quirks & QUIRK_NO_L2_OR_SIZE))
		return refuse_unsupported(refusal, EVENT,
					  "this core's IBS does not report L2 hits; use l1-miss");
	period = DIV_ROUND_CLOSEST(period, period_step(model)) * period_step(model);
	*plan = (struct plan){
		.method = in_hardware ? "IBS op, filtered by the hardware" :
					"IBS op, filtered in the NMI",
		.limits = model.capabilities & CAP_WIDE_COUNT ? &wide_limits : &narrow_limits,
		.unit = model.capabilities & CAP_COUNT_OPS ? ADDRTRACE_UNIT_OPS :
							     ADDRTRACE_UNIT_CYCLES,
		.period = period,
		.weight = period,
		.fields = fields(model, config),
	};
	return 0;
}

static u64 encode_period(u32 period)
{
	return (period / PERIOD_STEP & CTL_PERIOD_LOW) | (period & CTL_PERIOD_HIGH);
}

/* The hardware passes loads slower than (steps + 1) * 128 cycles; software does the rest. */
static u64 encode_latency(u32 min_latency)
{
	u64 steps = min_t(u64, (min_latency - 1) / LATENCY_STEP - 1, FIELD_MAX(CTL_LATENCY_STEPS));

	return CTL_LATENCY_FILTER | FIELD_PREP(CTL_LATENCY_STEPS, steps);
}

struct ibs_program ibs_program(struct ibs_model model, const struct addrtrace_config *config,
			       u32 period)
{
	struct ibs_program program = { .control = CTL_ENABLE };

	if (model.capabilities & CAP_COUNT_ACCESS) {
		/* An interval is the period less the count that it starts from. */
		program.control |= encode_period(period + JITTER / 2);
		program.jitter_mask = FIELD_PREP(CTL_COUNT, JITTER - 1);
		program.count_mask = CTL_COUNT;
		program.last_count = FIELD_PREP(CTL_COUNT, period + JITTER / 2 - PERIOD_STEP);
	} else {
		program.control |= encode_period(period);
		program.jitter_mask = encode_period(JITTER - 1);
	}
	if (model.capabilities & CAP_COUNT_OPS)
		program.control |= CTL_COUNT_OPS;
	if (filters_l3_misses(model, config))
		program.control |= CTL_L3_MISS_ONLY;
	if (filters_latency(model, config))
		program.control |= encode_latency(config->min_latency);
	if ((model.capabilities & CAP_RIP_FILTER) && !(config->flags & ADDRTRACE_FLAG_KERNEL))
		program.control2 = CTL2_DROP_KERNEL;
	return program;
}
