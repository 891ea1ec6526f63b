/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core knows of a vendor's sampling unit. */
#ifndef ADDRTRACE_BACKEND_H
#define ADDRTRACE_BACKEND_H

#include "control/refusal.h"
#include "shared/identify.h"

struct sampler;

struct period_limits {
	u32 min;
	u32 max;
	const char *message; /* names both */
};

/* How one CPU would serve a configuration. */
struct plan {
	const char *method;
	const struct period_limits *limits;
	enum addrtrace_unit unit;
	u32 period; /* the mean interval, and so the weight of a sample */
	u32 fields;
	/* What the hardware spends on a sample, which no handler can time. */
	u32 sample_cost_ns;
	bool batched; /* an NMI brings many samples */
	/* Samples in the unit's buffer would be spoilt by a change to the address space. */
	bool needs_stable_mappings;
	bool avoids_idle; /* the unit must not run while the core can fall asleep */
	bool needs_finish; /* finish_interrupt() has work to do */
};

/**
 * struct backend - one vendor's unit
 * @unit_size: of the private state at sampler->unit, which starts zeroed at each @acquire
 * @read_facts: optional. Adds what CPUID does not tell. On its CPU, with interrupts off
 * @plan: pure. Refuses what this CPU cannot give; the core checks the period against the limits
 * @kernel_is_ready: has perf set the unit up on this CPU? May sleep
 * @acquire: take the unit from perf and leave it stopped. On its CPU; may sleep
 * @release: leave the stopped unit as it was found. On its CPU; may sleep
 * @enable: start counting, from where @disable left off
 * @disable: stop counting, and collect what the unit holds
 * @collect: write what the unit holds to the stream, and check that it is still ours
 * @interrupt: say whether this NMI is the unit's, and collect if @may_collect. If not, the NMI
 *             has interrupted one of the other calls, and @collect will follow
 * @finish_interrupt: if the plan needs it, runs in every NMI after the kernel's own handlers
 * @set_period: make this the mean interval from now on. The unit has just been collected
 *
 * The last six run on the unit's CPU with interrupts off, and are the stream's only writer.
 * @disable and @set_period may also follow @interrupt in its NMI.
 */
struct backend {
	size_t unit_size;
	void (*read_facts)(struct cpu_facts *facts);
	int (*plan)(const struct cpu_facts *facts, const struct addrtrace_config *config,
		    struct plan *plan, struct refusal *refusal);
	bool (*kernel_is_ready)(const struct cpu_facts *facts, unsigned int cpu);
	int (*acquire)(struct sampler *sampler, const struct cpu_facts *facts,
		       struct refusal *refusal);
	void (*release)(struct sampler *sampler);
	void (*enable)(struct sampler *sampler);
	void (*disable)(struct sampler *sampler);
	void (*collect)(struct sampler *sampler);
	bool (*interrupt)(struct sampler *sampler, bool may_collect);
	void (*finish_interrupt)(struct sampler *sampler);
	void (*set_period)(struct sampler *sampler, u32 period);
};

static inline int at_refuse_verdict(struct refusal *refusal, enum addrtrace_verdict verdict)
{
	return at_refuse(refusal, -ENODEV, at_identify_explain(verdict)->message);
}

#define at_refuse_unsupported(refusal, attribute, message) \
	at_refuse_setting(refusal, -EOPNOTSUPP, ADDRTRACE_ATTR_##attribute, message)

extern const struct backend at_ibs_backend;
extern const struct backend at_pebs_backend;

#endif
