/* SPDX-License-Identifier: GPL-2.0 */
/* The checks on a configuration that hold for every processor. */
#ifndef ADDRTRACE_CONFIG_H
#define ADDRTRACE_CONFIG_H

#include <linux/cpumask.h>

#include "control/refusal.h"

/* What a configuration is checked against. */
struct machine {
	const struct cpumask *cpus;
	u64 memory; /* free bytes; relay calls the OOM killer if it is asked for more */
};

int at_config_check(struct addrtrace_config *config, const struct machine *machine,
		    struct refusal *refusal);
int at_config_check_event(u32 event, struct refusal *refusal);

static inline unsigned long *at_config_cpus(const struct addrtrace_config *config)
{
	return (unsigned long *)config->cpus;
}

#endif
