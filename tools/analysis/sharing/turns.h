/* SPDX-License-Identifier: GPL-2.0 */
/* Follows one cache line from CPU to CPU, through its samples in order of time. */
#ifndef ADDRTRACE_TURNS_H
#define ADDRTRACE_TURNS_H

#include "analysis/driver.h"
#include "base/clocks.h"
#include "misses.h"

/*
 * Without exact times, samples this close may have been taken in either order. Before Skylake, PEBS
 * samples bear the time of their drain, up to 100 ms later, and a busy CPU can put that off.
 */
#define SLACK_NS (NS_PER_SECOND / 4)

/* What a trace's samples can be trusted for. */
struct evidence {
	bool exact_times;
	bool hitm_is_write; /* AMD also reports it for an owned line that is only read */
};

struct sum {
	__u64 samples;
	__u64 weight;
};

/* A thread's latest sample on the line. */
struct holder {
	const struct thread *thread;
	__u64 time;
	__u32 cpu;
	bool wrote;
};

struct turns {
	struct holder holder;
	struct holder previous; /* the latest that the line was taken from */
	struct sum pending; /* the latest sample, if it is a conflict once the line moves on */
	struct sum conflicts;
	struct sum contested; /* without exact times: at a change of holder, or within the slack */
	struct sum located; /* the hardware said what served them */
	struct sum fetched; /* of those, the ones that may have come from another core */
	__u64 handovers; /* changes of holder with a write since the last */
	bool dirty; /* written since the last handover */
	bool moved; /* used by two threads on two CPUs */
};

struct evidence evidence_of(const struct driver *driver);
void turns_add(struct turns *turns, const struct access *access, struct evidence evidence);
/* From 1/16 to 1: how far the levels of the line's samples bear out that it moves. */
double turns_credibility(const struct turns *turns);

/* Intel reports a locked read-modify-write as a load. */
static inline bool sample_writes(const struct addrtrace_sample *sample)
{
	return sample->flags & (ADDRTRACE_SAMPLE_STORE | ADDRTRACE_SAMPLE_LOCKED);
}

static inline bool sample_is_hitm(const struct addrtrace_sample *sample)
{
	return sample->flags & ADDRTRACE_SAMPLE_HITM;
}

/* May the line have come from another core's cache? */
static inline bool sample_fetches(const struct addrtrace_sample *sample)
{
	const __u32 levels = MISSED_L1 & ~(LEVEL_SET(L2) | LEVEL_SET(L4) | MEMORY_LEVELS);

	return (levels >> MIN(sample->level, ADDRTRACE_LEVEL_COUNT) & 1) | sample_is_hitm(sample);
}

#endif
