// SPDX-License-Identifier: GPL-2.0
#include "analysis/margin.h"

#include <math.h>

#define Z_95 1.96
/* Latencies have a long tail, which fewer samples than this usually miss altogether. */
#define MIN_SAMPLES_FOR_MEAN 10

double effective_samples(struct sums sums)
{
	return sums.squares > 0 ? sums.weight * sums.weight / sums.squares : 0;
}

double proportion_margin(double proportion, double samples)
{
	double spread = samples * proportion * (1 - proportion) + Z_95 * Z_95 / 4;
	double centre = (samples * proportion + Z_95 * Z_95 / 2) / (samples + Z_95 * Z_95);

	return fabs(centre - proportion) + Z_95 * sqrt(spread) / (samples + Z_95 * Z_95);
}

/*
 * The variance of a ratio of sums is that of a plain proportion among some number of samples, and
 * that number goes into Wilson's interval. With equal weights it is simply their count.
 */
double share_margin(struct sums part, struct sums whole)
{
	double share = whole.weight > 0 ? fmin(part.weight / whole.weight, 1) : 0, rest = 1 - share;
	double scatter = rest * rest * part.squares +
			 share * share * fmax(whole.squares - part.squares, 0);

	if (share * rest <= 0 || scatter <= 0)
		return proportion_margin(share, effective_samples(whole));
	return proportion_margin(share, share * rest * whole.weight * whole.weight / scatter);
}

/* Dividing by n - 3, and not by n - 1, widens the normal interval to within 2% of Student's. */
double mean_margin(double variance, double samples)
{
	if (round(samples) < MIN_SAMPLES_FOR_MEAN)
		return NAN;
	return Z_95 * sqrt(fmax(variance, 0) / (samples - 3));
}
