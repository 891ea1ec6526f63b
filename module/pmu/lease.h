/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf believes that it owns the PMU. A lease is a pinned perf event that never samples: it makes
 * perf keep its other users, and KVM, away from hardware that a backend then drives itself.
 *
 * That rests on how perf works inside, of which the kernel promises nothing. Below is all that the
 * module assumes, with the functions to read again when a new kernel comes out.
 *
 * Of any lease:
 *  1. It outranks flexible events, those of tasks and younger pinned ones. If it loses the
 *     hardware, its state falls below INACTIVE for good.
 *       see merge_sched_in()
 *  2. Enabling it schedules it at once, if it can be.
 *       see __perf_event_enable()
 *  3. perf reschedules it only on its own CPU with interrupts off, by removing and adding it, which
 *     may move it and undoes our settings.
 *       see ctx_resched()
 *  4. A sample that perf takes goes to our overflow handler, and nowhere else.
 *       see __perf_event_overflow()
 *  5. Each NMI runs all handlers. One that asks to be first runs before perf's, and one that does
 *     not runs after it.
 *       see nmi_handle()
 *
 * Of IBS:
 *  6. The PMU is called "ibs_op", and has one of the first dynamic types.
 *       see perf_pmu_register()
 *  7. The interrupt is routed as an NMI from boot on, whether or not there is an event.
 *       see setup_APIC_ibs()
 *  8. A CPU has room for one event, which a stopped one keeps.
 *       see perf_ibs_add()
 *  9. A stop sets PERF_HES_UPTODATE in hw.state, and only a start clears it.
 *       see perf_ibs_stop(), perf_ibs_start()
 * 10. Besides rescheduling, only the end of throttling starts an event with a fixed period, and
 *     hw.interrupts decides on that.
 *       see perf_adjust_freq_unthr_events()
 * 11. Unless perf uses OP_CTL2, its handler leaves the registers alone after a stop, and claims one
 *     more NMI.
 *       see perf_ibs_handle_irq()
 * 12. If it does, a stop sets the disable bit there, and warns if the bit was clear while hw.state
 *     had PERF_HES_STOPPED.
 *       see perf_ibs_stop_dis()
 * 13. Its handler then touches the unit only if the valid bit is set. Under the disable bit it
 *     clears that and the enable bit, and nothing else.
 *       see perf_ibs_handle_irq()
 *
 * Of PEBS:
 * 14. While an event exists, the debug store in the CPU entry area points to a buffer that user
 *     page tables map too.
 *       see reserve_ds_buffers()
 * 15. A precise event is refused on a core for which perf has not set PEBS up.
 *       see x86_pmu_hw_config(), validate_event()
 * 16. On a hybrid, a generic event gets the PMU of its CPU's core type.
 *       see x86_pmu_event_init()
 * 17. A fixed period makes the core reload the counter. PERF_SAMPLE_RAW rules out large PEBS, and
 *     with it perf's drains at context switches.
 *       see intel_pmu_hw_config()
 * 18. PERF_SAMPLE_ADDR selects the memory group and no other.
 *       see pebs_update_adaptive_cfg()
 * 19. config1 reaches the threshold register of load latency, and hw.extra_reg shows that it has.
 *       see x86_pmu_extra_regs()
 * 20. hw.idx, hw.config_base and hw.event_base name the counter and its registers.
 *       see x86_assign_hw_event()
 * 21. The event select register is written from hw.config, with the ring bits as we left them.
 *       see __x86_pmu_enable_event()
 * 22. Only a precise event's counter runs without its interrupt bit. Its reload value is the period
 *     short of an overflow, and is written only when the event is started.
 *       see intel_pmu_pebs_enable()
 * 23. The buffer's threshold is written only when a precise event comes or goes.
 *       see pebs_update_threshold()
 * 24. PEBS_ENABLE is written afresh whenever the PMU is enabled with a precise event.
 *       see intel_pmu_pebs_enable_all()
 * 25. While an event is active, perf's handler runs in every NMI, and ends with GLOBAL_CTRL set and
 *     the interrupt unmasked.
 *       see intel_pmu_handle_irq()
 * 26. It drains the buffer only if the threshold bit is set.
 *       see handle_pmi_common()
 * 27. A lease's count is of no use to anyone, so the counter may be read and written under it.
 *       see intel_pmu_save_and_restart_reload()
 * 28. Events that count in no ring still hold their counters, and fixed counters go first to the
 *     events that suit them.
 *       see x86_schedule_events()
 * 29. TSX_FORCE_ABORT is set for just as long as counter 3 has an event.
 *       see intel_tfa_commit_scheduling()
 * 30. exclude_guest stops the counters and PEBS while a guest runs.
 *       see intel_guest_get_msrs()
 * 31. While a guest has the PMU to itself, the interrupt is not an NMI.
 *       see perf_load_guest_lvtpc()
 */
#ifndef ADDRTRACE_LEASE_H
#define ADDRTRACE_LEASE_H

#include <linux/perf_event.h>
#include <asm/local.h>

#include "control/refusal.h"

struct perf_event *at_lease_create(struct perf_event_attr *attr, unsigned int cpu, local_t *stolen);
bool at_lease_enable(struct perf_event *lease);
void at_lease_release(struct perf_event **lease);
int at_lease_refuse(struct refusal *refusal, long error);

/* INACTIVE is only a moment in perf's rescheduling; anything below that is final. */
static inline bool at_lease_is_lost(const struct perf_event *lease)
{
	return READ_ONCE(lease->state) < PERF_EVENT_STATE_INACTIVE;
}

#endif
