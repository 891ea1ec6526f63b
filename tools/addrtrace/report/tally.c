// SPDX-License-Identifier: GPL-2.0
#include "tally.h"

#include "analysis/words.h"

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

static void rate_merge(struct rate *sum, struct rate part)
{
	sum->part += part.part;
	sum->whole += part.whole;
}

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->weight += part->weight;
	rate_merge(&sum->stores, part->stores);
	rate_merge(&sum->l1_misses, part->l1_misses);
	rate_merge(&sum->l3_misses, part->l3_misses);
	rate_merge(&sum->tlb_misses, part->tlb_misses);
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

json_t *tally_row(const struct tally *tally, const struct scan *scan)
{
	json_t *row = json_object();

	json_object_set_new(row, "percent", json_real(percent(tally->weight, scan->weight)));
	json_object_set_new(row, "samples", json_integer((json_int_t)tally->samples));
	json_object_set_new(row, "estimate",
			    scan->estimate == ESTIMATE_NONE ?
				    json_null() :
				    json_integer((json_int_t)tally->weight));
	json_object_set_new(row, "store_percent", rate_percent(tally->stores));
	json_object_set_new(row, "l1_miss_percent", rate_percent(tally->l1_misses));
	json_object_set_new(row, "l3_miss_percent", rate_percent(tally->l3_misses));
	json_object_set_new(row, "tlb_miss_percent", rate_percent(tally->tlb_misses));
	json_object_set_new(row, "mean_latency", rate_mean(tally->latency));
	return row;
}

__u64 counted_weight(const void *entry)
{
	return ((const struct counted *)entry)->tally.weight;
}
