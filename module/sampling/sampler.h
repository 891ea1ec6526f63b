/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's part in a session: decides when the unit runs and whose samples it holds, and keeps
 * the NMI and everything else on that CPU from writing to the stream at once.
 */
#ifndef ADDRTRACE_SAMPLER_H
#define ADDRTRACE_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/workqueue.h>
#include <asm/local.h>

#include "pmu/backend.h"
#include "sampling/budget.h"
#include "sampling/target.h"
#include "stream/stream.h"

/* What all of a session's samplers share. */
struct assignment {
	struct addrtrace_config config;
	struct target target;
	bool unit_lost;
	struct work_struct *on_unit_lost;
};

/* Whose samples the unit holds. Not always current: an NMI can come in the middle of a switch. */
struct owner {
	const struct task_struct *task; /* only ever compared */
	u32 pid;
	u32 tid;
};

struct sampler {
	struct stream *stream;
	const struct backend *backend;
	struct owner owner;
	u32 flags; /* ADDRTRACE_FLAG_* */
	struct budget budget;

	/* A sample's weights are these, doubled as many times as the two shifts together say. */
	u64 weight;
	u64 detail_weight;
	u8 period_shift; /* the unit runs at the plan's period, doubled so many times */
	u8 slice_shift; /* the running slice had one chance in 2^slice_shift of being sampled */
	u64 random;

	bool busy; /* code outside the NMI is using the unit and the stream */
	bool interrupted; /* an NMI came meanwhile, and left its samples */
	bool attached; /* the backend holds the unit */
	bool live; /* between the session's start and its stop */
	bool enabled; /* the unit runs, and what it takes is wanted */
	bool skipping; /* a target runs, but its slice was not picked */
	bool slices_are_timed; /* slice_timer runs, or is about to */
	u8 halted; /* ADDRTRACE_HALTED_* */
	u8 late_nmis;
	bool late_nmis_are_recent;
	local_t stolen;

	unsigned int cpu;
	struct assignment *assignment;
	struct plan plan;
	struct hrtimer timer;
	struct hrtimer slice_timer;
	struct irq_work service;

	u64 unit[];
};

struct sampler_set {
	unsigned int count;
	struct sampler *samplers[];
};

/* For attach.c. */
void sampler_init(struct sampler *sampler);
void sampler_begin(struct sampler *sampler);
void sampler_go_without(struct sampler *sampler);
bool sampler_end(struct sampler *sampler);

/* On the sampler's CPU, or anywhere while that CPU is offline. */
void sampler_command(struct sampler *sampler, bool live, u8 halted);
void sampler_report(struct sampler *sampler, struct addrtrace_cpu_status *status);

/* From the hooks. */
bool sampler_nmi(struct sampler *sampler);
void sampler_finish_nmi(struct sampler *sampler);
void sampler_switch_to(struct sampler *sampler, struct task_struct *task);
void sampler_collect(struct sampler *sampler);

/* For backends. */
void sampler_set_weights(struct sampler *sampler, u64 weight, u64 detail_weight);
void sampler_expect_late_nmi(struct sampler *sampler);
void sampler_request_collect(struct sampler *sampler);
void sampler_note_gap(struct sampler *sampler, u8 cause);
void sampler_unit_lost(struct sampler *sampler);

static __always_inline void sampler_name_owner(const struct sampler *sampler,
					       struct addrtrace_sample *sample)
{
	sample->pid = sampler->owner.pid;
	sample->tid = sampler->owner.tid;
}

#endif
