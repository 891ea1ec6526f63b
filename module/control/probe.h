/* SPDX-License-Identifier: GPL-2.0 */
/* Asks a CPU what it is, and its backend what it can do. */
#ifndef ADDRTRACE_PROBE_H
#define ADDRTRACE_PROBE_H

#include "pmu/backend.h"

struct survey {
	struct cpu_facts facts;
	struct identity identity;
	const struct backend *backend;
	struct plan plan;
};

int probe_plan(unsigned int cpu, const struct addrtrace_config *config, struct survey *survey,
	       struct refusal *refusal);
int probe_cpu(struct addrtrace_probe *probe, struct refusal *refusal);
int probe_event(struct addrtrace_description *description, struct refusal *refusal);

#endif
