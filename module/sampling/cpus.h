/* SPDX-License-Identifier: GPL-2.0 */
/* A session's samplers as a set, through CPU hotplug. All calls are under the session's lock. */
#ifndef ADDRTRACE_CPUS_H
#define ADDRTRACE_CPUS_H

#include "sampling/sampler.h"

struct sampler_set *at_cpus_create(struct sampler_common *common, struct refusal *refusal);
void at_cpus_destroy(struct sampler_set *set);
int at_cpus_attach(struct refusal *refusal);
void at_cpus_detach(void);
void at_cpus_command(struct sampler_set *set, bool live, u8 halted);
int at_cpus_report(struct sampler_set *set, struct addrtrace_cpu_status *status);

#endif
