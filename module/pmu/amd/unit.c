// SPDX-License-Identifier: GPL-2.0
/*
 * The lease is an ibs_op event that is scheduled, which locks perf's users out, and then stopped
 * as perf's throttling would stop it, which makes perf's NMI handler leave the registers alone.
 *
 * A perf that uses the second control register goes by that instead. Its handler follows ours in
 * every NMI and takes any sample that it finds, so there the valid bit must be kept from it.
 */
#include <linux/delay.h>
#include <linux/random.h>
#include <asm/apic.h>

#include "compat.h"
#include "pmu/amd/unit.h"
#include "pmu/lease.h"

#define PMU_NAME     "ibs_op"
#define MAX_PMU_TYPE 128
#define LEASE_PERIOD 0xffff0

/* A tagged op can still retire, and set the valid bit, this long after a stop. */
#define SETTLE_US 50

/* perf gives out PMU types as drivers register, and has no look-up by name. So try each. */
static struct perf_event *create_lease(unsigned int cpu, local_t *stolen)
{
	static u32 known_type;
	u32 type;

	for (type = READ_ONCE(known_type) ?: PERF_TYPE_MAX; type < MAX_PMU_TYPE; type++) {
		struct perf_event_attr attr = { .type = type, .sample_period = LEASE_PERIOD };
		struct perf_event *lease = at_lease_create(&attr, cpu, stolen);

		if (lease == ERR_PTR(-ENOMEM))
			return lease;
		if (IS_ERR(lease))
			continue;
		if (!strcmp(lease->pmu->name, PMU_NAME)) {
			WRITE_ONCE(known_type, type);
			return lease;
		}
		at_lease_release(&lease);
	}
	return ERR_PTR(-ENOENT);
}

/* The kernel routes the interrupt at boot. If that fails on one CPU, it only logs the fact. */
static void check_routing(void *is_routed)
{
	u64 routing;
	u32 entry;

	if (!get_ibs_caps() || rdmsrq_safe(MSR_OP_ROUTING, &routing) || !(routing & ROUTING_VALID))
		return;
	entry = apic->read(LVT_REGISTER(FIELD_GET(ROUTING_LVT_INDEX, routing)));
	*(bool *)is_routed = !(entry & LVT_MASKED) &&
			     FIELD_GET(LVT_DELIVERY, entry) == LVT_DELIVERY_NMI;
}

bool at_ibs_kernel_is_ready(const struct cpu_facts *facts, unsigned int cpu)
{
	bool is_routed = false;

	smp_call_function_single(cpu, check_routing, &is_routed, true);
	return is_routed;
}

/* With a second control register, perf stops the unit there and leaves the enable bit set. */
static int check_idle(struct ibs_unit *unit)
{
	u64 control;

	if (rdmsrq_safe(MSR_OP_CTL, &control))
		return -ENODEV;
	if ((unit->model.capabilities & CAP_CONTROL2) &&
	    rdmsrq_safe(MSR_OP_CTL2, &unit->found_control2))
		return -ENODEV;
	return (control & CTL_ENABLE) && !(unit->found_control2 & CTL2_DISABLE) ? -EBUSY : 0;
}

/* Interrupts are off and the lease is active. Leaves the unit stopped, with no sample in it. */
void at_ibs_park_lease(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);
	struct hw_perf_event *hw = &unit->lease->hw;

	at_sampler_expect_late_nmi(sampler);
	if (!(hw->state & PERF_HES_UPTODATE))
		unit->lease->pmu->stop(unit->lease, PERF_EF_UPDATE);
	/* If perf has throttled the lease, its next tick must not start it again. */
	hw->interrupts = 0;
	at_ibs_clear_control(unit);
	if (!(unit->model.capabilities & CAP_CONTROL2))
		return;
	unit->perf_sets_control2 |= native_rdmsrq(MSR_OP_CTL2) & CTL2_DISABLE;
	/* Such a perf warns when it finds the disable bit clear under a stopped event. */
	if (unit->perf_sets_control2)
		WRITE_ONCE(hw->state, PERF_HES_UPTODATE);
	native_wrmsrq(MSR_OP_CTL2, unit->program.control2);
}

/* The data registers keep the sample for as long as the unit stands still. */
void at_ibs_hold_sample(struct ibs_unit *unit, u64 control)
{
	WRITE_ONCE(unit->held, control | CTL_VALID);
	native_wrmsrq(MSR_OP_CTL, 0);
}

/*
 * An NMI has found no sample, but a running unit could raise one before perf looks. If the disable
 * bit is set already, the NMI has interrupted perf's own stop.
 */
void at_ibs_pause(struct ibs_unit *unit, u64 control)
{
	unit->paused = (control & CTL_ENABLE) && !(native_rdmsrq(MSR_OP_CTL2) & CTL2_DISABLE);
	if (unit->paused)
		native_wrmsrq(MSR_OP_CTL2, unit->program.control2 | CTL2_DISABLE);
}

/* If perf has found a sample in the paused unit, it has only cleared the valid and enable bits. */
void at_ibs_resume(struct ibs_unit *unit)
{
	u64 control = native_rdmsrq(MSR_OP_CTL);

	if (!(control & CTL_ENABLE))
		at_ibs_hold_sample(unit, control);
	native_wrmsrq(MSR_OP_CTL2, unit->program.control2);
	unit->paused = false;
}

static int take_unit(struct sampler *sampler)
{
	struct perf_event *lease = create_lease(sampler->cpu, &sampler->stolen);
	struct ibs_unit *unit = at_ibs_unit(sampler);
	bool held;

	if (IS_ERR(lease))
		return PTR_ERR(lease);
	unit->lease = lease;
	at_lease_enable(lease);
	local_irq_disable();
	held = lease->state == PERF_EVENT_STATE_ACTIVE;
	if (held)
		at_ibs_park_lease(sampler);
	/* What the lease sampled before it was parked was never part of the trace. */
	local_set(&sampler->stolen, 0);
	local_irq_enable();
	if (!held)
		at_lease_release(&unit->lease);
	return held ? 0 : -EBUSY;
}

int at_ibs_acquire(struct sampler *sampler, const struct cpu_facts *facts, struct refusal *refusal)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);
	int error = -ENODEV;

	unit->model = at_ibs_model(facts);
	unit->program = at_ibs_program(unit->model, &sampler->common->config, sampler->plan.period);
	unit->random = get_random_u64();
	/* A busy unit is refused, since the lease would silently starve whoever has it. */
	if (at_ibs_kernel_is_ready(facts, sampler->cpu))
		error = check_idle(unit) ?: take_unit(sampler);
	return error ? at_lease_refuse(refusal, error) : 0;
}

/* A perf that does not know the second control register would inherit our filter in it. */
void at_ibs_release(struct sampler *sampler)
{
	struct ibs_unit *unit = at_ibs_unit(sampler);
	bool is_ours;

	udelay(SETTLE_US);
	local_irq_disable();
	is_ours = !at_lease_is_lost(unit->lease);
	if (is_ours)
		at_ibs_park_lease(sampler);
	if ((unit->model.capabilities & CAP_CONTROL2) && (is_ours || !unit->perf_sets_control2))
		native_wrmsrq(MSR_OP_CTL2, unit->found_control2);
	local_irq_enable();
	at_lease_release(&unit->lease);
}
