/* SPDX-License-Identifier: GPL-2.0 */
/* A session's samplers as a set, through CPU hotplug. All calls are under the session's lock. */
#ifndef ADDRTRACE_CPUS_H
#define ADDRTRACE_CPUS_H

#include "sampling/sampler.h"

struct sampler_set *cpus_create(struct assignment *assignment, struct refusal *refusal);
void cpus_destroy(struct sampler_set *set);
int cpus_attach(struct refusal *refusal);
void cpus_detach(void);
void cpus_command(struct sampler_set *set, bool live, u8 halted);
int cpus_report(struct sampler_set *set, struct addrtrace_cpu_status *status);

#endif
