/* SPDX-License-Identifier: GPL-2.0 */
/* Random numbers for the NMI, from a linear congruential generator. Seed it with any value. */
#ifndef ADDRTRACE_LCG_H
#define ADDRTRACE_LCG_H

#include <linux/types.h>

#define LCG_MULTIPLIER 6364136223846793005ULL

/* Only the high bits are random enough to use. */
static __always_inline u64 at_lcg_next(u64 *state)
{
	*state = *state * LCG_MULTIPLIER + 1;
	return *state;
}

static __always_inline u32 at_lcg_below(u64 *state, u32 limit)
{
	return (at_lcg_next(state) >> 32) * limit >> 32;
}

/* True once in 2^@shift times. @shift goes up to 32. */
static inline bool at_lcg_chance(u64 *state, unsigned int shift)
{
	return !(at_lcg_next(state) >> 32 >> (32 - shift));
}

#endif
