// SPDX-License-Identifier: GPL-2.0
/*
 * A sampler's life. A session creates one for each of its CPUs, online or not.
 *
 *                 create                destroy
 *          (none) ------> DETACHED ---------------> (none)
 *                          |    ^
 *                   attach |    | detach, from any state below: the CPU goes
 *                          v    | offline, the machine sleeps, or the session ends
 *                         ATTACHED
 *                          |    ^
 *            command: live |    | command: not live
 *                          v    |
 *   HALTED <------------> WAITING <-------------> SAMPLING or SKIPPING
 *          halted is set           a target is
 *          or cleared              switched in or out
 *
 * DETACHED  The stream exists, but the unit is not ours. A failed attach stays here.
 * ATTACHED  The backend holds the unit, stopped, and the tick runs (sampler->attached).
 * WAITING   The session has started (sampler->live), but the running task is no target.
 * SAMPLING  The unit runs for a target (sampler->enabled).
 * SKIPPING  A target runs, but the budget has left its time slice out (sampler->skipping).
 * HALTED    The unit stays stopped for the reasons in sampler->halted. A command sets and clears
 *           PAUSED and SUSPENDED, the budget sets THROTTLED until the next tick, and UNAVAILABLE
 *           lasts until the next attach. SAMPLING and SKIPPING can halt too.
 *
 * A detached sampler remembers its last command, so a CPU that comes online during a session passes
 * through ATTACHED at once. The changes in the bottom row are made in collect.c.
 */
#include <linux/random.h>
#include <linux/slab.h>

#include "compat.h"
#include "control/probe.h"
#include "sampling/collect.h"
#include "sampling/sampler.h"

/* How often a slow stream is flushed, and the unit checked for a lost interrupt. */
#define TICK_NS	  (100 * NSEC_PER_MSEC)
#define TICK_MODE HRTIMER_MODE_REL_PINNED_HARD

/* A slice that was picked or skipped by chance lasts this long at most. */
#define SLICE_NS NSEC_PER_MSEC

/* The reasons to halt that come from the session, and not from this CPU. */
#define COMMANDED (ADDRTRACE_HALTED_PAUSED | ADDRTRACE_HALTED_SUSPENDED)

static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);

	at_sampler_age_late_nmis(sampler);
	at_sampler_update(sampler, ADDRTRACE_HALTED_THROTTLED, 0);
	hrtimer_forward_now(timer, TICK_NS);
	return HRTIMER_RESTART;
}

static enum hrtimer_restart on_slice_end(struct hrtimer *timer)
{
	if (!at_sampler_end_slice(container_of(timer, struct sampler, slice_timer)))
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, SLICE_NS);
	return HRTIMER_RESTART;
}

