// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>

#include "compat.h"
#include "lcg.h"
#include "sampling/sampler.h"

/* How often a slow stream is flushed, and the unit checked for a lost interrupt. */
#define TICK_NS	  (100 * NSEC_PER_MSEC)
#define TICK_MODE HRTIMER_MODE_REL_PINNED_HARD

/* A slice that was picked, or passed over, by chance lasts this long at most. */
#define SLICE_NS NSEC_PER_MSEC

/* One NMI under way, and one latched behind it. */
#define MAX_LATE_NMIS 2

/* Enough for all that a stopped unit can still raise. */
#define MAX_LEAVE_ROUNDS (MAX_LATE_NMIS + 1)

#define COMMANDED (ADDRTRACE_HALTED_PAUSED | ADDRTRACE_HALTED_SUSPENDED)

enum afterwards {
	KEEP_RUNNING,
	STOP
};

static void disable_unit(struct sampler *sampler)
{
	if (!sampler->enabled)
		return;
	sampler->backend->disable(sampler);
	sampler->enabled = false;
}

/* Tells the stream what the samples from now on weigh. */
static void weigh(struct sampler *sampler)
{
	unsigned int shift = sampler->period_shift + sampler->slice_shift;

	stream_set_weights(sampler->stream, sampler->weight << shift,
			   sampler->detail_weight << shift, shift ? ADDRTRACE_WEIGHT_BUDGET : 0);
}

/* For a backend that measures what its samples stand for at the plan's period. */
void sampler_set_weights(struct sampler *sampler, u64 weight, u64 detail_weight)
{
	sampler->weight = weight;
	sampler->detail_weight = detail_weight;
	weigh(sampler);
}

/* Only a unit that ignores its period gets here. Only the tick restarts it, so we fail safe. */
static noinline void halt_over_budget(struct sampler *sampler)
{
	disable_unit(sampler);
	sampler->halted |= ADDRTRACE_HALTED_THROTTLED;
	stream_note_state(sampler->stream, sampler->halted);
}

/* Follows each charge. The unit must have been collected, since its samples have the old weight. */
static void obey_budget(struct sampler *sampler)
{
	const struct budget *budget = &sampler->budget;
	unsigned int shift = throttle_level(&budget->total);

	if (sampler->halted || !sampler->live || !sampler->attached)
		return;
	if (unlikely(shift != sampler->period_shift)) {
		sampler->period_shift = shift;
		sampler->backend->set_period(sampler, sampler->plan.period << shift);
		weigh(sampler);
	}
	stream_set_throttled(sampler->stream, shift || budget->restarts.level);
	if (unlikely(throttle_is_exhausted(&budget->total)))
		halt_over_budget(sampler);
}

static bool claim_late_nmi(struct sampler *sampler)
{
	if (!sampler->late_nmis)
		return false;
	sampler->late_nmis--;
	return true;
}

static noinline bool put_off_nmi(struct sampler *sampler)
{
	if (!READ_ONCE(sampler->attached) || !sampler->backend->interrupt(sampler, false))
		return claim_late_nmi(sampler);
	WRITE_ONCE(sampler->interrupted, true);
	return true;
}

static noinline bool time_nmi(struct sampler *sampler)
{
	u64 start = rdtsc();

	if (!sampler->backend->interrupt(sampler, true))
		return claim_late_nmi(sampler);
	budget_charge_nmi(&sampler->budget, start, sampler->stream->books.taken);
	obey_budget(sampler);
	return true;
}

/* Returns whether the NMI was ours. */
bool sampler_nmi(struct sampler *sampler)
{
	if (unlikely(!READ_ONCE(sampler->attached) || READ_ONCE(sampler->busy)))
		return put_off_nmi(sampler);
	if (unlikely(!sampler->budget.untimed_nmis))
		return time_nmi(sampler);
	sampler->budget.untimed_nmis--;
	return sampler->backend->interrupt(sampler, true) || claim_late_nmi(sampler);
}

/* The kernel's other handlers have seen the NMI. */
void sampler_finish_nmi(struct sampler *sampler)
{
	if (READ_ONCE(sampler->attached) && sampler->plan.needs_finish)
		sampler->backend->finish_interrupt(sampler);
}

/*
 * The unit may have raised an NMI that will find nothing to show for it. Left unclaimed, that
 * would log an error or panic. The claim lapses after a tick or two, because it can also swallow
 * an NMI that is not ours.
 */
void sampler_expect_late_nmi(struct sampler *sampler)
{
	WRITE_ONCE(sampler->late_nmis, min(sampler->late_nmis + 1, MAX_LATE_NMIS));
	sampler->late_nmis_are_recent = true;
	barrier();
}

/* For what a backend cannot mend inside an NMI. */
void sampler_request_collect(struct sampler *sampler)
{
	irq_work_queue(&sampler->service);
}

/* The unit has missed an unknown number of samples since the last record. */
void sampler_note_gap(struct sampler *sampler, u8 cause)
{
	struct stream *stream = sampler->stream;
	u64 from = stream->clock;
	long stolen = local_xchg(&sampler->stolen, 0);

	stream->books.taken += stolen;
	stream_note_loss(stream, cause | (stolen ? ADDRTRACE_LOST_TO_PERF : 0), from,
			 stream_now(stream), stolen);
}

