// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling with IBS. The unit tags one op per interval. When that op retires, the unit fills its
 * data registers, sets the valid bit, stops counting and raises an NMI; one write to the control
 * register starts the next interval. Register accesses are slow, so each is made only once the
 * ones before it have shown that the sample is still wanted.
 */
#include "compat.h"
#include "pmu/amd/decode.h"
#include "pmu/amd/unit.h"
#include "pmu/lease.h"

/* The period and the count for OP_CTL. Periods come in steps of 16, and the count does the rest. */
static __always_inline u64 next_interval(struct ibs_unit *unit)
{
	u32 ops = at_ibs_draw_interval(&unit->program.intervals, &unit->random);

	return at_ibs_encode_period(ops) |
	       (FIELD_PREP(CTL_COUNT, ~ops % PERIOD_STEP) & unit->program.count_mask);
}

/*
 * A task that never runs for a whole interval must still get its samples, so a uniform interval
 * goes on after a stop. What is left of a geometric one is as good as a new one.
 */
static u64 unfinished_interval(const struct ibs_unit *unit, u64 control)
{
	u32 period = at_ibs_decode_period(control);

	if (unit->program.intervals.half_life || !period)
		return 0;
	return at_ibs_encode_period(period) |
	       min(control & CTL_COUNT, FIELD_PREP(CTL_COUNT, period - PERIOD_STEP));
}

/* The session begins at a random point of an interval, so its first ops have the same chance. */
static u64 first_interval(struct ibs_unit *unit)
{
	u64 period = next_interval(unit);
	u32 count = at_lcg_below(&unit->random, at_ibs_decode_period(period));

	return unfinished_interval(unit, (period & ~CTL_COUNT) | FIELD_PREP(CTL_COUNT, count));
}

/* Returns false if the sample is invalid. */
static __always_inline bool read_addresses(struct ibs_model model, u64 data3, u64 *data,
					   struct addrtrace_sample *sample)
{
	if (!(data3 & DATA3_LINEAR_VALID))
		return false;
	*data = native_rdmsrq(MSR_OP_DATA);
	if (!at_ibs_has_rip(model, *data))
		return false;
	sample->ip = native_rdmsrq(MSR_OP_RIP);
	sample->vaddr = native_rdmsrq(MSR_OP_LINEAR);
	return true;
}

static __always_inline void complete_sample(struct sampler *sampler, u64 data3,
					    struct addrtrace_sample *sample)
{
	if ((sampler->flags & ADDRTRACE_FLAG_PHYS) && (data3 & DATA3_PHYSICAL_VALID)) {
		sample->paddr = at_ibs_physical_address(at_ibs_unit(sampler)->model,
							native_rdmsrq(MSR_OP_PHYSICAL));
		sample->flags |= ADDRTRACE_SAMPLE_HAS_PADDR;
	}
	sample->time = at_stream_now(sampler->stream);
	at_sampler_fill_ids(sampler, sample);
}

/*
 * The unit samples a KVM guest too, whose addresses would pass for its host thread's. The NMI can
 * come well after the exit, when PF_VCPU is clear again. But KVM, which alone uses preempt
 * notifiers, keeps one on the thread until that returns to user space.
 */
static __always_inline bool may_be_from_guest(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

static noinline void take_memory_op(struct sampler *sampler, u64 control, u64 data3)
{
	struct ibs_model model = at_ibs_unit(sampler)->model;
	struct stream *stream = sampler->stream;
	u64 data, data2 = at_ibs_has_source(model, data3) ? native_rdmsrq(MSR_OP_DATA2) : 0;
	struct addrtrace_sample sample;

	at_ibs_decode(model, data2, data3, &sample);
	if (!sampler->enabled || may_be_from_guest() ||
	    !at_filter_keeps_access(&stream->filter, &sample)) {
		stream->books.filtered++;
		return;
	}
	if (!read_addresses(model, data3, &data, &sample)) {
		stream->books.invalid++;
		return;
	}
	if (!at_filter_keeps_addresses(&stream->filter, &sample)) {
		stream->books.filtered++;
		return;
	}
	complete_sample(sampler, data3, &sample);
	if (at_stream_write(stream, &sample) && unlikely(sampler->flags & ADDRTRACE_FLAG_RAW))
		at_stream_write_raw(stream, control, data & DATA_DEFINED, data2 & DATA2_DEFINED,
				    data3);
	at_stream_publish(stream);
}

/* The valid bit is set, so the data registers hold still. */
static __always_inline void take_sample(struct sampler *sampler, u64 control)
{
	u64 data3 = native_rdmsrq(MSR_OP_DATA3);

	sampler->stream->books.taken++;
	if (at_ibs_is_memory_op(data3))
		take_memory_op(sampler, control, data3);
	else
		sampler->stream->books.filtered++;
}

/* Also clears the valid bit. The count that was read with that bit set is noise: never reuse it. */
static __always_inline void start_interval(struct ibs_unit *unit, u64 start)
{
	if (unlikely(unit->model.quirks & QUIRK_STICKY_TLB_BITS))
		native_wrmsrq(MSR_OP_DATA3, 0);
	native_wrmsrq(MSR_OP_CTL, unit->program.control | start);
}

/* If an op retires just before a write, that erases its sample but not its NMI. */
static noinline void stop_counting(struct sampler *sampler, u64 control)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	if ((unit->model.quirks & QUIRK_STOP_IN_STEPS) && (control & CTL_ENABLE)) {
		at_sampler_expect_late_nmi(sampler);
		native_wrmsrq(MSR_OP_CTL, CTL_ENABLE);
		WRITE_ONCE(unit->stopping, true);
	}
	at_ibs_clear_control(unit);
	WRITE_ONCE(unit->stopping, false);
}

