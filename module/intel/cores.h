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
#define CORE_TYPE_ATOM	    0x20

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

/* Event codes, umask << 8 | event, that give a data address. Zero where there is none. */
struct pebs_events {
	__u16 loads;
	__u16 stores;
	__u16 load_latency;
	__u16 l1_miss;
	__u16 l2_hit;
	__u16 l2_miss;
	__u16 l3_miss;
	__u16 tlb_miss_loads;
	__u16 tlb_miss_stores;
};

#define CORE_ATOM	 _BITUL(0) /* records the overflowing event itself, not the next */
#define CORE_ONE_COUNTER _BITUL(1) /* a single counter can record addresses */

#define MAX_MODELS 8

struct intel_core {
	const char *name;
	__u32 id; /* CPUID 0x1a EAX, where the core reports it */
	__u8 models[MAX_MODELS]; /* of family 6 */
	__u32 traits;
	__u16 latency_helper; /* an event that must count beside load_latency */
	const struct pebs_events *events;
	const struct pebs_encoding *load_encoding; /* of load_latency */
	const struct pebs_encoding *store_encoding; /* NULL if stores come with no source */
};

/* NULL if the core is not in the table. */
const struct intel_core *intel_core(const struct cpu_facts *facts);

#endif
