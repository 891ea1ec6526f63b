/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a sampler's life that may sleep: getting its memory, and its CPU's unit. */
#ifndef ADDRTRACE_ATTACH_H
#define ADDRTRACE_ATTACH_H

#include "control/probe.h"
#include "sampling/sampler.h"

/* Under cpus_read_lock(). Allocates on the calling CPU's node. */
struct sampler *sampler_create(unsigned int cpu, struct assignment *assignment,
			       const struct survey *survey, wait_queue_head_t *readers);
void sampler_destroy(struct sampler *sampler);

/* In a hotplug callback, on the sampler's CPU. */
int sampler_attach(struct sampler *sampler, struct refusal *refusal);
void sampler_detach(struct sampler *sampler);

#endif
