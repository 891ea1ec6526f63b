// SPDX-License-Identifier: GPL-2.0
#include "throttle.h"

void throttle_init(struct throttle *throttle, u32 percent, u32 cycles_per_ms)
{
	*throttle = (struct throttle){
		.burst = (s64)THROTTLE_BURST_MS * cycles_per_ms * percent,
		.percent = percent,
		.cycles_per_ms = cycles_per_ms,
	};
}

void throttle_refill(struct throttle *throttle, u64 now)
{
	throttle->credit = throttle->burst;
	throttle->last_charged = now;
}

u64 throttle_cycles(const struct throttle *throttle, u32 ns)
{
	return (u64)ns * throttle->cycles_per_ms / NSEC_PER_MSEC;
}

/*
 * How long it takes to earn a full burst again. The cap matters only after a charge for a stall,
 * which may not have been ours: an SMI, for one.
 */
u64 throttle_rest_ns(const struct throttle *throttle)
{
	u64 cycles = (throttle->burst - throttle->credit) / throttle->percent;

	cycles = min(cycles, (u64)THROTTLE_MAX_REST_MS * throttle->cycles_per_ms);
	return cycles * NSEC_PER_MSEC / throttle->cycles_per_ms;
}
