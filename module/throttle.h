/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's overhead budget. The kernel throttles only perf's own handlers, and a unit that
 * samples its own interrupt handler can keep a CPU for good.
 *
 * Credit accrues at a fixed share of elapsed time, up to a burst, and sampling spends it. Amounts
 * are hundredths of a TSC cycle, so that charging needs no division.
 */
#ifndef ADDRTRACE_THROTTLE_H
#define ADDRTRACE_THROTTLE_H

#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

#define THROTTLE_BURST_MS    10
#define THROTTLE_MAX_REST_MS 100

struct throttle {
	s64 credit;
	s64 burst;
	u64 last_charged;
	u32 percent;
	u32 cycles_per_ms;
};

void throttle_init(struct throttle *throttle, u32 percent, u32 cycles_per_ms);
void throttle_refill(struct throttle *throttle, u64 now);
u64 throttle_cycles(const struct throttle *throttle, u32 ns);
u64 throttle_rest_ns(const struct throttle *throttle);

/* Returns true if the budget is now overdrawn. */
static inline bool throttle_charge(struct throttle *throttle, u64 now, u64 cycles)
{
	s64 earned = (now - throttle->last_charged) * throttle->percent;

	throttle->last_charged = now;
	throttle->credit = min_t(s64, throttle->credit + earned - cycles * 100, throttle->burst);
	return throttle->credit < 0;
}

#endif
