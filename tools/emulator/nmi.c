// SPDX-License-Identifier: GPL-2.0
#include "nmi.h"

#include "modes.h"
#include "task.h"

#define LVT_DELIVERY BITS(10, 8)
#define DELIVERY_NMI 4

/* Linux asks the chipset for an NMI's reason only if no handler on the CPU has claimed it. */
#define NMI_REASON_PORT 0x61

/* Distances are in instructions. */
#define LATE_MAX_LOG2	 12
#define SKID_ODDS	 4
#define SKID_LIMIT	 20000
#define SKID_BEYOND_LOG2 8
#define AFTER_STOP_NS	 20000
#define MERGED_ODDS	 16
#define LOST_ODDS	 1024

#define FOREIGN_DISTANCE    20000000
#define EXTRA_NMI_DISTANCE  2000000
#define FOREIGN_SAMPLE_ODDS 1024
#define FOREIGN_STOP_ODDS   16

enum cause {
	CAUSE_PMU = 1 << 0,
	CAUSE_FOREIGN = 1 << 1,
};

enum flight {
	FLIGHT_NONE,
	FLIGHT_COUNTED,
	FLIGHT_UNTIL_RING_CHANGES,
	FLIGHT_UNTIL_SPACE_CHANGES,
};

struct nmi_state {
	enum flight flight;
	uint64_t due; /* instruction */
	uint64_t due_ns; /* or 0 */
	uint64_t origin; /* the ring or the address space that the flight began in */

	uint64_t next_foreign;
	atomic_bool foreign_requested;

	unsigned int latched; /* enum cause */
	unsigned int serving;
	bool in_handler, justified, unclaimed;
	uint64_t entered_at;
} PER_CPU;

static struct nmi_state states[MAX_CPUS];

static void latch(struct cpu *cpu, enum cause cause)
{
	states[cpu->index].latched |= cause;
	if (!qemu_x86_raise_nmi(cpu->hook))
		cpu->stats[STAT_NMIS_MERGED]++;
}

static void land(struct cpu *cpu)
{
	states[cpu->index].flight = FLIGHT_NONE;
	latch(cpu, CAUSE_PMU);
	if (mode_strikes(cpu, MODE_MERGED, MERGED_ODDS))
		latch(cpu, CAUSE_FOREIGN);
}

/* Short distances are as likely as long ones, by order of magnitude. */
static uint64_t some_way_ahead(struct cpu *cpu, unsigned int max_log2)
{
	unsigned int magnitude = 1 + cpu_random_below(cpu, max_log2);

	return cpu->hook->instructions + cpu_random_below(cpu, BIT(magnitude));
}

static uint64_t whereabouts(struct cpu *cpu, enum flight flight)
{
	struct x86_hook_registers registers;

	qemu_x86_registers(cpu->hook, &registers);
	return flight == FLIGHT_UNTIL_RING_CHANGES ? registers.ring : registers.cr3 & ~CR3_ISOLATED;
}

static void take_off(struct cpu *cpu, struct nmi_state *nmi)
{
	if (mode_strikes(cpu, MODE_SKID, SKID_ODDS)) {
		nmi->flight = FLIGHT_UNTIL_RING_CHANGES + cpu_random_below(cpu, 2);
		nmi->origin = whereabouts(cpu, nmi->flight);
		nmi->due = cpu->hook->instructions + SKID_LIMIT;
	} else if (mode_on(MODE_LATE)) {
		nmi->flight = FLIGHT_COUNTED;
		nmi->due = some_way_ahead(cpu, LATE_MAX_LOG2);
	} else {
		land(cpu);
		return;
	}
	nmi->due_ns = cpu->sampling ? 0 : qemu_x86_clock_ns(cpu->hook) + AFTER_STOP_NS;
	cpu->stats[STAT_NMIS_LATE]++;
	cpu_call_next_block(cpu);
}

bool nmi_signal(struct cpu *cpu, uint32_t lvt)
{
	struct nmi_state *nmi = &states[cpu->index];

	if ((lvt & LVT_MASKED) || GET(LVT_DELIVERY, lvt) != DELIVERY_NMI)
		return false;
	if (nmi->flight)
		cpu->stats[STAT_NMIS_MERGED]++;
	else
		take_off(cpu, nmi);
	if (mode_strikes(cpu, MODE_FOREIGN, FOREIGN_SAMPLE_ODDS))
		latch(cpu, CAUSE_FOREIGN);
	return true;
}

