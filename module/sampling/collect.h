/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that move samples from a CPU's unit to its stream. None of them sleeps. */
#ifndef ADDRTRACE_COLLECT_H
#define ADDRTRACE_COLLECT_H

#include "sampling/sampler.h"

/* For the hooks. */
bool at_sampler_nmi(struct sampler *sampler);
void at_sampler_finish_nmi(struct sampler *sampler);
void at_sampler_switch_to(struct sampler *sampler, struct task_struct *task);
void at_sampler_collect(struct sampler *sampler);

/* For commands and timers. */
void at_sampler_update(struct sampler *sampler, u8 clear, u8 set);
void at_sampler_report(struct sampler *sampler, struct addrtrace_cpu_status *status);
void at_sampler_age_late_nmis(struct sampler *sampler);
bool at_sampler_end_slice(struct sampler *sampler);

/* For backends. */
void at_sampler_set_weights(struct sampler *sampler, u64 weight, u64 detail_weight);
void at_sampler_expect_late_nmi(struct sampler *sampler);
void at_sampler_request_collect(struct sampler *sampler);
void at_sampler_note_gap(struct sampler *sampler, u8 cause);
void at_sampler_unit_lost(struct sampler *sampler);

static __always_inline void at_sampler_fill_ids(const struct sampler *sampler,
						struct addrtrace_sample *sample)
{
	sample->pid = sampler->owner.pid;
	sample->tid = sampler->owner.tid;
}

#endif
