// SPDX-License-Identifier: GPL-2.0
#include <linux/math.h>
#include <linux/minmax.h>

#include "pmu/amd/plan.h"

/* docs/performance.md has the arithmetic. A filtered-out op costs no interrupt. */
#define DEFAULT_PERIOD		400000
#define DEFAULT_FILTERED_PERIOD 20000

/*
 * After an op that a filter drops, the hardware counts to the same period again, so intervals
 * cannot be geometric under a filter. Other intervals are too short by the ops of our own NMI, a
 * thousand or so for each sample that is kept. These periods keep that error near 1% at most: a
 * filter for misses keeps few ops, and the one against the kernel nearly all.
 */
#define MIN_MISS_FILTER_PERIOD	 16384
#define MIN_KERNEL_FILTER_PERIOD 131072

/* The hardware starts again from a random count of up to seven bits. */
#define MEAN_RESTART_COUNT 64

#define NARROW_PERIOD_BITS 20
#define WIDE_PERIOD_BITS   27

/* Below the floor, most samples would be of the NMI's own ops. */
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
			  config->event == ADDRTRACE_EVENT_FULL ||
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

static bool can_filter_misses(struct ibs_model model, const struct addrtrace_config *config)
{
	return filters_l3_misses(model, config) || filters_latency(model, config);
}

int at_ibs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
		struct plan *plan, struct refusal *refusal)
{
	struct ibs_model model = at_ibs_model(facts);
	bool in_hardware = can_filter_misses(model, config);
	u32 period = config->period ?: in_hardware ? DEFAULT_FILTERED_PERIOD : DEFAULT_PERIOD;

	if (config->event == ADDRTRACE_EVENT_RAW)
		return at_refuse_unsupported(
			refusal, EVENT,
			"IBS has no event codes; choose an event from 'addrtrace list'");
	if (config->event == ADDRTRACE_EVENT_L2_HIT && (model.quirks & QUIRK_NO_L2_OR_SIZE))
		return at_refuse_unsupported(
			refusal, EVENT, "this core's IBS does not report L2 hits; use l1-miss");
	*plan = (struct plan){
		.method = in_hardware ? "IBS op, filtered by the hardware" :
					"IBS op, filtered in the NMI",
		.limits = model.capabilities & CAP_WIDE_COUNT ? &wide_limits : &narrow_limits,
		.unit = model.capabilities & CAP_COUNT_OPS ? ADDRTRACE_UNIT_OPS :
							     ADDRTRACE_UNIT_CYCLES,
		.period = period,
		.fields = fields(model, config),
		.avoids_idle = model.quirks & QUIRK_SLEEP_LOSES_VALID,
		.needs_finish = model.capabilities & CAP_CONTROL2,
	};
	return 0;
}

/* The hardware passes loads slower than (steps + 1) * 128 cycles; software does the rest. */
static u64 encode_latency(u32 min_latency)
{
	u64 steps = min_t(u64, (min_latency - 1) / LATENCY_STEP - 1, FIELD_MAX(CTL_LATENCY_STEPS));

	return CTL_LATENCY_FILTER | FIELD_PREP(CTL_LATENCY_STEPS, steps);
}

static u64 encode_miss_filters(struct ibs_model model, const struct addrtrace_config *config)
{
	return (filters_l3_misses(model, config) ? CTL_L3_MISS_ONLY : 0) |
	       (filters_latency(model, config) ? encode_latency(config->min_latency) : 0);
}

/* This goes by the session's own period, so that a change of period need not touch OP_CTL2. */
static bool filters_kernel(struct ibs_model model, const struct addrtrace_config *config)
{
	return (model.capabilities & CAP_RIP_FILTER) && !(config->flags & ADDRTRACE_FLAG_KERNEL) &&
	       (config->period ? config->period >= MIN_KERNEL_FILTER_PERIOD :
				 !can_filter_misses(model, config));
}

/*
 * A period is uniform under a filter, and where the unit cannot count far enough for the tail of a
 * geometric one. A uniform interval must be carried over a context switch, though, which takes
 * access to the count.
 */
static struct ibs_intervals choose_intervals(struct ibs_model model, u32 period, bool filtered)
{
	u32 bits = model.capabilities & CAP_WIDE_COUNT ? WIDE_PERIOD_BITS : NARROW_PERIOD_BITS;
	u32 most = BIT(bits) - 1, mean = period + (filtered ? MEAN_RESTART_COUNT : 0);
	u32 half_life = period * IBS_FIXED(0.693147) >> IBS_FRACTION_BITS;
	u32 spread = min(period / 4, most - mean);

	if (!(model.capabilities & CAP_COUNT_ACCESS) ||
	    (!filtered && half_life <= most / (IBS_MAX_HALVINGS + 1)))
		return (struct ibs_intervals){ .half_life = half_life, .most = most };
	return (struct ibs_intervals){ .least = mean - spread, .width = 2 * spread, .most = most };
}

/* @period is the session's, or a multiple of it. */
struct ibs_program at_ibs_program(struct ibs_model model, const struct addrtrace_config *config,
				  u32 period)
{
	u64 filters = period >= MIN_MISS_FILTER_PERIOD ? encode_miss_filters(model, config) : 0;
	struct ibs_program program = {
		.control = CTL_ENABLE | filters,
		.count_mask = model.capabilities & CAP_COUNT_ACCESS ? CTL_COUNT : 0,
		.control2 = filters_kernel(model, config) ? CTL2_DROP_KERNEL : 0,
	};

	if (model.capabilities & CAP_COUNT_OPS)
		program.control |= CTL_COUNT_OPS;
	program.intervals = choose_intervals(model, period, filters || program.control2);
	return program;
}
