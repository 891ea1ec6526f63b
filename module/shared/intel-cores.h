/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between Intel cores. To add one, add a row in cores.c. */
#ifndef ADDRTRACE_INTEL_CORES_H
#define ADDRTRACE_INTEL_CORES_H

#include "identify.h"

/* IA32_PERF_CAPABILITIES */
#define PEBS_FORMAT(capabilities) ((unsigned int)((capabilities) >> 8 & 0xf))
#define PEBS_BASELINE		  _BITUL(14) /* records can hold the memory group */

#define FORMAT_FIRST_ADDRESS  1
#define FORMAT_FIRST_EXACT_IP 2
#define FORMAT_FIRST_TSC      3
#define FORMAT_FIRST_ADAPTIVE 4
#define FORMAT_LAST_KNOWN     6
#define FORMAT_ARCHITECTURAL  0xf

/* CPUID 0x1a EAX */
#define CORE_TYPE(id)	    ((id) >> 24)
#define CORE_GENERATION(id) ((id) & (_BITUL(24) - 1))
/* What one data-source code means. */
struct pebs_source {
	__u8 level;
	__u16 flags;
};

/* How to read a record's source and latency words. A zero mask or bit leaves its field alone. */
struct pebs_encoding {
	const struct pebs_source *sources; /* code_mask + 1 of them */
	__u16 code_mask;
	__u16 tlb_miss_bit;
	__u16 locked_bit;
	__u8 latency_shift;
	__u32 latency_mask;
};

/* The events that can give a data address. */
enum pebs_event {
	PEBS_LOADS,
	PEBS_STORES,
	PEBS_LOAD_LATENCY,
	PEBS_L1_MISS,
	PEBS_L2_HIT,
	PEBS_L2_MISS,
	PEBS_L3_MISS,
	PEBS_TLB_MISS_LOADS,
	PEBS_TLB_MISS_STORES,
	PEBS_EVENTS,
	PEBS_NO_EVENT
};

#define CORE_ONE_COUNTER _BITUL(0) /* a single counter can record addresses */

#define MAX_MODELS 8

struct intel_core {
	const char *name;
	__u8 models[MAX_MODELS]; /* of family 6 */
	const __u16 *codes; /* umask << 8 | event, by enum pebs_event; zero where there is none */
	const struct pebs_encoding *load_encoding; /* of PEBS_LOAD_LATENCY */
	const struct pebs_encoding *store_encoding; /* NULL if stores come with no source */
	__u32 id; /* CPUID 0x1a EAX, where the core reports it */
	__u32 traits;
	__u16 latency_helper; /* an event that must count beside PEBS_LOAD_LATENCY */
	/*
	 * The general counters that record the overflowing event itself, so that a reload of -N
	 * gives an interval of N. Any other counter is only armed by its overflow, and gives N + 1.
	 */
	__u16 exact_counters;
};

/* NULL if the core is not in the table. */
const struct intel_core *at_intel_core(const struct cpu_facts *facts);

#endif
