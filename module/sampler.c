// SPDX-License-Identifier: GPL-2.0
#include <asm/tsc.h>

#include "compat.h"
#include "sampler.h"

/* How often a slow stream is flushed, and the unit checked for a lost interrupt. */
#define TICK_NS	  (100 * NSEC_PER_MSEC)
#define TICK_MODE HRTIMER_MODE_REL_PINNED_HARD

/* Entering and leaving an NMI, and the kernel's other handlers: none of it can be timed here. */
#define NMI_COST_NS 1500

/* Starting the unit and stopping it again: about seven register accesses. */
#define RESTART_COST_NS 400

/* A CPU that has missed a whole tick has had no time between its NMIs. */
#define STUCK_NS (2 * TICK_NS)

/* With an NMI for every sample, timing each would be a good part of the cost. */
#define NMIS_PER_CHARGE 16

/* One NMI under way, and one latched behind it. */
#define MAX_LATE_NMIS 2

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

/* Charges @cycles, and the hardware's own cost of the samples taken since the last charge. */
static void charge(struct sampler *sampler, u64 now, u64 cycles)
{
	u64 taken = sampler->stream->books.taken;

	cycles += (taken - sampler->samples_charged) * sampler->sample_cycles;
	sampler->samples_charged = taken;
	if (!throttle_charge(&sampler->throttle, now, cycles) || sampler->halted || !sampler->live)
		return;
	/* Only the timer turns the unit back on, so if that never runs we fail safe. */
	disable_unit(sampler);
	sampler->halted |= ADDRTRACE_HALTED_THROTTLED;
	stream_note_state(sampler->stream, sampler->halted);
	irq_work_queue(&sampler->service);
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

/*
 * A unit that counts the way out of its own NMI can have the next one due on arrival, for ever,
 * while the handler's share of that time stays within the budget. All of it is our cost.
 */
static u64 cycles_stuck(const struct sampler *sampler, u64 now)
{
	u64 since_tick = now - sampler->last_tick;

	return since_tick > sampler->stuck_cycles ? since_tick : 0;
}

/*
 * The NMIs since the last timed one are taken to have cost what the quicker of the two did, so that
 * a stall, such as an SMI, is charged once and not for each of them.
 */
static noinline bool time_nmi(struct sampler *sampler)
{
	unsigned int untimed = sampler->plan.batched ? 0 : NMIS_PER_CHARGE - 1;
	u64 start = rdtsc(), now, cycles;

	if (!sampler->backend->interrupt(sampler, true))
		return claim_late_nmi(sampler);
	now = rdtsc();
	cycles = now - start + sampler->nmi_cycles;
	charge(sampler, now,
	       cycles + untimed * min(cycles, sampler->last_timed_cycles) +
		       cycles_stuck(sampler, now));
	sampler->last_timed_cycles = cycles;
	sampler->untimed_nmis = untimed;
	return true;
}

/* Returns whether the NMI was ours. */
bool sampler_nmi(struct sampler *sampler)
{
	if (unlikely(!READ_ONCE(sampler->attached) || READ_ONCE(sampler->busy)))
		return put_off_nmi(sampler);
	if (unlikely(!sampler->untimed_nmis))
		return time_nmi(sampler);
	sampler->untimed_nmis--;
	return sampler->backend->interrupt(sampler, true) || claim_late_nmi(sampler);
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
		u64 now = rdtsc();

		charge(sampler, now, now - start);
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

static void leave(struct sampler *sampler, unsigned long flags)
{
	/* Each further round takes a whole period and a new NMI, and is charged to the budget. */
	for (;;) {
		barrier();
		WRITE_ONCE(sampler->busy, false);
		if (likely(!READ_ONCE(sampler->interrupted)))
			break;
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
	       target_includes(&sampler->assignment->target, task);
}

/* Settles the old owner's samples, then runs the unit if, and only if, @task is to be sampled. */
static void settle(struct sampler *sampler, struct task_struct *task)
{
	bool wanted = should_sample(sampler, task);

	if (sampler->enabled)
		collect(sampler, wanted ? KEEP_RUNNING : STOP);
	/* Collecting can overdraw the budget, or find the unit gone. */
	if (!wanted || sampler->halted)
		return;
	set_owner(sampler, task);
	if (!sampler->enabled) {
		sampler->backend->enable(sampler);
		sampler->enabled = true;
		charge(sampler, rdtsc(), sampler->restart_cycles);
	}
}

/* @task is about to run, or is running and has changed its identity. */
void sampler_switch_to(struct sampler *sampler, struct task_struct *task)
{
	unsigned long flags = enter(sampler);

	settle(sampler, task);
	leave(sampler, flags);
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
	settle(sampler, current);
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

/* An NMI that throttles makes a new claim, so it must be kept out. */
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
	u8 over = sampler->resting ? ADDRTRACE_HALTED_THROTTLED : 0;

	WRITE_ONCE(sampler->last_tick, rdtsc());
	age_late_nmis(sampler);
	if (over)
		throttle_refill(&sampler->throttle, sampler->last_tick);
	sampler->resting = false;
	update(sampler, over, 0);
	hrtimer_forward_now(timer, TICK_NS);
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
	if ((sampler->halted & ADDRTRACE_HALTED_THROTTLED) && !sampler->resting) {
		sampler->resting = true;
		hrtimer_start(&sampler->timer, throttle_rest_ns(&sampler->throttle), TICK_MODE);
	}
}

/* The backend holds the unit now. */
void sampler_begin(struct sampler *sampler)
{
	sampler->last_tick = rdtsc();
	throttle_refill(&sampler->throttle, sampler->last_tick);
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
	sampler->resting = false;
	return true;
}

/* The caller has set the assignment and the plan. */
void sampler_init(struct sampler *sampler)
{
	const struct addrtrace_config *config = &sampler->assignment->config;
	struct throttle *throttle = &sampler->throttle;

	sampler->flags = config->flags;
	throttle_init(throttle, config->max_overhead, tsc_khz);
	sampler->nmi_cycles = throttle_cycles(throttle, NMI_COST_NS);
	sampler->restart_cycles = throttle_cycles(throttle, RESTART_COST_NS);
	sampler->sample_cycles = throttle_cycles(throttle, sampler->plan.sample_cost_ns);
	sampler->stuck_cycles = throttle_cycles(throttle, STUCK_NS);
	hrtimer_setup(&sampler->timer, tick, CLOCK_MONOTONIC, TICK_MODE);
	sampler->service = IRQ_WORK_INIT_HARD(service);
}