/* Somebody else has the unit now. Ends the session. */
void sampler_unit_lost(struct sampler *sampler)
{
	if (sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		return;
	sampler->halted |= ADDRTRACE_HALTED_UNAVAILABLE;
	WRITE_ONCE(sampler->assignment->unit_lost, true);
	sampler_note_gap(sampler, ADDRTRACE_LOST_TO_PERF);
	irq_work_queue(&sampler->service);
}

/* Empties the unit into the stream, and charges for that. */
static void collect(struct sampler *sampler, enum afterwards afterwards)
{
	u64 start = rdtsc(), taken = sampler->stream->books.taken;

	if (afterwards == KEEP_RUNNING)
		sampler->backend->collect(sampler);
	else
		disable_unit(sampler);
	if (unlikely(local_read(&sampler->stolen)))
		sampler_note_gap(sampler, ADDRTRACE_LOST_TO_PERF);
	if (sampler->stream->books.taken != taken) {
		budget_charge(&sampler->budget, start, sampler->stream->books.taken);
		obey_budget(sampler);
	}
}

/*
 * Everything outside the NMI runs between enter() and leave(). The NMI is on the same CPU, so
 * compiler barriers are all the ordering that they need.
 */
static unsigned long enter(struct sampler *sampler)
{
	unsigned long flags;

	local_irq_save(flags);
	WRITE_ONCE(sampler->busy, true);
	barrier();
	return flags;
}

/*
 * Collects what NMIs have left meanwhile. More can come during each round, so the last ones are
 * left to an interrupt. Their samples wait in the unit, and are taken before its owner changes.
 */
static void leave(struct sampler *sampler, unsigned long flags)
{
	unsigned int round;

	for (round = 0;; round++) {
		barrier();
		WRITE_ONCE(sampler->busy, false);
		if (likely(!READ_ONCE(sampler->interrupted)))
			break;
		if (round == MAX_LEAVE_ROUNDS) {
			sampler_request_collect(sampler);
			break;
		}
		WRITE_ONCE(sampler->busy, true);
		WRITE_ONCE(sampler->interrupted, false);
		barrier();
		collect(sampler, KEEP_RUNNING);
	}
	local_irq_restore(flags);
}

/* The ids are kept because a task has lost them by the time of its last switch. */
static void set_owner(struct sampler *sampler, struct task_struct *task)
{
	struct pid_namespace *namespace = sampler->assignment->target.namespace;

	sampler->owner = (struct owner){
		.task = task,
		.pid = task_tgid_nr_ns(task, namespace),
		.tid = task_pid_nr_ns(task, namespace),
	};
}

static bool should_sample(struct sampler *sampler, struct task_struct *task)
{
	return sampler->live && sampler->attached && !sampler->halted &&
	       !(sampler->plan.avoids_idle && is_idle_task(task)) &&
	       target_includes(&sampler->assignment->target, task);
}

/* Collects the old owner's samples. Returns whether @task is to be sampled, and so is the owner. */
static bool hand_over(struct sampler *sampler, struct task_struct *task)
{
	bool wanted = should_sample(sampler, task);

	if (sampler->enabled)
		collect(sampler, wanted ? KEEP_RUNNING : STOP);
	/* Collecting can exhaust the budget, or find the unit gone. */
	if (!wanted || sampler->halted) {
		sampler->skipping = false;
		return false;
	}
	set_owner(sampler, task);
	return true;
}

/* Samples the owner, with one chance in 2^@shift. */
static void begin_slice(struct sampler *sampler, unsigned int shift)
{
	sampler->skipping = shift && !lcg_chance(&sampler->random, shift);
	if (sampler->skipping)
		return;
	if (shift != sampler->slice_shift) {
		sampler->slice_shift = shift;
		weigh(sampler);
	}
	if (sampler->enabled)
		return;
	sampler->backend->enable(sampler);
	sampler->enabled = true;
	budget_charge_restart(&sampler->budget);
	obey_budget(sampler);
}

/*
 * @task is about to run, or is running and has changed its identity. A slice goes on through a
 * switch from one target to another, whether it was picked or not: a second chance for those that
 * were not would count them more than once.
 */
void sampler_switch_to(struct sampler *sampler, struct task_struct *task)
{
	unsigned long flags = enter(sampler);

	if (hand_over(sampler, task) && !sampler->enabled && !sampler->skipping) {
		unsigned int shift = throttle_level(&sampler->budget.restarts);

		if (shift && !sampler->slices_are_timed) {
			sampler->slices_are_timed = true;
			irq_work_queue(&sampler->service);
		}
		begin_slice(sampler, shift);
	}
	leave(sampler, flags);
}

/* Outside a context switch restarts are rare, so a running target is sampled for certain. */
static void settle(struct sampler *sampler)
{
	bool wanted = hand_over(sampler, current);

	budget_refresh(&sampler->budget);
	obey_budget(sampler);
	if (wanted && !sampler->halted)
		begin_slice(sampler, 0);
}

void sampler_collect(struct sampler *sampler)
{
	unsigned long flags = enter(sampler);

	if (sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	leave(sampler, flags);
}

/* Changes the reasons to halt, and brings the unit and the stream up to date. */
static void update(struct sampler *sampler, u8 clear, u8 set)
{
	unsigned long flags = enter(sampler);

	/* perf can meddle with a stopped unit too. */
	if (sampler->live && sampler->attached && !sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	sampler->halted = (sampler->halted & ~clear) | set;
	settle(sampler);
	if (sampler->live)
		stream_note_state(sampler->stream, sampler->halted);
	stream_flush(sampler->stream);
	leave(sampler, flags);
}

/* @halted holds the reasons that are the session's, and not this CPU's. */
void sampler_command(struct sampler *sampler, bool live, u8 halted)
{
	sampler->live = live;
	if (!cpu_online(sampler->cpu))
		halted |= ADDRTRACE_HALTED_OFFLINE;
	update(sampler, COMMANDED, halted);
}

void sampler_report(struct sampler *sampler, struct addrtrace_cpu_status *status)
{
	struct stream *stream = sampler->stream;
	unsigned long flags = enter(sampler);

	if (sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	*status = (struct addrtrace_cpu_status){
		.cpu = sampler->cpu,
		.halted = stream->state.halted,
		.period = sampler->plan.period,
		.throttled_ns = stream_throttled_ns(stream),
		.unread = ring_unread(&stream->ring),
		.books = stream->books,
	};
	leave(sampler, flags);
}

/* An NMI that stops the unit makes a new claim, so it must be kept out. */
static void age_late_nmis(struct sampler *sampler)
{
	unsigned long flags = enter(sampler);

	if (!sampler->late_nmis_are_recent)
		WRITE_ONCE(sampler->late_nmis, 0);
	sampler->late_nmis_are_recent = false;
	leave(sampler, flags);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);

	age_late_nmis(sampler);
	update(sampler, ADDRTRACE_HALTED_THROTTLED, 0);
	hrtimer_forward_now(timer, TICK_NS);
	return HRTIMER_RESTART;
}

/* When the switching ends, one toss of a coin must not decide on all that the target does next. */
static enum hrtimer_restart end_slice(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, slice_timer);
	unsigned long flags = enter(sampler);

	settle(sampler);
	sampler->slices_are_timed = sampler->budget.restarts.level;
	leave(sampler, flags);
	if (!sampler->slices_are_timed)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, SLICE_NS);
	return HRTIMER_RESTART;
}

/* Does what the NMI and the context switch may not. */
static void service(struct irq_work *work)
{
	struct sampler *sampler = container_of(work, struct sampler, service);

	if (!sampler->attached)
		return;
	update(sampler, 0, 0);
	if (sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		schedule_work(sampler->assignment->on_unit_lost);
	if (sampler->slices_are_timed && !hrtimer_active(&sampler->slice_timer))
		hrtimer_start(&sampler->slice_timer, SLICE_NS, TICK_MODE);
}

/* The backend holds the unit now, and has set it to the plan's period. */
void sampler_begin(struct sampler *sampler)
{
	sampler->period_shift = 0;
	sampler_set_weights(sampler, sampler->plan.period, sampler->plan.period);
	barrier();
	WRITE_ONCE(sampler->attached, true);
	hrtimer_start(&sampler->timer, TICK_NS, TICK_MODE);
	update(sampler, ~COMMANDED, 0);
}

/* The CPU is online, but the backend could not get its unit. */
void sampler_go_without(struct sampler *sampler)
{
	update(sampler, ADDRTRACE_HALTED_OFFLINE, ADDRTRACE_HALTED_UNAVAILABLE);
}

/*
 * The CPU is going offline, unless the session itself has halted. Returns whether the backend holds
 * a unit, which is then stopped and no longer looked at.
 */
bool sampler_end(struct sampler *sampler)
{
	bool suspended = sampler->halted & ADDRTRACE_HALTED_SUSPENDED;

	update(sampler, 0, suspended ? 0 : ADDRTRACE_HALTED_OFFLINE);
	if (!sampler->attached)
		return false;
	WRITE_ONCE(sampler->attached, false);
	irq_work_sync(&sampler->service);
	hrtimer_cancel(&sampler->timer);
	hrtimer_cancel(&sampler->slice_timer);
	sampler->slices_are_timed = false;
	return true;
}

/* The caller has set the assignment and the plan. */
void sampler_init(struct sampler *sampler)
{
	const struct addrtrace_config *config = &sampler->assignment->config;

	sampler->flags = config->flags;
	sampler->random = get_random_u64();
	budget_init(&sampler->budget, config->max_overhead, &sampler->plan);
	hrtimer_setup(&sampler->timer, tick, CLOCK_MONOTONIC, TICK_MODE);
	hrtimer_setup(&sampler->slice_timer, end_slice, CLOCK_MONOTONIC, TICK_MODE);
	sampler->service = IRQ_WORK_INIT_HARD(service);
}