/*
 * In an NMI, the restart waits until perf's handler has run. A short interval could otherwise end
 * before that, and perf would take the sample.
 */
static noinline void restart_after_perf(struct ibs_unit *unit)
{
	at_ibs_clear_control(unit);
	if (in_nmi())
		unit->start_is_due = true;
	else
		start_interval(unit, next_interval(unit));
}

static __always_inline void take_and_restart(struct sampler *sampler, u64 control)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	take_sample(sampler, control);
	if (unlikely(!unit->running))
		stop_counting(sampler, control);
	else if (unit->perf_sets_control2)
		restart_after_perf(unit);
	else
		start_interval(unit, next_interval(unit));
}

/* perf restarts the lease, with its own settings, whenever it reschedules the CPU's events. */
static bool lease_is_parked(const struct ibs_unit *unit)
{
	return READ_ONCE(unit->lease->state) == PERF_EVENT_STATE_ACTIVE &&
	       (READ_ONCE(unit->lease->hw.state) & PERF_HES_UPTODATE) && !unit->disturbed;
}

/* Takes the unit back from perf if need be. Returns false if it is lost, or in an NMI. */
static bool keep_unit(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	if (likely(lease_is_parked(unit)))
		return true;
	if (in_nmi()) {
		at_sampler_request_collect(sampler);
		return false;
	}
	if (unit->lease->state != PERF_EVENT_STATE_ACTIVE) {
		at_sampler_expect_late_nmi(sampler);
		at_sampler_unit_lost(sampler);
		return false;
	}
	at_ibs_park_lease(sampler);
	unit->disturbed = false;
	if (unit->running) {
		at_sampler_note_gap(sampler, ADDRTRACE_LOST_TO_PERF);
		start_interval(unit, next_interval(unit));
	} else {
		local_set(&sampler->stolen, 0);
	}
	return true;
}

/*
 * perf has restarted the lease, so any sample in the unit is perf's. But the restart may have
 * erased one of ours whose NMI was already under way, so the first NMI is claimed.
 */
static noinline bool interrupt_while_disturbed(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	if (unit->disturbed)
		return false;
	unit->disturbed = true;
	at_sampler_request_collect(sampler);
	return true;
}

static bool ibs_interrupt(struct sampler *sampler, bool may_collect)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);
	u64 control;

	if (unlikely(!lease_is_parked(unit)))
		return interrupt_while_disturbed(sampler);
	control = at_ibs_read_control(unit);
	if (!(control & CTL_VALID)) {
		if (unit->perf_sets_control2)
			at_ibs_pause(unit, control);
		return false;
	}
	if (likely(may_collect) || READ_ONCE(unit->stopping))
		take_and_restart(sampler, control);
	else if (unit->perf_sets_control2)
		at_ibs_hold_sample(unit, control);
	return true;
}

static void ibs_finish_interrupt(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	if (unit->paused)
		at_ibs_resume(unit);
	else if (unit->start_is_due && unit->running)
		start_interval(unit, next_interval(unit));
	unit->start_is_due = false;
}

/*
 * A sample says nothing of its task, and its NMI may come after a switch, or never. So take it
 * here, while the owner is still right.
 */
static void take_waiting_sample(struct sampler *sampler)
{
	u64 control = at_ibs_read_control(at_ibs_unit(sampler));

	if (!(control & CTL_VALID))
		return;
	at_sampler_expect_late_nmi(sampler);
	take_and_restart(sampler, control);
}

static void ibs_collect(struct sampler *sampler)
{
	if (keep_unit(sampler))
		take_waiting_sample(sampler);
}

static void ibs_enable(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	if (!keep_unit(sampler))
		return;
	/* An op that was tagged before the last stop may have retired after it. */
	take_waiting_sample(sampler);
	if (!unit->has_run)
		unit->unfinished = first_interval(unit);
	unit->has_run = true;
	unit->running = true;
	start_interval(unit, unit->unfinished ?: next_interval(unit));
}

/*
 * Stopping takes a read and a write. An NMI between them cannot leave its sample for later, since
 * the write would erase it, so it takes the sample itself. We are not using the stream just then.
 */
static void ibs_disable(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);
	bool is_ours = keep_unit(sampler);
	u64 control;

	unit->running = false;
	if (!is_ours)
		return;
	at_sampler_expect_late_nmi(sampler);
	WRITE_ONCE(unit->stopping, true);
	control = at_ibs_read_control(unit);
	if (control & CTL_VALID) {
		WRITE_ONCE(unit->stopping, false);
		unit->unfinished = 0;
		take_waiting_sample(sampler);
	} else {
		unit->unfinished = unfinished_interval(unit, control);
		stop_counting(sampler, control);
	}
}

/*
 * The interval under way keeps its length, so one sample gets the new weight too early. That error
 * is undone when the period goes back.
 */
static void ibs_set_period(struct sampler *sampler, u32 period)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);

	unit->program = at_ibs_program(unit->model, &sampler->common->config, period);
}

const struct backend at_ibs_backend = {
	.unit_size = sizeof(struct ibs_unit),
	.plan = at_ibs_plan,
	.kernel_is_ready = at_ibs_kernel_is_ready,
	.acquire = at_ibs_acquire,
	.release = at_ibs_release,
	.enable = ibs_enable,
	.disable = ibs_disable,
	.collect = ibs_collect,
	.interrupt = ibs_interrupt,
	.finish_interrupt = ibs_finish_interrupt,
	.set_period = ibs_set_period,
};
