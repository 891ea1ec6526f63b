/* SPDX-License-Identifier: GPL-2.0 */
/* What every row of a report counts. It is all integers, so that tallies add up in any order. */
#ifndef ADDRTRACE_TALLY_H
#define ADDRTRACE_TALLY_H

#include "analysis/driver.h"
#include "analysis/margin.h"
#include "analysis/section.h"
#include "base/enums.h"

/* A rate among the samples that tell; both are sums of weights. */
struct ratio {
	__u64 part;
	__u64 whole;
};

/* With what its margin takes. */
struct rate {
	struct ratio ratio;
	__uint128_t excess; /* of the weights in the whole */
};

/*
 * The cache misses are of loads alone: a store's level says too little to be mixed in. All but the
 * first go by detail_weight.
 */
enum rate_kind {
	RATE_STORES,
	RATE_L1_MISSES,
	RATE_L3_MISSES,
	RATE_TLB_MISSES,
	RATE_LATENCY, /* a mean, in cycles */
	RATE_KINDS
};

struct tally {
	__u64 samples;
	__u64 weight;
	struct ratio ratios[RATE_KINDS];
	__uint128_t squared_latency; /* weighted, for the variance */
	/*
	 * Of the weights in each ratio's whole; but for the stores, of all the weights, since that
	 * serves the share too. They come last, as samples of the usual weight never touch them.
	 */
	__uint128_t excess[RATE_KINDS];
};

/* How most entries of a table begin. */
struct counted {
	struct key key;
	struct tally tally;
};

/* Groups of columns for the members of tally_row(). */
extern const struct column count_columns[]; /* share, its margin, samples, estimate */
extern const struct column cost_columns[]; /* stores, L1 and L3 misses, latency */

/*
 * What the next sample holds is a coin toss, so nothing branches on it. These have all ones in the
 * members that its weight is added to.
 */
extern const struct ratio store_masks[OP_MASK + 1]; /* by op */
extern const struct ratio miss_masks[ADDRTRACE_LEVEL_COUNT][2]; /* L1 and L3, by a load's level */
extern const struct ratio flag_masks[4]; /* by a flag and the HAS_ flag that lies below it */

/* Two sums that lie side by side, to be added in one instruction. */
typedef __u64 sum_pair __attribute__((vector_size(2 * sizeof(__u64)), aligned(8), may_alias));

static inline void ratio_add(struct ratio *ratio, const struct ratio *mask, __u64 weight)
{
	*(sum_pair *)ratio += *(const sum_pair *)mask & weight;
}

static inline void rate_add(struct rate *rate, const struct ratio *mask, __u64 weight,
			    const struct group *group)
{
	ratio_add(&rate->ratio, mask, weight);
	if (group->uneven)
		rate->excess += excess_of(mask->whole & weight, group->usual_weight);
}

/* @has is a flag such as ADDRTRACE_SAMPLE_HAS_HITM. */
static inline const struct ratio *flag_mask(const struct addrtrace_sample *sample, unsigned int has)
{
	return &flag_masks[sample->flags / has % G_N_ELEMENTS(flag_masks)];
}

/* A newer module's level counts as unknown. */
static inline unsigned int sample_level(const struct addrtrace_sample *sample)
{
	return sample->level < ADDRTRACE_LEVEL_COUNT ? sample->level : ADDRTRACE_LEVEL_ABSENT;
}

static inline ALWAYS_INLINE void tally_add(struct tally *restrict tally, const struct group *group,
					   const struct access *access)
{
	const struct addrtrace_sample *sample = access->sample;
	unsigned int op = sample->flags & OP_MASK;
	const struct ratio *misses =
		miss_masks[sample_level(sample) & -(op != ADDRTRACE_SAMPLE_STORE)];
	const struct ratio *tlb = flag_mask(sample, ADDRTRACE_SAMPLE_HAS_TLB);
	__u64 weight = access->weight, detail = access->detail_weight, usual = group->usual_weight;
	__u64 timed = detail * !!(sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY);
	__u64 cycles = timed * sample->latency;

	*(sum_pair *)&tally->samples += (sum_pair){ 1, weight };
	ratio_add(&tally->ratios[RATE_STORES], &store_masks[op], weight);
	ratio_add(&tally->ratios[RATE_L1_MISSES], &misses[0], detail);
	ratio_add(&tally->ratios[RATE_L3_MISSES], &misses[1], detail);
	ratio_add(&tally->ratios[RATE_TLB_MISSES], tlb, detail);
	*(sum_pair *)&tally->ratios[RATE_LATENCY] += (sum_pair){ cycles, timed };
	tally->squared_latency += (__uint128_t)cycles * sample->latency;
	if (!group->uneven)
		return;
	tally->excess[RATE_STORES] += excess_of(weight, usual);
	tally->excess[RATE_L1_MISSES] += excess_of(misses[0].whole & detail, usual);
	tally->excess[RATE_L3_MISSES] += excess_of(misses[1].whole & detail, usual);
	tally->excess[RATE_TLB_MISSES] += excess_of(tlb->whole & detail, usual);
	tally->excess[RATE_LATENCY] += excess_of(timed, usual);
}

void rate_merge(struct rate *sum, struct rate part);
void tally_merge(struct tally *sum, const struct tally *part);
/* For tables of struct counted. The score is at least 1, to keep a row of detail samples alone. */
entry_scorer counted_weight;

struct sums tally_sums(const struct tally *tally, const struct driver *driver);
/* A new row that holds the tally. What is not known is null. */
json_t *tally_row(const struct tally *tally, const struct driver *driver);
/* Likewise, for a tally whose weight is not that of its samples, but is given by @sums. */
json_t *tally_row_with(const struct tally *tally, struct sums sums, const struct driver *driver);
/* Sets the percentage, and its margin. */
void json_set_rate(json_t *row, const char *member, struct rate rate, const struct driver *driver);
/* Null if the weights estimate nothing. */
json_t *json_estimate(const struct driver *driver, __u64 weight);

#endif