bool nmi_goes_astray(struct cpu *cpu)
{
	bool lost = mode_on(MODE_NO_NMI) || mode_strikes(cpu, MODE_LOST, LOST_ODDS);

	cpu->stats[STAT_NMIS_LOST] += lost;
	return lost;
}

void nmi_sampling_stopped(struct cpu *cpu)
{
	struct nmi_state *nmi = &states[cpu->index];

	if (nmi->flight && !nmi->due_ns) {
		nmi->due_ns = qemu_x86_clock_ns(cpu->hook) + AFTER_STOP_NS;
		cpu_call_next_block(cpu);
	}
	if (mode_strikes(cpu, MODE_FOREIGN, FOREIGN_STOP_ODDS))
		latch(cpu, CAUSE_FOREIGN);
}

void nmi_request_foreign(struct cpu *cpu)
{
	states[cpu->index].foreign_requested = true;
	qemu_x86_wake(cpu->hook);
}

static void fly(struct cpu *cpu, struct nmi_state *nmi)
{
	if (nmi->flight != FLIGHT_COUNTED && whereabouts(cpu, nmi->flight) != nmi->origin) {
		nmi->flight = FLIGHT_COUNTED;
		nmi->due = some_way_ahead(cpu, SKID_BEYOND_LOG2);
	}
	if (cpu->hook->instructions > nmi->due ||
	    (nmi->due_ns && qemu_x86_clock_ns(cpu->hook) >= nmi->due_ns))
		land(cpu);
	else
		cpu_call_at(cpu, nmi->flight == FLIGHT_COUNTED && !nmi->due_ns ? nmi->due : 0);
}

static void schedule_foreign(struct cpu *cpu, struct nmi_state *nmi)
{
	uint32_t distance = mode_on(MODE_EXTRA_NMI) ? EXTRA_NMI_DISTANCE : FOREIGN_DISTANCE;
	uint64_t now = cpu->hook->instructions;

	if (now > nmi->next_foreign) {
		if (cpu->sampling)
			latch(cpu, CAUSE_FOREIGN);
		nmi->next_foreign = now + cpu_random_below(cpu, distance);
	}
	cpu_call_at(cpu, nmi->next_foreign);
}

void nmi_block(struct cpu *cpu)
{
	struct nmi_state *nmi = &states[cpu->index];

	if (nmi->flight)
		fly(cpu, nmi);
	if (mode_on(MODE_FOREIGN) || mode_on(MODE_EXTRA_NMI))
		schedule_foreign(cpu, nmi);
}

void nmi_halt(struct cpu *cpu)
{
	if (states[cpu->index].flight)
		land(cpu);
}

void nmi_wake(struct cpu *cpu)
{
	/* The CPU may be halted, and then runs no block that would end a flight. */
	nmi_halt(cpu);
	if (atomic_exchange(&states[cpu->index].foreign_requested, false))
		latch(cpu, CAUSE_FOREIGN);
}

void nmi_reset(struct cpu *cpu)
{
	states[cpu->index] = (struct nmi_state){};
}

void nmi_enter(struct cpu *cpu)
{
	struct nmi_state *nmi = &states[cpu->index];

	nmi->serving = nmi->latched;
	nmi->latched = 0;
	nmi->in_handler = true;
	nmi->justified = false;
	nmi->unclaimed = false;
	nmi->entered_at = cpu->hook->instructions;
	cpu->stats[STAT_NMIS]++;
}

bool nmi_in_handler(const struct cpu *cpu)
{
	return states[cpu->index].in_handler;
}

void nmi_justify(struct cpu *cpu)
{
	states[cpu->index].justified = true;
}

void nmi_port_read(struct cpu *cpu, unsigned int port)
{
	if (port == NMI_REASON_PORT)
		states[cpu->index].unclaimed = true;
}

void nmi_return(struct cpu *cpu)
{
	struct nmi_state *nmi = &states[cpu->index];

	nmi->in_handler = false;
	cpu->stats[STAT_NMI_INSTRUCTIONS] += cpu->hook->instructions - nmi->entered_at;
	if (nmi->serving & CAUSE_PMU) {
		cpu->stats[STAT_PMU_NMIS]++;
		cpu->stats[STAT_PMU_NMIS_UNCLAIMED] += nmi->unclaimed;
	} else if (nmi->serving) {
		cpu->stats[STAT_FOREIGN_NMIS]++;
		cpu->stats[STAT_FOREIGN_NMIS_CLAIMED] += !nmi->unclaimed && !nmi->justified;
	}
}
