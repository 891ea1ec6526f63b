// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/tally.h"
#include "base/json.h"
#include "misses.h"

#define LEVELS_KNOWN (~LEVEL_SET(ABSENT))
/* Those that tell whether L3 was missed. */
#define LEVELS_SETTLED (LEVELS_KNOWN & ~(LEVEL_SET(L1_MISS) | LEVEL_SET(L2_MISS)))

#define ONES(condition) ((condition) ? G_MAXUINT64 : 0)
#define MASK(counted, known)                            \
	{                                               \
		ONES((counted) && (known)), ONES(known) \
	}
#define HAS(levels, level) ((levels) & (1U << (level)))
#define MISS_MASKS(level)                                                       \
	{                                                                       \
		MASK(HAS(MISSED_L1, level), HAS(LEVELS_KNOWN, level)),          \
			MASK(HAS(MISSED_L3, level), HAS(LEVELS_SETTLED, level)) \
	}

G_STATIC_ASSERT(ADDRTRACE_LEVEL_COUNT == 16);

const struct ratio miss_masks[ADDRTRACE_LEVEL_COUNT][2] = {
	MISS_MASKS(0),	MISS_MASKS(1),	MISS_MASKS(2),	MISS_MASKS(3),
	MISS_MASKS(4),	MISS_MASKS(5),	MISS_MASKS(6),	MISS_MASKS(7),
	MISS_MASKS(8),	MISS_MASKS(9),	MISS_MASKS(10), MISS_MASKS(11),
	MISS_MASKS(12), MISS_MASKS(13), MISS_MASKS(14), MISS_MASKS(15),
};

const struct ratio store_masks[OP_MASK + 1] = {
	[ADDRTRACE_SAMPLE_LOAD] = MASK(false, true),
	[ADDRTRACE_SAMPLE_STORE] = MASK(true, true),
	[OP_MASK] = MASK(true, true),
};

const struct ratio flag_masks[4] = { [1] = MASK(false, true), [3] = MASK(true, true) };

static const char *const rate_names[RATE_LATENCY] = {
	[RATE_STORES] = "store_percent",
	[RATE_L1_MISSES] = "l1_miss_percent",
	[RATE_L3_MISSES] = "l3_miss_percent",
	[RATE_TLB_MISSES] = "tlb_miss_percent",
};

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

static void ratio_merge(struct ratio *sum, struct ratio part)
{
	sum->part += part.part;
	sum->whole += part.whole;
}

void rate_merge(struct rate *sum, struct rate part)
{
	ratio_merge(&sum->ratio, part.ratio);
	sum->excess += part.excess;
}

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->weight += part->weight;
	sum->squared_latency += part->squared_latency;
	for (unsigned int i = 0; i < RATE_KINDS; i++) {
		ratio_merge(&sum->ratios[i], part->ratios[i]);
		sum->excess[i] += part->excess[i];
	}
}

__u64 counted_weight(const void *entry)
{
	return ((const struct counted *)entry)->tally.weight ?: 1;
}

struct sums tally_sums(const struct tally *tally, const struct driver *driver)
{
	return sums_of(tally->weight, tally->excess[RATE_STORES], driver->usual_weight);
}

/* What is not a number becomes null. */
static void set_with_margin(json_t *row, const char *member, double value, double margin)
{
	json_object_set_new_nocheck(row, member, json_real(value) ?: json_null());
	json_object_set_new_nocheck(row, margin_member(member).text,
				    isnan(value) || isnan(margin) ? json_null() :
								    json_real(margin));
}

static double mean_of(struct ratio ratio)
{
	return ratio.whole ? (double)ratio.part / (double)ratio.whole : NAN;
}

static void set_ratio(json_t *row, const char *member, struct ratio ratio, struct sums whole)
{
	set_with_margin(row, member, ratio.whole ? percent(ratio.part, ratio.whole) : NAN,
			100 * proportion_margin(mean_of(ratio), effective_samples(whole)));
}

void json_set_rate(json_t *row, const char *member, struct rate rate, const struct driver *driver)
{
	set_ratio(row, member, rate.ratio,
		  sums_of(rate.ratio.whole, rate.excess, driver->usual_weight));
}

/* Samples that do not say whether they store are taken to weigh what the others do. */
static void set_stores(json_t *row, struct ratio stores, struct sums all)
{
	struct sums known = { (double)stores.whole, all.squares };

	if (all.weight > 0)
		known.squares *= known.weight / all.weight;
	set_ratio(row, rate_names[RATE_STORES], stores, known);
}

static void set_latency(json_t *row, const struct tally *tally, const struct driver *driver)
{
	struct ratio cycles = tally->ratios[RATE_LATENCY];
	struct sums timed = sums_of(cycles.whole, tally->excess[RATE_LATENCY],
				    driver->usual_weight);
	double mean = mean_of(cycles);
	double variance = (double)tally->squared_latency / timed.weight - mean * mean;

	set_with_margin(row, "mean_latency", mean, mean_margin(variance, effective_samples(timed)));
}

json_t *json_estimate(const struct driver *driver, __u64 weight)
{
	return driver->estimate == ESTIMATE_NONE ? json_null() : json_integer((json_int_t)weight);
}

json_t *tally_row_with(const struct tally *tally, struct sums sums, const struct driver *driver)
{
	const struct totals *totals = &driver->totals;
	struct sums all = sums_of(totals->weight, totals->excess, driver->usual_weight);
	json_t *row = json_object();

	set_with_margin(row, "percent", percent(tally->weight, totals->weight),
			100 * share_margin(sums, all));
	json_set_count(row, "samples", tally->samples);
	json_object_set_new(row, "estimate", json_estimate(driver, tally->weight));
	set_stores(row, tally->ratios[RATE_STORES], sums);
	for (unsigned int i = RATE_L1_MISSES; i < RATE_LATENCY; i++)
		json_set_rate(row, rate_names[i],
			      (struct rate){ tally->ratios[i], tally->excess[i] }, driver);
	set_latency(row, tally, driver);
	return row;
}

json_t *tally_row(const struct tally *tally, const struct driver *driver)
{
	return tally_row_with(tally, tally_sums(tally, driver), driver);
}
