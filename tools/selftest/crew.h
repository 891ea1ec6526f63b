/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that run the patterns, pinned to their CPUs. They stand still between laps. */
#ifndef ADDRTRACE_CREW_H
#define ADDRTRACE_CREW_H

#include <glib.h>
#include <pthread.h>

#include "base/cpus.h"
#include "selftest/pattern.h"

#define WORKERS_PER_CPU 2

struct lap {
	unsigned int patterns;
	__u64 accesses; /* by each worker in each pattern; a multiple of BURST */
	/*
	 * One worker on each CPU runs each pattern in one go. Otherwise a CPU's workers take short
	 * turns, so that a sample can be charged to the wrong one.
	 */
	bool without_yields;
};

struct worker {
	struct crew *crew;
	int cpu;
	__u32 tid;
	GThread *thread;
};

struct crew {
	struct arena arena;
	struct cpus cpus;
	__u32 pid;
	struct worker *workers; /* one for each thread of the arena */
	pthread_barrier_t barrier;
	const struct lap *lap; /* NULL ends the threads */
	__u64 *frames, *earlier_frames; /* of each page, after and before the last lap; or 0 */
};

void crew_start(struct crew *crew, const struct cpus *cpus);
void crew_stop(struct crew *crew);
/* Returns when every worker has finished. */
void crew_run(struct crew *crew, const struct lap *lap);

/* Call it after each lap. It makes many accesses, so the session should be paused. */
void crew_read_frames(struct crew *crew);
/* For an address in the arena. 0 if it is not known, or if the kernel has just moved the page. */
__u64 crew_physical(const struct crew *crew, __u64 address);

static inline bool lap_employs(const struct lap *lap, size_t thread)
{
	return !lap->without_yields || thread % WORKERS_PER_CPU == 0;
}

#endif
