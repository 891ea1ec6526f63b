/* SPDX-License-Identifier: GPL-2.0 */
/* From a PEBS record to a sample. Touches no hardware; inline because it runs for every record. */
#ifndef ADDRTRACE_INTEL_DECODE_H
#define ADDRTRACE_INTEL_DECODE_H

#include <linux/limits.h>
#include <linux/minmax.h>

#include "shared/intel-cores.h"

/* Where a format keeps what we need, in 64-bit words. */
struct pebs_layout {
	u8 words;
	u8 ip;
	u8 counters;
	u8 tsc; /* zero if it has none */
	u8 memory; /* the first of the three below */
	bool adaptive; /* word 0 ends with the record's size */
};

enum {
	MEMORY_ADDRESS,
	MEMORY_SOURCE,
	MEMORY_LATENCY
};

#define ADAPTIVE_SIZE_SHIFT 48

/* What the records of one event mean. Words that the event does not define hold anything. */
struct pebs_decoder {
	struct pebs_encoding encoding;
	u16 flags; /* that the event itself implies */
};

static __always_inline void pebs_decode_details(const struct pebs_encoding *encoding,
						const u64 *memory, struct addrtrace_sample *sample)
{
	u32 latency = memory[MEMORY_LATENCY] >> encoding->latency_shift & encoding->latency_mask;

	sample->latency = min_t(u32, latency, U16_MAX);
	if (memory[MEMORY_SOURCE] & encoding->tlb_miss_bit)
		sample->flags |= ADDRTRACE_SAMPLE_TLB_MISS;
	if (memory[MEMORY_SOURCE] & encoding->locked_bit)
		sample->flags |= ADDRTRACE_SAMPLE_LOCKED;
}

/* Fills all but time, task and physical address. */
static __always_inline struct addrtrace_sample at_pebs_decode(const struct pebs_layout *layout,
							      const struct pebs_decoder *decoder,
							      const u64 *record)
{
	const struct pebs_encoding *encoding = &decoder->encoding;
	const u64 *memory = record + layout->memory;
	const struct pebs_source *source =
		&encoding->sources[memory[MEMORY_SOURCE] & encoding->code_mask];
	struct addrtrace_sample sample = {
		.type = ADDRTRACE_RECORD_SAMPLE,
		.level = source->level,
		.flags = decoder->flags | source->flags,
		.ip = record[layout->ip],
		.vaddr = memory[MEMORY_ADDRESS],
	};

	/* Plain events have neither, and no TLB bit either. */
	if (sample.flags & (ADDRTRACE_SAMPLE_HAS_LATENCY | ADDRTRACE_SAMPLE_HAS_LOCKED))
		pebs_decode_details(encoding, memory, &sample);
	return sample;
}

#endif
