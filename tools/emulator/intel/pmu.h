/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's core PMU with PEBS. */
#ifndef EMULATOR_PMU_H
#define EMULATOR_PMU_H

#include "../log.h"

#define GENERAL_COUNTERS 8
#define FIXED_COUNTERS	 4
#define COUNTERS	 (GENERAL_COUNTERS + FIXED_COUNTERS)
#define COUNTER_MASK	 BITS(47, 0)

/* In the global registers, fixed counter n has this bit plus n. */
#define FIRST_FIXED_BIT	   32
#define STATUS_THRESHOLD   BIT(62)
#define PEBS_PRECISE_STORE BIT(63)

/* What each record format brought. */
#define FIRST_EVENTING_IP_FORMAT  2
#define FIRST_TSC_FORMAT	  3
#define FIRST_EXACT_STATUS_FORMAT 3
#define FIRST_ADAPTIVE_FORMAT	  4

#define FIXED_FIELD_BITS 4

#define SELECT_EVENT	 BITS(15, 0)
#define SELECT_USER	 BIT(16)
#define SELECT_KERNEL	 BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ENABLE	 BIT(22)
#define SELECT_ADAPTIVE	 BIT(34)

enum event_kind {
	EVENT_LOADS,
	EVENT_STORES,
	EVENT_LOADS_AND_STORES,
	EVENT_LOAD_LATENCY,
	EVENT_STORE_LATENCY,
	EVENT_PRECISE_STORE,
	EVENT_L1_HIT,
	EVENT_L1_MISS,
	EVENT_L2_HIT,
	EVENT_L2_MISS,
	EVENT_L3_HIT,
	EVENT_L3_MISS,
	EVENT_LOAD_WALK,
	EVENT_STORE_WALK,
};

struct event {
	uint16_t code; /* umask and event; 0 ends a table */
	uint8_t counters; /* those that can sample it */
	enum event_kind kind;
	bool no_address;
};

/* The codes of the data-source word. */
struct sources {
	uint8_t l1, l2, l3, hitm, remote_hitm, dram, remote_dram, uncached;
	uint8_t walk_bit, locked_bit;
};

struct core {
	unsigned int general, fixed;
	const struct event *events[2]; /* the first match wins */
	const struct sources *sources;
	bool split_latency;
	bool needs_auxiliary;
	bool can_force_abort; /* TSX and counter 3 exclude each other, and an MSR chooses */
	bool no_store_status; /* plain stores do not say whether they hit */
	uint8_t precise_distribution; /* the general counters that record the overflowing event */
	uint8_t hybrid_type;
};

struct processor {
	const char *name;
	unsigned int version;
	unsigned int format;
	const struct core *even, *odd; /* odd CPUs have their own core only on a hybrid */
};

enum clock {
	CLOCK_NONE,
	CLOCK_CYCLES,
	CLOCK_INSTRUCTIONS,
};

struct counter {
	unsigned int bit;
	uint64_t value;
	uint64_t select; /* for a fixed counter, its equivalent */

	/* It counts either a clock or a memory event, or nothing. */
	enum clock clock;
	uint64_t clock_reading; /* when value was true */
	const struct event *event;

	bool running;
	bool precise;
	bool armed; /* has overflowed, and its next event makes a record */
	bool blocked; /* armed, and has met a full buffer */
};

struct pmu {
	const struct core *core;
	struct counter counters[COUNTERS];
	unsigned int watchers; /* a bit for each running counter of a memory event */
	unsigned int tickers; /* and of a clock */

	uint64_t fixed_control, global_control, status;
	uint64_t pebs_enable, data_config, latency_threshold, ds_area;
	uint64_t capabilities, misc_enable, debug_control, offcore[2], frontend, metrics;
	uint64_t force_abort;

	uint64_t withheld; /* status bits whose interrupt a hostile mode keeps back */
	uint64_t withheld_until_ns;
} PER_CPU;

extern const struct processor *processor;
extern struct pmu pmus[MAX_CPUS];

/* profiles.c */
bool intel_select(const char *name);
const struct core *intel_core(const struct cpu *cpu);
void intel_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out);
uint64_t intel_capabilities(void);

/* counters.c */
void counters_settle(struct cpu *cpu);
/* Settles, and asks to be called again at the next overflow. */
void counters_review(struct cpu *cpu);
/* After any change to the registers. */
void counters_configure(struct cpu *cpu);
void counters_block(struct cpu *cpu, unsigned int count);
void counters_access(struct cpu *cpu, const struct x86_hook_access *access, struct outcome outcome);

/* pmi.c */
void pmi_raise(struct cpu *cpu);
/* Keeps back the interrupt for a status bit, until pmi_raise(), pmi_release() or a time limit. */
void pmi_withhold(struct cpu *cpu, uint64_t status);
void pmi_release(struct cpu *cpu);
void pmi_review(struct cpu *cpu);

/* pebs.c: makes one record of @sample's op for the counters in @group, a bit for each index. */
void pebs_assist(struct cpu *cpu, unsigned int group, struct sample *sample);

/* record.c: returns the size, and says in @sample what is valid. */
#define RECORD_MAX_WORDS 1024
size_t record_build(struct cpu *cpu, unsigned int group, const struct op *op,
		    const struct x86_hook_registers *registers, struct sample *sample,
		    uint64_t *words);

/* Takes the lowest counter out of @group; NULL when none is left. */
static inline struct counter *take_counter(struct pmu *pmu, unsigned int *group)
{
	unsigned int index;

	if (!*group)
		return NULL;
	index = __builtin_ctz(*group);
	*group &= *group - 1;
	return &pmu->counters[index];
}

#endif
