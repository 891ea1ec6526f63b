/* SPDX-License-Identifier: GPL-2.0 */
/* Asks a CPU what it is, and its backend what it can do. */
#ifndef ADDRTRACE_PROBE_H
#define ADDRTRACE_PROBE_H

#include "pmu/backend.h"

struct probe_result {
	struct cpu_facts facts;
	struct identity identity;
	const struct backend *backend;
	struct plan plan;
};

int at_probe_plan(unsigned int cpu, const struct addrtrace_config *config,
		  struct probe_result *probed, struct refusal *refusal);
int at_probe_cpu(struct addrtrace_probe *probe, struct refusal *refusal);
int at_probe_event(struct addrtrace_description *description, struct refusal *refusal);

#endif
