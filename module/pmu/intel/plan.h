/* SPDX-License-Identifier: GPL-2.0 */
/* From a configuration to the PEBS events that serve it. Touches no hardware. */
#ifndef ADDRTRACE_INTEL_PLAN_H
#define ADDRTRACE_INTEL_PLAN_H

#include "pmu/backend.h"
#include "pmu/intel/decode.h"

#define PEBS_MAX_COUNTERS 3

/* The basic group and the memory group, in formats 4 to 6. */
#define PEBS_ADAPTIVE_LAYOUT                                                                \
	{                                                                                   \
		.words = 8, .ip = 1, .counters = 2, .memory = 4, .tsc = 3, .adaptive = true \
	}

/* A counter set has a bit for each of our counters that a record names. It selects the decoder. */
enum {
	SET_EMPTY,
	SET_FIRST,
	SET_SECOND,
	SET_BOTH,
	SET_THIRD,
	COUNTER_SETS = 1 << PEBS_MAX_COUNTERS
};

/* A counter of all loads beside load latency tells how many loads a tracked one stands for. */
enum pebs_weighing {
	WEIGH_NOTHING,
	WEIGH_SAMPLES, /* load latency is the first counter; the second's records are dropped */
	WEIGH_DETAILS, /* loads, stores, and load latency */
};

struct pebs_program {
	struct pebs_layout layout;
	struct pebs_decoder decoders[COUNTER_SETS];
	unsigned int format;
	unsigned int counters;
	u16 codes[PEBS_MAX_COUNTERS];
	u8 shifts[PEBS_MAX_COUNTERS]; /* a counter's mean interval is period << shift */
	u16 exact_counters; /* see struct intel_core */
	u16 helper; /* an event that must count meanwhile, or zero */
	u16 latency_threshold; /* zero unless a counter has load latency */
	u8 latency_counter;
	u8 load_counter; /* unless nothing is weighed */
	enum pebs_weighing weighing;
};

int at_pebs_program(const struct cpu_facts *facts, const struct addrtrace_config *config,
		    struct pebs_program *program, struct refusal *refusal);
int at_pebs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
		 struct plan *plan, struct refusal *refusal);

#endif
