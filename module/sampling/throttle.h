/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds a cost to a share of the time. Credit accrues at that share, up to a burst, and the cost
 * spends it. While the debt grows, the level rises, and the caller halves its rate for each level.
 * As the debt is repaid, the level falls. A steady load thus settles between two levels, at which
 * it spends just what it earns.
 *
 * Amounts are hundredths of a TSC cycle, so that charging needs no division.
 */
#ifndef ADDRTRACE_THROTTLE_H
#define ADDRTRACE_THROTTLE_H

#include <linux/minmax.h>
#include <linux/types.h>

/* A step is the credit that accrues in two milliseconds. */
#define THROTTLE_STEP_MS     2
#define THROTTLE_BURST_STEPS 5

/*
 * The level can rise this far above the highest that the caller can act on. One stall raises it by
 * one, so a stall alone does not exhaust the throttle.
 */
#define THROTTLE_SPARE_LEVELS 3

struct throttle {
	s64 credit;
	s64 step;
	s64 mark; /* the credit below which the level rises */
	u64 last_charged;
	u32 percent;
	u8 level;
	u8 min_level;
	u8 max_level; /* that the caller can act on */
};

void at_throttle_init(struct throttle *throttle, u32 percent, u32 cycles_per_ms, u8 max_level);
void at_throttle_charge(struct throttle *throttle, u64 now, u64 cycles);
void at_throttle_raise_floor(struct throttle *throttle);

static inline unsigned int at_throttle_level(const struct throttle *throttle)
{
	return min(throttle->level, throttle->max_level);
}

/* The debt keeps growing at the highest level. */
static inline bool at_throttle_is_exhausted(const struct throttle *throttle)
{
	return throttle->level == throttle->max_level + THROTTLE_SPARE_LEVELS;
}

#endif
