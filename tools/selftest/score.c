// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "selftest/score.h"

#define FALSE_ALARM_ODDS 1e9

/*
 * An interrupt may evict a hot line, and a prefetcher may learn some of the cold ones. A store
 * waits in a buffer, so its line may have arrived before it is looked at.
 */
static const struct {
	const char *name;
	unsigned int tolerated_percent;
	unsigned int spare; /* so that a few among few samples do not exceed a small percentage */
} checks[CHECK_COUNT] = {
	[CHECK_COVERAGE] = { "coverage" },
	[CHECK_ADDRESS] = { "address" },
	[CHECK_INSTRUCTION] = { "instruction" },
	[CHECK_OP] = { "load/store" },
	[CHECK_TASK] = { "task" },
	[CHECK_PHYSICAL] = { "physical" },
	[CHECK_MISSES] = { "misses", 50 },
	[CHECK_HITS] = { "hits", 25 },
	[CHECK_BOOKS] = { "books" },
	[CHECK_LOSS] = { "loss" },
	[CHECK_MEMORY] = { "memory", 50 },
	[CHECK_STORE_MISSES] = { "store-misses", 75 },
	[CHECK_STORE_HITS] = { "store-hits", 25 },
	[CHECK_HITM] = { "hitm", 2, 8 },
	[CHECK_MERGES] = { "merges", 2, 8 },
	[CHECK_FILTERS] = { "filters" },
	[CHECK_SPLIT] = { "split" },
	[CHECK_ESTIMATES] = { "estimates" },
	[CHECK_INTERVAL] = { "interval" },
	[CHECK_NMIS] = { "nmis" },
	[CHECK_UNKNOWN_NMIS] = { "unknown-nmis" },
};

const char *check_name(unsigned int check)
{
	return check < CHECK_COUNT ? checks[check].name : NULL;
}

bool check_failed(const struct score *scores, enum check check)
{
	const struct score *score = &scores[check];

	return score->wrong >
	       score->tried * checks[check].tolerated_percent / 100 + checks[check].spare;
}

void judge(struct score *scores, enum check check, bool right, const char *format, ...)
{
	struct score *score = &scores[check];
	va_list arguments;

	score->tried++;
	if (right || score->wrong++)
		return;
	va_start(arguments, format);
	score->example = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

/* Bernstein's inequality, which unlike the normal curve holds for few samples too. */
double chance_margin(double variance, double largest)
{
	double odds = log(2 * FALSE_ALARM_ODDS), skew = largest * odds / 3;

	return skew + sqrt(skew * skew + 2 * variance * odds);
}
