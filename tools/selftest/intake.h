/* SPDX-License-Identifier: GPL-2.0 */
/* Takes in a trial's streams, and keeps count for each CPU and thread. */
#ifndef ADDRTRACE_INTAKE_H
#define ADDRTRACE_INTAKE_H

#include "selftest/trial.h"
#include <addrtrace/weights.h>

struct cpu_intake {
	__u64 samples;
	struct addrtrace_weigher weigher;
	__u64 heaviest, heaviest_detail; /* weights in this lap */
	struct intervals intervals[COUNTER_COUNT];
};

struct intake {
	struct trial *trial;
	const struct crew *crew;
	const struct lap *lap;
	struct cpu_intake *cpus; /* by number */
	__u64 (*seen)[COUNTER_COUNT][PATTERN_COUNT]; /* by thread */
};

void intake_init(struct intake *intake, struct trial *trial, const struct crew *crew,
		 const struct lap *lap);
addrtrace_consumer intake_consume;
/* Books a lap's work once its records are in. Returns its smallest chance of being sampled. */
double intake_end_lap(struct intake *intake);
/* How many samples the threads still lack, all in all. */
__u64 intake_lacking(const struct intake *intake);
/* Judges what only the whole streams show, and frees the counts. */
void intake_finish(struct intake *intake);

#endif
