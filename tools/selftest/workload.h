/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that run the patterns, pinned to their CPUs. They stand still between laps. */
#ifndef ADDRTRACE_WORKLOAD_H
#define ADDRTRACE_WORKLOAD_H

#include <glib.h>
#include <pthread.h>

#include <addrtrace/error.h>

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
	struct workload *workload;
	int cpu;
	__u32 tid;
	GThread *thread;
};

struct workload {
	struct arena arena;
	struct cpus cpus;
	__u32 pid;
	struct worker *workers; /* one for each thread of the arena */
	pthread_barrier_t barrier;
	const struct lap *lap; /* NULL ends the threads */
	__u64 *frames, *earlier_frames; /* of each page, after and before the last lap; or 0 */
};

int workload_start(struct workload *workload, const struct cpus *cpus,
		   struct addrtrace_error *error);
void workload_stop(struct workload *workload);
/* Returns when every worker has finished. */
void workload_run(struct workload *workload, const struct lap *lap);

/* Call it after each lap. It makes many accesses, so the session should be paused. */
void workload_read_frames(struct workload *workload);
/* For an address in the arena. 0 if it is not known, or if the kernel has just moved the page. */
__u64 workload_physical(const struct workload *workload, __u64 address);

static inline bool lap_uses(const struct lap *lap, size_t thread)
{
	return !lap->without_yields || thread % WORKERS_PER_CPU == 0;
}

#endif
