// SPDX-License-Identifier: GPL-2.0
#include "analysis/tally.h"

#include <math.h>

#include "base/words.h"
#include "output/json.h"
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

struct rate_masks rate_masks[ADDRTRACE_LEVEL_COUNT][RATE_FLAGS + 1];

const struct column count_columns[] = {
	{ "Share", "percent", FORMAT_PERCENT },
	{ "+/-", "percent" MARGIN_SUFFIX, FORMAT_MARGIN },
	{ "Samples", "samples", FORMAT_COUNT },
	{ "Estimate", "estimate", FORMAT_ROUNDED },
	{},
};

const struct column cost_columns[] = {
	{ "Stores", "store_percent", FORMAT_RATE },
	{ "L1 miss", "l1_miss_percent", FORMAT_RATE },
	{ "L3 miss", "l3_miss_percent", FORMAT_RATE },
	{ "Latency", "mean_latency", FORMAT_AVERAGE },
	{},
};

static struct ratio mask_of(unsigned int bits, unsigned int counted, unsigned int known)
{
	if (!(bits & known))
		return (struct ratio){};
	return (struct ratio){ bits & counted ? G_MAXUINT64 : 0, G_MAXUINT64 };
}

static void set_masks(struct rate_masks *all, unsigned int level, unsigned int flags)
{
	unsigned int load_level = (flags & OP_MASK) == ADDRTRACE_SAMPLE_STORE ? 0 : 1U << level;
	struct ratio *masks = all->ratios;

	masks[RATE_STORES] = mask_of(flags, ADDRTRACE_SAMPLE_STORE, OP_MASK);
	masks[RATE_L1_MISSES] = mask_of(load_level, MISSED_L1, LEVELS_KNOWN);
	masks[RATE_L3_MISSES] = mask_of(load_level, MISSED_L3, LEVELS_SETTLED);
	masks[RATE_TLB_MISSES] = mask_of(flags, ADDRTRACE_SAMPLE_TLB_MISS,
					 ADDRTRACE_SAMPLE_HAS_TLB);
	for (unsigned int i = 0; i < RATE_KINDS; i++)
		all->squares[i] = i == RATE_STORES || masks[i].whole;
}

void tally_setup(void)
{
	for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
		for (unsigned int flags = 0; flags <= RATE_FLAGS; flags++)
			set_masks(&rate_masks[level][flags], level, flags);
}

void tallies_add(struct table *table, struct scan *scan)
{
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		struct counted *entry = access_entry(table, access);

		tally_add(&entry->tally, access);
	}
}

static void ratio_merge(struct ratio *sum, struct ratio part)
{
	sum->part += part.part;
	sum->whole += part.whole;
}

void rate_merge(struct rate *sum, struct rate part)
{
	ratio_merge(&sum->ratio, part.ratio);
	sum->squares += part.squares;
}

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->weight += part->weight;
	sum->squared_latency += part->squared_latency;
	for (unsigned int i = 0; i < RATE_KINDS; i++) {
		ratio_merge(&sum->ratios[i], part->ratios[i]);
		sum->squares[i] += part->squares[i];
	}
	rate_merge(&sum->latency, part->latency);
}

/* What is not a number becomes null. */
static void set_with_margin(json_t *row, const char *member, double value, double margin)
{
	json_object_set_new_nocheck(row, member, json_real(value) ?: json_null());
	json_object_set_new_nocheck(row, margin_member(member).text,
				    isnan(value) || isnan(margin) ? json_null() :
								    json_real(margin));
}

static double mean_of(struct rate rate)
{
	return rate.ratio.whole ? (double)rate.ratio.part / (double)rate.ratio.whole : NAN;
}

static double samples_of(struct rate rate)
{
	return effective_samples((struct sums){ (double)rate.ratio.whole, rate.squares });
}

void json_set_rate(json_t *row, const char *member, struct rate rate)
{
	set_with_margin(row, member,
			rate.ratio.whole ? percent(rate.ratio.part, rate.ratio.whole) : NAN,
			100 * proportion_margin(mean_of(rate), samples_of(rate)));
}

static void set_latency(json_t *row, const struct tally *tally)
{
	double mean = mean_of(tally->latency);
	double variance = tally->squared_latency / (double)tally->latency.ratio.whole - mean * mean;

	set_with_margin(row, "mean_latency", mean,
			mean_margin(variance, samples_of(tally->latency)));
}

static struct rate rate_of(const struct tally *tally, enum rate_kind kind)
{
	struct rate rate = { tally->ratios[kind], tally->squares[kind] };

	/* Samples that do not say whether they store are taken to weigh what the others do. */
	if (kind == RATE_STORES && tally->weight)
		rate.squares *= (double)rate.ratio.whole / (double)tally->weight;
	return rate;
}

json_t *json_estimate(const struct scan *scan, __u64 weight)
{
	return scan->estimate == ESTIMATE_NONE ? json_null() : json_integer((json_int_t)weight);
}

json_t *tally_row(const struct tally *tally, const struct scan *scan)
{
	json_t *row = json_object();

	set_with_margin(row, "percent", percent(tally->weight, scan->weight),
			100 * share_margin(tally_sums(tally), scan_sums(scan)));
	json_set_count(row, "samples", tally->samples);
	json_object_set_new(row, "estimate", json_estimate(scan, tally->weight));
	for (unsigned int i = 0; i < RATE_KINDS; i++)
		json_set_rate(row, rate_names[i], rate_of(tally, i));
	set_latency(row, tally);
	return row;
}

__u64 counted_weight(const void *entry)
{
	return ((const struct counted *)entry)->tally.weight ?: 1;
}
