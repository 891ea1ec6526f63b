// SPDX-License-Identifier: GPL-2.0
/*
 * A sampler at work: the NMI, the context switch, and all else that touches the unit or the stream.
 * Each function runs on the sampler's CPU with interrupts off, or anywhere if that CPU is offline.
 */
#include "compat.h"
#include "lcg.h"
#include "sampling/collect.h"

/* One NMI can be under way, and the processor latches one more behind it. */
#define MAX_LATE_NMIS 2

/* leave() collects once more than the number of NMIs that a stopped unit can still raise. */
#define MAX_LEAVE_ROUNDS (MAX_LATE_NMIS + 1)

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

	at_stream_set_weights(sampler->stream, sampler->weight << shift,
			      sampler->detail_weight << shift, shift ? ADDRTRACE_WEIGHT_BUDGET : 0);
}

/* For a backend that measures what its samples stand for at the plan's period. */
void at_sampler_set_weights(struct sampler *sampler, u64 weight, u64 detail_weight)
{
	sampler->weight = weight;
	sampler->detail_weight = detail_weight;
	weigh(sampler);
}

/*
 * Only a unit that ignores its period can exhaust the budget. It stays stopped until the next tick,
 * so it cannot keep the CPU to itself.
 */
static noinline void halt_over_budget(struct sampler *sampler)
{
	disable_unit(sampler);
	sampler->halted |= ADDRTRACE_HALTED_THROTTLED;
	at_stream_note_state(sampler->stream, sampler->halted);
}

/*
 * Sets the period that the budget allows, after each charge. The unit must have been collected,
 * since the samples in it have the old weight.
 */
static void apply_budget(struct sampler *sampler)
{
	const struct budget *budget = &sampler->budget;
	unsigned int shift = at_throttle_level(&budget->total);

	if (sampler->halted || !sampler->live || !sampler->attached)
		return;
	if (unlikely(shift != sampler->period_shift)) {
		sampler->period_shift = shift;
		sampler->backend->set_period(sampler, sampler->plan.period << shift);
		weigh(sampler);
	}
	at_stream_set_throttled(sampler->stream, shift || budget->restarts.level);
	if (unlikely(at_throttle_is_exhausted(&budget->total)))
		halt_over_budget(sampler);
}

static bool claim_late_nmi(struct sampler *sampler)
{
	if (!sampler->late_nmis)
		return false;
	sampler->late_nmis--;
	return true;
}

static noinline bool defer_nmi(struct sampler *sampler)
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
	at_budget_charge_nmi(&sampler->budget, start, sampler->stream->books.taken);
	apply_budget(sampler);
	return true;
}

/* Returns whether the NMI was ours. */
bool at_sampler_nmi(struct sampler *sampler)
{
	if (unlikely(!READ_ONCE(sampler->attached) || READ_ONCE(sampler->busy)))
		return defer_nmi(sampler);
	if (unlikely(!sampler->budget.untimed_nmis))
		return time_nmi(sampler);
	sampler->budget.untimed_nmis--;
	return sampler->backend->interrupt(sampler, true) || claim_late_nmi(sampler);
}

/* The kernel's other handlers have seen the NMI. */
void at_sampler_finish_nmi(struct sampler *sampler)
{
	if (READ_ONCE(sampler->attached) && sampler->plan.needs_finish)
		sampler->backend->finish_interrupt(sampler);
}

/*
 * The unit may have raised an NMI whose sample is gone when it arrives. Left unclaimed, that
 * would log an error or panic. The claim lapses after a tick or two, because it can also swallow
 * an NMI that is not ours.
 */
void at_sampler_expect_late_nmi(struct sampler *sampler)
{
	WRITE_ONCE(sampler->late_nmis, min(sampler->late_nmis + 1, MAX_LATE_NMIS));
	sampler->late_nmis_are_recent = true;
	barrier();
}

/* Has the backend's collect() called from an interrupt, for work that is not safe in an NMI. */
void at_sampler_request_collect(struct sampler *sampler)
{
	irq_work_queue(&sampler->service);
}

/* The unit has missed an unknown number of samples since the last record. */
void at_sampler_note_gap(struct sampler *sampler, u8 cause)
{
	struct stream *stream = sampler->stream;
	u64 from = stream->clock;
	long stolen = local_xchg(&sampler->stolen, 0);

	stream->books.taken += stolen;
	at_stream_note_loss(stream, cause | (stolen ? ADDRTRACE_LOST_TO_PERF : 0), from,
			    at_stream_now(stream), stolen);
}

