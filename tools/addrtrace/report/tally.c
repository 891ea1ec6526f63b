// SPDX-License-Identifier: GPL-2.0
#include "tally.h"

#include "analysis/words.h"
#include "json.h"
#include "misses.h"

#define LEVELS_KNOWN (~LEVEL_SET(ABSENT))
/* Those that tell whether L3 was missed. */
#define LEVELS_SETTLED (LEVELS_KNOWN & ~(LEVEL_SET(L1_MISS) | LEVEL_SET(L2_MISS)))

static const char *const rate_names[RATE_KINDS] = {
	[RATE_STORES] = "store_percent",
	[RATE_L1_MISSES] = "l1_miss_percent",
	[RATE_L3_MISSES] = "l3_miss_percent",
	[RATE_TLB_MISSES] = "tlb_miss_percent",
};

struct rate rate_masks[ADDRTRACE_LEVEL_COUNT][RATE_FLAGS + 1][RATE_KINDS];

const struct column count_columns[] = {
	{ "Share", "percent", FORMAT_PERCENT },
	{ "Samples", "samples", FORMAT_COUNT },
	{ "Estimate", "estimate", FORMAT_ROUNDED },
	{},
};

const struct column cost_columns[] = {
	{ "Stores", "store_percent", FORMAT_PERCENT },
	{ "L1 miss", "l1_miss_percent", FORMAT_PERCENT },
	{ "L3 miss", "l3_miss_percent", FORMAT_PERCENT },
	{ "Latency", "mean_latency", FORMAT_AVERAGE },
	{},
};

static struct rate mask_of(unsigned int bits, unsigned int counted, unsigned int known)
{
	if (!(bits & known))
		return (struct rate){};
	return (struct rate){ bits & counted ? G_MAXUINT64 : 0, G_MAXUINT64 };
}

static void set_masks(struct rate *masks, unsigned int level, unsigned int flags)
{
	unsigned int load_level = (flags & OP_MASK) == ADDRTRACE_SAMPLE_STORE ? 0 : 1U << level;

	masks[RATE_STORES] = mask_of(flags, ADDRTRACE_SAMPLE_STORE, OP_MASK);
	masks[RATE_L1_MISSES] = mask_of(load_level, MISSED_L1, LEVELS_KNOWN);
	masks[RATE_L3_MISSES] = mask_of(load_level, MISSED_L3, LEVELS_SETTLED);
	masks[RATE_TLB_MISSES] = mask_of(flags, ADDRTRACE_SAMPLE_TLB_MISS,
					 ADDRTRACE_SAMPLE_HAS_TLB);
}

void tally_setup(void)
{
	for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
		for (unsigned int flags = 0; flags <= RATE_FLAGS; flags++)
			set_masks(rate_masks[level][flags], level, flags);
}

void tallies_add(struct table *table, struct scan *scan)
{
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		struct counted *entry = access_entry(table, access);

		tally_add(&entry->tally, access);
	}
}

static void rate_merge(struct rate *sum, struct rate part)
{
	sum->part += part.part;
	sum->whole += part.whole;
}

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->weight += part->weight;
	for (unsigned int i = 0; i < RATE_KINDS; i++)
		rate_merge(&sum->rates[i], part->rates[i]);
	rate_merge(&sum->latency, part->latency);
}

json_t *rate_percent(struct rate rate)
{
	return rate.whole ? json_real(percent(rate.part, rate.whole)) : json_null();
}

static json_t *rate_mean(struct rate rate)
{
	return rate.whole ? json_real((double)rate.part / (double)rate.whole) : json_null();
}

json_t *json_estimate(const struct scan *scan, __u64 weight)
{
	return scan->estimate == ESTIMATE_NONE ? json_null() : json_integer((json_int_t)weight);
}

json_t *tally_row(const struct tally *tally, const struct scan *scan)
{
	json_t *row = json_object();

	json_object_set_new(row, "percent", json_real(percent(tally->weight, scan->weight)));
	json_set_count(row, "samples", tally->samples);
	json_object_set_new(row, "estimate", json_estimate(scan, tally->weight));
	for (unsigned int i = 0; i < RATE_KINDS; i++)
		json_object_set_new(row, rate_names[i], rate_percent(tally->rates[i]));
	json_object_set_new(row, "mean_latency", rate_mean(tally->latency));
	return row;
}

__u64 counted_weight(const void *entry)
{
	return ((const struct counted *)entry)->tally.weight;
}
