// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling with PEBS. The core appends a record to a buffer at each sample, and raises an NMI only
 * when a batch is complete. A record names no task, so the buffer is also emptied whenever
 * the owner changes.
 */
#include <asm/apic.h>

#include "compat.h"
#include "pmu/intel/unit.h"

/* Another precise event, even one that has come and gone, changes the size of adaptive records. */
static bool holds_our_records(const struct pebs_unit *unit, const u64 *records, u64 bytes)
{
	const struct pebs_layout *layout = &unit->program.layout;
	const struct debug_store *store = unit->store;
	u64 size = at_pebs_record_size(unit);

	if (bytes > store->pebs_absolute_maximum - store->pebs_buffer_base || bytes % size)
		return false;
	return !layout->adaptive || !bytes ||
	       (records[0] >> ADAPTIVE_SIZE_SHIFT == size &&
		records[(bytes - size) / sizeof(u64)] >> ADAPTIVE_SIZE_SHIFT == size);
}

/* A counter that overflows into a full buffer is not reloaded. */
static void restart_after_overflow(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	at_sampler_note_gap(sampler, ADDRTRACE_LOST_HARDWARE_FULL);
	at_pebs_stop_counters(unit);
	at_pebs_restart_counters(unit);
	if (unit->running)
		at_pebs_start_counters(unit);
}

/* The core must write no record meanwhile. Returns false if the buffer is no longer ours alone. */
static bool drain(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);
	struct debug_store *store = unit->store;
	const u64 *records = (const u64 *)store->pebs_buffer_base;
	u64 size = at_pebs_record_size(unit);
	u64 index = READ_ONCE(store->pebs_index);
	u64 bytes = index - store->pebs_buffer_base;

	if (unlikely(!at_pebs_is_ours(unit) || !holds_our_records(unit, records, bytes))) {
		at_sampler_unit_lost(sampler);
		return false;
	}
	sampler->stream->books.taken += bytes / size;
	if (unlikely(!sampler->enabled))
		sampler->stream->books.filtered += bytes / size;
	else if (bytes)
		at_pebs_take_records(sampler, records, bytes / size);
	WRITE_ONCE(store->pebs_index, store->pebs_buffer_base);
	/* perf sets a threshold of one record, and its own reload, when it reschedules a lease. */
	WRITE_ONCE(store->pebs_interrupt_threshold, unit->threshold);
	at_pebs_write_reloads(unit);
	if (unlikely(index + size > store->pebs_absolute_maximum))
		restart_after_overflow(sampler);
	return true;
}

/* While a KVM guest has the PMU to itself, the interrupt is no NMI and perf's handler is idle. */
static bool guest_owns_pmu(void)
{
	return IS_ENABLED(CONFIG_PERF_GUEST_MEDIATED_PMU) &&
	       (apic->read(APIC_LVTPC) & APIC_MODE_MASK) != APIC_DM_NMI;
}

/*
 * perf's handler runs right after this one, on every NMI, and would throw our records away if it
 * found the threshold bit. So stop the counters before reading the status, and clear that one bit.
 * perf then serves the watchdog, starts the counters again and unmasks the interrupt.
 */
static bool pebs_interrupt(struct sampler *sampler, bool may_collect)
{
	if (unlikely(sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE) || guest_owns_pmu())
		return false;
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	if (!(native_rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS) & GLOBAL_STATUS_BUFFER_OVF))
		return false;
	if (may_collect && !drain(sampler))
		return false;
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, GLOBAL_STATUS_BUFFER_OVF);
	return true;
}

static void start(struct pebs_unit *unit)
{
	unit->running = true;
	at_pebs_start_counters(unit);
}

/* Whatever came into the buffer while our counters stood still is not the new owner's. */
static void pebs_enable(struct sampler *sampler)
{
	if (drain(sampler))
		start(at_pebs_unit(sampler));
}

/* Outside the NMI the threshold bit stays set, so that an interrupt under way is still claimed. */
static void pebs_disable(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	unit->running = false;
	at_pebs_stop_counters(unit);
	drain(sampler);
}

/* Counters that see user space only are as good as stopped while we run. */
static void pebs_collect(struct sampler *sampler)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	if (!unit->running || !(sampler->flags & ADDRTRACE_FLAG_KERNEL)) {
		drain(sampler);
		return;
	}
	pebs_disable(sampler);
	start(unit);
}

static void pebs_set_period(struct sampler *sampler, u32 period)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	/* The counters may be somebody else's by now. The next drain will end the session. */
	if (!at_pebs_is_ours(unit))
		return;
	at_pebs_stop_counters(unit);
	at_pebs_rescale_counters(unit, period);
	if (unit->running)
		at_pebs_start_counters(unit);
}

const struct backend at_pebs_backend = {
	.unit_size = sizeof(struct pebs_unit),
	.read_facts = at_pebs_read_facts,
	.plan = at_pebs_plan,
	.kernel_is_ready = at_pebs_kernel_is_ready,
	.acquire = at_pebs_acquire,
	.release = at_pebs_release,
	.enable = pebs_enable,
	.disable = pebs_disable,
	.collect = pebs_collect,
	.interrupt = pebs_interrupt,
	.set_period = pebs_set_period,
};