/* Somebody else has the unit now. Ends the session. */
void at_sampler_unit_lost(struct sampler *sampler)
{
	if (sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		return;
	sampler->halted |= ADDRTRACE_HALTED_UNAVAILABLE;
	WRITE_ONCE(sampler->common->unit_lost, true);
	at_sampler_note_gap(sampler, ADDRTRACE_LOST_TO_PERF);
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
		at_sampler_note_gap(sampler, ADDRTRACE_LOST_TO_PERF);
	if (sampler->stream->books.taken != taken) {
		at_budget_charge(&sampler->budget, start, sampler->stream->books.taken);
		apply_budget(sampler);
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
			at_sampler_request_collect(sampler);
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
	struct pid_namespace *namespace = sampler->common->target.namespace;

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
	       at_target_includes(&sampler->common->target, task);
}

/* Collects the old owner's samples. Returns whether @task is to be sampled, and so is the owner. */
static bool change_owner(struct sampler *sampler, struct task_struct *task)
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

/* Begins a time slice of the owner, which is sampled with one chance in 2^@shift. */
static void begin_slice(struct sampler *sampler, unsigned int shift)
{
	sampler->skipping = shift && !at_lcg_chance(&sampler->random, shift);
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
	at_budget_charge_restart(&sampler->budget);
	apply_budget(sampler);
}

/*
 * @task is about to run, or is running and has changed its identity. A slice goes on through a
 * switch from one target to another, whether it was picked or not: a second chance for those that
 * were not would count them more than once.
 */
void at_sampler_switch_to(struct sampler *sampler, struct task_struct *task)
{
	unsigned long flags = enter(sampler);

	if (change_owner(sampler, task) && !sampler->enabled && !sampler->skipping) {
		unsigned int shift = at_throttle_level(&sampler->budget.restarts);

		if (shift && !sampler->slices_are_timed) {
			sampler->slices_are_timed = true;
			irq_work_queue(&sampler->service);
		}
		begin_slice(sampler, shift);
	}
	leave(sampler, flags);
}

/* Outside a context switch restarts are rare, so a running target is sampled for certain. */
static void sample_current(struct sampler *sampler)
{
	bool wanted = change_owner(sampler, current);

	at_budget_refresh(&sampler->budget);
	apply_budget(sampler);
	if (wanted && !sampler->halted)
		begin_slice(sampler, 0);
}

void at_sampler_collect(struct sampler *sampler)
{
	unsigned long flags = enter(sampler);

	if (sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	leave(sampler, flags);
}

/* Changes the reasons to halt, and brings the unit and the stream up to date. */
void at_sampler_update(struct sampler *sampler, u8 clear, u8 set)
{
	unsigned long flags = enter(sampler);

	/* perf can meddle with a stopped unit too. */
	if (sampler->live && sampler->attached && !sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	sampler->halted = (sampler->halted & ~clear) | set;
	sample_current(sampler);
	if (sampler->live)
		at_stream_note_state(sampler->stream, sampler->halted);
	at_stream_flush(sampler->stream);
	leave(sampler, flags);
}

void at_sampler_report(struct sampler *sampler, struct addrtrace_cpu_status *status)
{
	struct stream *stream = sampler->stream;
	unsigned long flags = enter(sampler);

	if (sampler->enabled)
		collect(sampler, KEEP_RUNNING);
	*status = (struct addrtrace_cpu_status){
		.cpu = sampler->cpu,
		.halted = stream->state.halted,
		.period = sampler->plan.period,
		.throttled_ns = at_stream_throttled_ns(stream),
		.unread = at_ring_unread(&stream->ring),
		.books = stream->books,
	};
	leave(sampler, flags);
}

/* Drops claims on late NMIs that are a tick old. An NMI can add a claim, so it is kept out. */
void at_sampler_age_late_nmis(struct sampler *sampler)
{
	unsigned long flags = enter(sampler);

	if (!sampler->late_nmis_are_recent)
		WRITE_ONCE(sampler->late_nmis, 0);
	sampler->late_nmis_are_recent = false;
	leave(sampler, flags);
}

/*
 * A slice that was picked or skipped by chance ends here, so that one random choice does not cover
 * all that a target does after it has stopped switching. Returns whether slices are still timed.
 */
bool at_sampler_end_slice(struct sampler *sampler)
{
	unsigned long flags = enter(sampler);

	sample_current(sampler);
	sampler->slices_are_timed = sampler->budget.restarts.level;
	leave(sampler, flags);
	return sampler->slices_are_timed;
}
