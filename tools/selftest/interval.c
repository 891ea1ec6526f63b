// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <stdlib.h>

#include "selftest/interval.h"
#include "selftest/pattern.h"

/* The module sets no interval with a smaller factor, and holds each for some records. */
#define LEAST_FACTOR 32
#define ENOUGH_HELD  100

static bool could_be_set(unsigned int interval, __u64 weight)
{
	for (unsigned int factor = 2; factor < LEAST_FACTOR; factor++) {
		if (interval % factor == 0)
			return false;
	}
	return 4ULL * interval >= 3 * weight && 4ULL * interval <= 5 * weight;
}

void intervals_add(struct intervals *intervals, unsigned int position, __u64 weight)
{
	unsigned int distance = (position - intervals->position) % WALK_BYTES;

	/* An interval that the budget has stretched may go round the whole array. */
	if (distance == intervals->distance && 2 * weight <= WALK_BYTES) {
		intervals->held++;
		for (int excess = -MAX_EXCESS; excess <= MAX_EXCESS; excess++)
			intervals->fitting[MAX_EXCESS + excess] += could_be_set(distance - excess,
										weight);
	}
	intervals->position = position;
	intervals->distance = distance;
}

void intervals_merge(struct intervals *sum, const struct intervals *intervals)
{
	sum->held += intervals->held;
	for (size_t i = 0; i < G_N_ELEMENTS(sum->fitting); i++)
		sum->fitting[i] += intervals->fitting[i];
}

bool intervals_are_known(const struct intervals *intervals)
{
	return intervals->held >= ENOUGH_HELD;
}

static bool explains(const struct intervals *intervals, int excess)
{
	return 2 * intervals->fitting[MAX_EXCESS + excess] > intervals->held;
}

bool intervals_are_as_set(const struct intervals *intervals)
{
	return explains(intervals, 0);
}

char *intervals_describe(const struct intervals *intervals)
{
	const __u64 *fitting = &intervals->fitting[MAX_EXCESS];
	int best = 0;

	if (intervals_are_as_set(intervals))
		return g_strdup("exactly as set");
	for (int excess = -MAX_EXCESS; excess <= MAX_EXCESS; excess++) {
		if (fitting[excess] > fitting[best])
			best = excess;
	}
	if (!explains(intervals, best))
		return g_strdup("not as set");
	return g_strdup_printf("%d %s than set", abs(best), best > 0 ? "longer" : "shorter");
}
