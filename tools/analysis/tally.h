/* SPDX-License-Identifier: GPL-2.0 */
/* What every row of a report counts. */
#ifndef ADDRTRACE_TALLY_H
#define ADDRTRACE_TALLY_H

#include <jansson.h>

#include "analysis/margin.h"
#include "analysis/scan.h"
#include "analysis/table.h"
#include "base/enums.h"
#include "output/sheet.h"

/* A rate among the samples that tell; both are sums of weights. */
struct ratio {
	__u64 part;
	__u64 whole;
};

/* With what its margin takes. */
struct rate {
	struct ratio ratio;
	double squares; /* of the weights in the whole */
};

/*
 * The cache misses are of loads alone: a store's level says too little to be mixed in. All but the
 * first go by detail_weight, as does the latency.
 */
enum rate_kind {
	RATE_STORES,
	RATE_L1_MISSES,
	RATE_L3_MISSES,
	RATE_TLB_MISSES,
	RATE_KINDS
};

struct tally {
	__u64 samples;
	__u64 weight;
	struct ratio ratios[RATE_KINDS];
	/*
	 * Of the weights in each ratio's whole; but for the stores, of all the weights. One figure
	 * serves those and the share, which keeps the entry of a page within three cache lines.
	 */
	double squares[RATE_KINDS];
	struct rate latency;
	double squared_latency; /* weighted, for the variance */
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
	rate->ratio.part += value * known * weight;
	rate->ratio.whole += known * weight;
	rate->squares += square_of(known * weight);
}

static inline void rate_add_flag(struct rate *rate, const struct access *access, __u16 flag,
				 __u16 valid)
{
	rate_add(rate, !!(access->sample->flags & flag), access->sample->flags & valid,
		 access->detail_weight);
}

/* All that the rates depend on fits in a few bits, so what a sample adds to them is looked up. */
#define RATE_FLAGS (OP_MASK | ADDRTRACE_SAMPLE_HAS_TLB | ADDRTRACE_SAMPLE_TLB_MISS)

/* By level and flags: all ones where the weight is to be added, and 1 where its square is. */
extern struct rate_masks {
	struct ratio ratios[RATE_KINDS];
	double squares[RATE_KINDS];
} rate_masks[ADDRTRACE_LEVEL_COUNT][RATE_FLAGS + 1];

void tally_setup(void);

/* A newer module's level counts as unknown. */
static inline unsigned int sample_level(const struct addrtrace_sample *sample)
{
	return sample->level < ADDRTRACE_LEVEL_COUNT ? sample->level : ADDRTRACE_LEVEL_ABSENT;
}

static inline void tally_add(struct tally *restrict tally, const struct access *access)
{
	const struct addrtrace_sample *sample = access->sample;
	const struct rate_masks *masks =
		&rate_masks[sample_level(sample)][sample->flags & RATE_FLAGS];
	__u64 timed = access->detail_weight * !!(sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY);

	tally->samples++;
	tally->weight += access->weight;
#pragma GCC unroll 4
	for (unsigned int i = 0; i < RATE_KINDS; i++) {
		__u64 weight = i == RATE_STORES ? access->weight : access->detail_weight;

		tally->ratios[i].part += masks->ratios[i].part & weight;
		tally->ratios[i].whole += masks->ratios[i].whole & weight;
		tally->squares[i] += masks->squares[i] * square_of(weight);
	}
	rate_add(&tally->latency, sample->latency, true, timed);
	tally->squared_latency += (double)(__s64)(timed * sample->latency) * sample->latency;
}

static inline struct sums tally_sums(const struct tally *tally)
{
	return (struct sums){ (double)tally->weight, tally->squares[RATE_STORES] };
}

static inline struct sums scan_sums(const struct scan *scan)
{
	return (struct sums){ (double)scan->weight, scan->squares };
}

/* Adds each access of the scan's group to the struct counted that has its key. */
void tallies_add(struct table *table, struct scan *scan);
void rate_merge(struct rate *sum, struct rate part);
void tally_merge(struct tally *sum, const struct tally *part);
/* A new row that holds the tally. What is not known is null. */
json_t *tally_row(const struct tally *tally, const struct scan *scan);
/* Sets the percentage, and its margin. */
void json_set_rate(json_t *row, const char *member, struct rate rate);
/* Null if the weights estimate nothing. */
json_t *json_estimate(const struct scan *scan, __u64 weight);
/* For tables of struct counted. At least 1, so that a row of detail samples alone is kept. */
entry_scorer counted_weight;

#endif
