/* SPDX-License-Identifier: GPL-2.0 */
/* From a configuration to the PEBS events that serve it. Touches no hardware. */
#ifndef ADDRTRACE_INTEL_PLAN_H
#define ADDRTRACE_INTEL_PLAN_H

#include "backend.h"
#include "intel/decode.h"

#define PEBS_MAX_COUNTERS 2

/* Indexes pebs_program.decoders: which of the counters does a record name? */
enum {
	NAMES_NEITHER,
	NAMES_FIRST,
	NAMES_SECOND,
	NAMES_BOTH,
	NAMINGS
};

struct pebs_program {
	struct pebs_layout layout;
	struct pebs_decoder decoders[NAMINGS];
	unsigned int format;
	unsigned int counters;
	u16 codes[PEBS_MAX_COUNTERS];
	u16 helper; /* an event that must count meanwhile, or zero */
	u16 latency_threshold; /* zero unless the event is load latency */
};

int pebs_program(const struct cpu_facts *facts, const struct addrtrace_config *config,
		 struct pebs_program *program, struct refusal *refusal);
int pebs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
	      struct plan *plan, struct refusal *refusal);

#endif
