/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The number of ops from one IBS sample to the next. Touches no hardware; inline because it runs in
 * every NMI.
 *
 * The unit is restarted in our NMI, and at context switches. It counts the ops from there back to
 * the program, of which we know neither the number nor how they fall against the program's loops.
 * With geometric intervals that does not matter. They have no memory, so every op has the same
 * chance of being tagged, wherever the count began.
 */
#ifndef ADDRTRACE_AMD_INTERVAL_H
#define ADDRTRACE_AMD_INTERVAL_H

#include <linux/bitops.h>

#include "lcg.h"
#include "pmu/amd/registers.h"

/* The least that the unit takes. So many ops after a restart are our own in any case. */
#define IBS_MIN_INTERVAL 0x90

/* The tail is cut where its chance has halved this often, which shortens the mean by 0.02%. */
#define IBS_MAX_HALVINGS 11

#define IBS_FRACTION_BITS 24
#define IBS_FIXED(real)	  ((u64)((real) * (1 << IBS_FRACTION_BITS)))

struct ibs_intervals {
	u32 half_life; /* of geometric intervals: the mean times ln 2. Zero for uniform ones */
	u32 least; /* of uniform intervals */
	u32 width;
	u32 most; /* that the unit takes */
};

/* A cubic that stays within 0.002 of -log2(1 - @u / 2), and within 2% of its slope, from 0 to 1. */
static __always_inline u64 ibs_part_of_halving(u64 u)
{
	u64 sum = (IBS_FIXED(0.154) * u >> IBS_FRACTION_BITS) + IBS_FIXED(0.113);

	sum = (sum * u >> IBS_FRACTION_BITS) + IBS_FIXED(0.733);
	return sum * u >> IBS_FRACTION_BITS;
}

/* Each leading zero of a random number is one more half-life; other bits give the fraction. */
static __always_inline u32 ibs_geometric_interval(const struct ibs_intervals *intervals, u64 random)
{
	u64 whole = 63 - __fls(random | BIT_ULL(63 - IBS_MAX_HALVINGS));
	u64 part = ibs_part_of_halving(random << (IBS_MAX_HALVINGS + 1) >>
				       (64 - IBS_FRACTION_BITS));
	u64 ops = ((whole << IBS_FRACTION_BITS) + part) * intervals->half_life >> IBS_FRACTION_BITS;

	return min_t(u64, IBS_MIN_INTERVAL + PERIOD_STEP + ops, intervals->most);
}

static __always_inline u32 at_ibs_draw_interval(const struct ibs_intervals *intervals, u64 *random)
{
	if (likely(intervals->half_life))
		return ibs_geometric_interval(intervals, at_lcg_next(random));
	return intervals->least + at_lcg_below(random, intervals->width);
}

static __always_inline u64 at_ibs_encode_period(u32 ops)
{
	return (ops / PERIOD_STEP & CTL_PERIOD_LOW) | (ops & CTL_PERIOD_HIGH);
}

static inline u32 at_ibs_decode_period(u64 control)
{
	return (control & CTL_PERIOD_LOW) * PERIOD_STEP | (control & CTL_PERIOD_HIGH);
}

#endif
