// SPDX-License-Identifier: GPL-2.0
#include <time.h>
#include <x86intrin.h>

#include "clock.h"
#include "base/clocks.h"

#define ATTEMPTS 100

static struct instant origin;
static double ns_per_cycle;

/* The quickest attempt is the one that nothing interrupted. */
struct instant instant_now(void)
{
	struct instant best = {};
	__u64 shortest = ~0ULL;

	for (int i = 0; i < ATTEMPTS; i++) {
		__u64 before = __rdtsc(), ns = clock_ns(CLOCK_MONOTONIC_RAW);
		__u64 cycles = __rdtsc() - before;

		if (cycles < shortest) {
			shortest = cycles;
			best = (struct instant){ before + cycles / 2, ns };
		}
	}
	return best;
}

void clock_calibrate(struct instant before)
{
	struct instant now = instant_now();

	origin = before;
	ns_per_cycle = (double)(now.ns - before.ns) / (now.tsc - before.tsc);
}

__s64 clock_from_tsc(__u64 tsc)
{
	return origin.ns + (__s64)((__s64)(tsc - origin.tsc) * ns_per_cycle);
}
