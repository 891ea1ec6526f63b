/* SPDX-License-Identifier: GPL-2.0 */
/* Switchable behaviours. docs/emulator.md describes each. */
#ifndef EMULATOR_MODES_H
#define EMULATOR_MODES_H

#include "cpu.h"

#include <stdatomic.h>

enum mode {
	/* What a correct driver survives; together they are "hostile". */
	MODE_LATE,
	MODE_SKID,
	MODE_MERGED,
	MODE_LOST,
	MODE_LATE_VAL,
	MODE_ABORT,
	MODE_INVALID,
	MODE_LEAK,
	MODE_STALE,
	MODE_FULL,

	/* Variants of the hardware. */
	MODE_FOREIGN,
	MODE_RUNS_ON,
	MODE_SAME_EVENT,
	MODE_NO_JITTER,
	MODE_NO_ERRATA,
	MODE_RARE_MERGE,

	/* Broken hardware. */
	MODE_WRONG_ADDRESS,
	MODE_WRONG_PHYS,
	MODE_WRONG_TASK,
	MODE_SWAP_OP,
	MODE_HIDE_MISSES,
	MODE_DEAD_CPU,
	MODE_WRONG_SOURCE,
	MODE_WRONG_STORE_LEVEL,
	MODE_FALSE_HITM,
	MODE_OPEN_FILTER,
	MODE_CLOSED_FILTER,
	MODE_SHADOW,
	MODE_UNDERCOUNT,
	MODE_OFF_BY_ONE,
	MODE_FREQUENT_MERGE,
	MODE_STUCK_COUNTER,
	MODE_NO_NMI,
	MODE_EXTRA_NMI,
	MODE_COUNT,
};

extern _Atomic uint64_t modes;

/* Replaces the modes by those in @list. Returns a word that names none, or NULL. */
const char *modes_set(char *list);
void modes_print(FILE *out, uint64_t set);

static inline bool mode_on(enum mode mode)
{
	return modes & BIT(mode);
}

/* Draws no random number while the mode is off. */
static inline bool mode_strikes(struct cpu *cpu, enum mode mode, uint32_t odds)
{
	return mode_on(mode) && cpu_one_in(cpu, odds);
}

#endif