/* Does the work that is not safe in an NMI or under the run-queue lock. */
static void service(struct irq_work *work)
{
	struct sampler *sampler = container_of(work, struct sampler, service);

	if (!sampler->attached)
		return;
	at_sampler_update(sampler, 0, 0);
	if (sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		schedule_work(sampler->common->on_unit_lost);
	if (sampler->slices_are_timed && !hrtimer_active(&sampler->slice_timer))
		hrtimer_start(&sampler->slice_timer, SLICE_NS, TICK_MODE);
}

static struct addrtrace_start start_record(unsigned int cpu, const struct addrtrace_config *config,
					   const struct probe_result *probed)
{
	return (struct addrtrace_start){
		.type = ADDRTRACE_RECORD_START,
		.version = ADDRTRACE_ABI_VERSION,
		.record_size = ADDRTRACE_RECORD_SIZE,
		.backend = probed->identity.backend,
		.magic = ADDRTRACE_MAGIC,
		.cpu = cpu,
		.period = probed->plan.period,
		.weight = probed->plan.period,
		.fields = probed->plan.fields,
		.raw_event = config->raw_event,
		.min_latency = config->min_latency,
		.flags = config->flags,
		.event = config->event,
		.target = config->target,
		.max_overhead = config->max_overhead,
		.unit = probed->plan.unit,
	};
}

struct sampler *at_sampler_create(unsigned int cpu, struct sampler_common *common,
				  const struct probe_result *probed, wait_queue_head_t *readers)
{
	const struct addrtrace_config *config = &common->config;
	struct addrtrace_start start = start_record(cpu, config, probed);
	struct sampler *sampler;

	sampler = kzalloc(size_add(sizeof(*sampler), probed->backend->unit_size), GFP_KERNEL);
	if (!sampler)
		return NULL;
	sampler->stream = at_stream_create(config, &start, readers);
	if (!sampler->stream) {
		kfree(sampler);
		return NULL;
	}
	sampler->cpu = cpu;
	sampler->common = common;
	sampler->backend = probed->backend;
	sampler->plan = probed->plan;
	sampler->flags = config->flags;
	sampler->random = get_random_u64();
	at_budget_init(&sampler->budget, config->max_overhead, &sampler->plan);
	hrtimer_setup(&sampler->timer, on_tick, CLOCK_MONOTONIC, TICK_MODE);
	hrtimer_setup(&sampler->slice_timer, on_slice_end, CLOCK_MONOTONIC, TICK_MODE);
	sampler->service = IRQ_WORK_INIT_HARD(service);
	return sampler;
}

/* The stream's START record has already given these three values to the reader. */
static bool plans_agree(const struct plan *a, const struct plan *b)
{
	return a->period == b->period && a->fields == b->fields && a->unit == b->unit;
}

static int acquire_unit(struct sampler *sampler, struct refusal *refusal)
{
	struct probe_result probed;
	int error;

	error = at_probe_plan(sampler->cpu, &sampler->common->config, &probed, refusal);
	if (error)
		return error;
	/* A CPU that was offline at the start was planned for as if it were another. */
	if (!plans_agree(&probed.plan, &sampler->plan))
		return at_refuse(refusal, -EAGAIN,
				 "a CPU of another core type came online; start again");
	memset(sampler->unit, 0, sampler->backend->unit_size);
	return sampler->backend->acquire(sampler, &probed.facts, refusal);
}

/* The backend holds the unit now, and has set it to the plan's period. */
static void begin(struct sampler *sampler)
{
	sampler->period_shift = 0;
	at_sampler_set_weights(sampler, sampler->plan.period, sampler->plan.period);
	barrier();
	WRITE_ONCE(sampler->attached, true);
	hrtimer_start(&sampler->timer, TICK_NS, TICK_MODE);
	at_sampler_update(sampler, ~COMMANDED, 0);
}

/* After a failure, the stream says that the CPU is online but its unit is unavailable. */
int at_sampler_attach(struct sampler *sampler, struct refusal *refusal)
{
	int error = acquire_unit(sampler, refusal);

	if (error)
		at_sampler_update(sampler, ADDRTRACE_HALTED_OFFLINE, ADDRTRACE_HALTED_UNAVAILABLE);
	else
		begin(sampler);
	return error;
}

/* @halted holds the session's reasons to halt. */
void at_sampler_command(struct sampler *sampler, bool live, u8 halted)
{
	sampler->live = live;
	if (!cpu_online(sampler->cpu))
		halted |= ADDRTRACE_HALTED_OFFLINE;
	at_sampler_update(sampler, COMMANDED, halted);
}

/* The unit is stopped. After this, neither the NMI nor a timer looks at it. */
static void end(struct sampler *sampler)
{
	WRITE_ONCE(sampler->attached, false);
	irq_work_sync(&sampler->service);
	hrtimer_cancel(&sampler->timer);
	hrtimer_cancel(&sampler->slice_timer);
	sampler->slices_are_timed = false;
}

/* The stream of a live sampler says that the CPU is offline, unless the machine is suspending. */
void at_sampler_detach(struct sampler *sampler)
{
	bool suspended = sampler->halted & ADDRTRACE_HALTED_SUSPENDED;

	at_sampler_update(sampler, 0, suspended ? 0 : ADDRTRACE_HALTED_OFFLINE);
	if (!sampler->attached)
		return;
	end(sampler);
	sampler->backend->release(sampler);
}

void at_sampler_destroy(struct sampler *sampler)
{
	irq_work_sync(&sampler->service);
	at_budget_destroy(&sampler->budget);
	at_stream_put(sampler->stream);
	kfree(sampler);
}
