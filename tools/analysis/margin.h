/* SPDX-License-Identifier: GPL-2.0 */
/* How far from the truth a figure may be by the luck of the draw: 95% margins, to either side. */
#ifndef ADDRTRACE_MARGIN_H
#define ADDRTRACE_MARGIN_H

/* Of some samples: the sum of their weights, and of the squares of those. */
struct sums {
	double weight;
	double squares;
};

/* How many samples of equal weight would tell as much (Kish). */
double effective_samples(struct sums sums);
/* Of a proportion from 0 to 1. It is the longer side of Wilson's interval, so it is never 0. */
double proportion_margin(double proportion, double samples);
/* Of the share of @whole that is @part. A part that is made of a few heavy samples gets more. */
double share_margin(struct sums part, struct sums whole);
/* Of a mean. NAN if there are too few samples to judge the variance by. */
double mean_margin(double variance, double samples);

#endif
