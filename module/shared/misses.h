/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The levels that count as a miss of each cache, a bit for each. The tool's filters and reports use
 * these too, so that they agree with the events. An access that bypasses the caches misses none.
 */
#ifndef ADDRTRACE_MISSES_H
#define ADDRTRACE_MISSES_H

#include <linux/addrtrace.h>

#define LEVEL_SET(name) (1U << ADDRTRACE_LEVEL_##name)

#define MEMORY_LEVELS (LEVEL_SET(DRAM) | LEVEL_SET(PMEM) | LEVEL_SET(CXL))
#define MISSED_L3     (MEMORY_LEVELS | LEVEL_SET(PEER) | LEVEL_SET(L4) | LEVEL_SET(L3_MISS))
#define MISSED_L2     (MISSED_L3 | LEVEL_SET(L3) | LEVEL_SET(NODE) | LEVEL_SET(L2_MISS))
#define MISSED_L1     (MISSED_L2 | LEVEL_SET(L2) | LEVEL_SET(LFB) | LEVEL_SET(L1_MISS))

#endif
