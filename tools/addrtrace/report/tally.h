/* SPDX-License-Identifier: GPL-2.0 */
/* What every row of a report counts. */
#ifndef ADDRTRACE_TALLY_H
#define ADDRTRACE_TALLY_H

#include <jansson.h>

#include "analysis/scan.h"
#include "analysis/table.h"
#include "names.h"
#include "sheet.h"

#define LEVEL_BIT(name) (1U << ADDRTRACE_LEVEL_##name)
#define LEVELS_KNOWN	((1U << ADDRTRACE_LEVEL_COUNT) - 1 - LEVEL_BIT(ABSENT))
#define LEVELS_PAST_L1	(LEVELS_KNOWN & ~LEVEL_BIT(L1))
/* Those that tell whether L3 was missed, and those that say it was. */
#define LEVELS_SETTLED (LEVELS_KNOWN & ~(LEVEL_BIT(L1_MISS) | LEVEL_BIT(L2_MISS)))
#define LEVELS_PAST_L3 \
	(LEVELS_SETTLED & ~(LEVEL_BIT(L1) | LEVEL_BIT(LFB) | LEVEL_BIT(L2) | LEVEL_BIT(L3)))

/* A rate among the samples that tell; both are sums of weights. */
struct rate {
	__u64 part;
	__u64 whole;
};

struct tally {
	__u64 samples;
	__u64 weight;
	struct rate stores;
	/* Of loads alone: a store's level says too little to be mixed in. */
	struct rate l1_misses;
	struct rate l3_misses;
	struct rate tlb_misses;
	struct rate latency;
};

/* How most entries of a table begin. */
struct counted {
	struct key key;
	struct tally tally;
};

/* Groups of columns for the members of tally_row(). */
extern const struct column count_columns[];
extern const struct column cost_columns[];

/* Multiplies where it could branch: what the next sample holds is a coin toss. */
static inline void rate_add(struct rate *rate, __u64 value, bool known, __u64 weight)
{
	rate->part += value * known * weight;
	rate->whole += known * weight;
}

static inline void rate_add_flag(struct rate *rate, const struct access *access, __u16 flag,
				 __u16 valid)
{
	rate_add(rate, !!(access->sample->flags & flag), access->sample->flags & valid,
		 access->weight);
}

static inline void tally_add(struct tally *tally, const struct access *access)
{
	const struct addrtrace_sample *sample = access->sample;
	bool loads = (sample->flags & OP_MASK) != ADDRTRACE_SAMPLE_STORE;
	__u32 level = (__u32)loads << MIN(sample->level, ADDRTRACE_LEVEL_COUNT);

	tally->samples++;
	tally->weight += access->weight;
	rate_add_flag(&tally->stores, access, ADDRTRACE_SAMPLE_STORE, OP_MASK);
	rate_add(&tally->l1_misses, !!(level & LEVELS_PAST_L1), level & LEVELS_KNOWN,
		 access->weight);
	rate_add(&tally->l3_misses, !!(level & LEVELS_PAST_L3), level & LEVELS_SETTLED,
		 access->weight);
	rate_add_flag(&tally->tlb_misses, access, ADDRTRACE_SAMPLE_TLB_MISS,
		      ADDRTRACE_SAMPLE_HAS_TLB);
	rate_add(&tally->latency, sample->latency, sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY,
		 access->weight);
}

void tally_merge(struct tally *sum, const struct tally *part);
/* A new row that holds the tally. What is not known is null. */
json_t *tally_row(const struct tally *tally, const struct scan *scan);
json_t *rate_percent(struct rate rate);
/* For tables of struct counted. */
entry_scorer counted_weight;

#endif
