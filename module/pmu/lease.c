// SPDX-License-Identifier: GPL-2.0
#include "pmu/backend.h"
#include "pmu/lease.h"

/* perf got to a sample first. This may interrupt the stream's writer, so it only counts. */
static void count_stolen(struct perf_event *lease, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	local_t *stolen = lease->overflow_handler_context;

	if (stolen)
		local_inc(stolen);
}

/* The lease starts disabled, and so holds nothing yet. Returns an ERR_PTR() on failure. */
struct perf_event *at_lease_create(struct perf_event_attr *attr, unsigned int cpu, local_t *stolen)
{
	attr->size = sizeof(*attr);
	attr->pinned = 1;
	attr->disabled = 1;
	return perf_event_create_kernel_counter(attr, cpu, NULL, count_stolen, stolen);
}

/* Fails if older pinned events have the hardware. */
bool at_lease_enable(struct perf_event *lease)
{
	perf_event_enable(lease);
	return READ_ONCE(lease->state) == PERF_EVENT_STATE_ACTIVE;
}

void at_lease_release(struct perf_event **lease)
{
	if (*lease)
		perf_event_release_kernel(*lease);
	*lease = NULL;
}

/* Puts a failure to get a lease into words. */
int at_lease_refuse(struct refusal *refusal, long error)
{
	if (error == -ENOMEM)
		return at_refuse_no_memory(refusal);
	if (error == -EBUSY)
		return at_refuse(
			refusal, -EBUSY,
			"perf or another profiler is using the sampling unit; stop it and try again");
	return at_refuse_verdict(refusal, ADDRTRACE_VERDICT_KERNEL);
}
