/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's part in a session: decides when the unit runs and whose samples it holds, and keeps
 * the NMI and everything else on that CPU from writing to the stream at once. sampler.c has its
 * life and a diagram of its states; collect.c has the NMI and the context switch.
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

struct probe_result;

/* What all of a session's samplers share. */
struct sampler_common {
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
	u8 late_nmis; /* how many NMIs to claim although they bring no sample */
	bool late_nmis_are_recent;
	local_t stolen; /* samples that perf's handler has taken */

	unsigned int cpu;
	struct sampler_common *common;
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

/* Under cpus_read_lock(). Allocates on the calling CPU's node. */
struct sampler *at_sampler_create(unsigned int cpu, struct sampler_common *common,
				  const struct probe_result *probed, wait_queue_head_t *readers);
void at_sampler_destroy(struct sampler *sampler);

/* In a hotplug callback, on the sampler's CPU. */
int at_sampler_attach(struct sampler *sampler, struct refusal *refusal);
void at_sampler_detach(struct sampler *sampler);

/* On the sampler's CPU, or anywhere while that CPU is offline. */
void at_sampler_command(struct sampler *sampler, bool live, u8 halted);

#endif
