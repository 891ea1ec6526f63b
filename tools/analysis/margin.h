/* SPDX-License-Identifier: GPL-2.0 */
/* How far from the truth a figure may be by the luck of the draw: 95% margins, to either side. */
#ifndef ADDRTRACE_MARGIN_H
#define ADDRTRACE_MARGIN_H

#include <linux/types.h>

/* Of some samples: the sum of their weights, and of the squares of those. */
struct sums {
	double weight;
	double squares;
};

/*
 * A sum of squares must come out the same in any order, so it is an integer. What is kept is its
 * excess over the usual weight times the sum of the weights, to which most samples add nothing.
 * It counts modulo 2^128, which makes that of a light sample right too.
 */
static inline __uint128_t excess_of(__u64 weight, __u64 usual)
{
	return (__uint128_t)((__int128_t)(__s64)weight * (__s64)(weight - usual));
}

static inline struct sums sums_of(__u64 weight, __uint128_t excess, __u64 usual)
{
	return (struct sums){ (double)weight, (double)((__uint128_t)weight * usual + excess) };
}

/* How many samples of equal weight would tell as much (Kish). */
double effective_samples(struct sums sums);
/* Of a proportion from 0 to 1. It is the longer side of Wilson's interval, so it is never 0. */
double proportion_margin(double proportion, double samples);
/* Of the share of @whole that is @part. A part that is made of a few heavy samples gets more. */
double share_margin(struct sums part, struct sums whole);
/* Of a mean. NAN if there are too few samples to judge the variance by. */
double mean_margin(double variance, double samples);

#endif
