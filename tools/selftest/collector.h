/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trial's streams, and counts the samples of each CPU and thread. */
#ifndef ADDRTRACE_COLLECTOR_H
#define ADDRTRACE_COLLECTOR_H

#include <addrtrace/weights.h>

#include "selftest/trial.h"

struct cpu_counts {
	__u64 samples;
	struct addrtrace_weigher weigher;
	__u64 heaviest, heaviest_detail; /* weights in this lap */
	struct intervals intervals[COUNTER_COUNT];
};

struct collector {
	struct trial *trial;
	const struct workload *workload;
	const struct lap *lap;
	struct cpu_counts *cpus; /* by number */
	__u64 (*seen)[COUNTER_COUNT][PATTERN_COUNT]; /* by thread */
};

void collector_init(struct collector *collector, struct trial *trial,
		    const struct workload *workload, const struct lap *lap);
addrtrace_consumer collector_consume;
/* Adds a lap's work once its records are in. Returns an access's least chance of being sampled. */
double collector_end_lap(struct collector *collector);
/* How many samples the threads still lack, all in all. */
__u64 collector_lacking(const struct collector *collector);
/* Judges what only the whole streams show, and frees the counts. */
void collector_finish(struct collector *collector);

#endif
