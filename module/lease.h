/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf believes that it owns the PMU. A lease is a pinned perf event that never samples: it makes
 * perf keep its other users, and KVM, away from hardware that a backend then drives itself.
 */
#ifndef ADDRTRACE_LEASE_H
#define ADDRTRACE_LEASE_H

#include <linux/perf_event.h>
#include <asm/local.h>

#include "refusal.h"

struct perf_event *lease_create(struct perf_event_attr *attr, unsigned int cpu, local_t *stolen);
bool lease_enable(struct perf_event *lease);
void lease_release(struct perf_event **lease);
int lease_refuse(struct refusal *refusal, long error);

/* INACTIVE is only a moment in perf's rescheduling; anything below that is final. */
static inline bool lease_is_lost(const struct perf_event *lease)
{
	return READ_ONCE(lease->state) < PERF_EVENT_STATE_INACTIVE;
}

#endif
