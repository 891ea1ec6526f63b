/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample stands for. That changes within a stream, so keep a zeroed weigher for each CPU and
 * show it that CPU's other records, whether they come from a session or from a file:
 *
 *	if (record->type == ADDRTRACE_RECORD_SAMPLE)
 *		accesses += addrtrace_weight_of(&weighers[cpu], &record->sample);
 *	else
 *		addrtrace_weigher_update(&weighers[cpu], record);
 */
#ifndef ADDRTRACE_WEIGHTS_H
#define ADDRTRACE_WEIGHTS_H

#include <linux/addrtrace.h>
#include <stdbool.h>

/* The weights are 0 while they are not known, which happens only if damage took the START. */
struct addrtrace_weigher {
	__u64 weight;
	__u64 detail_weight;
	bool has_detail; /* the levels of loads come from detail samples */
};

/* No sample stands for hours of a CPU's work. Files that cat saved have no checksum to say so. */
static inline bool addrtrace_weight_is_sound(const struct addrtrace_weight *record)
{
	return (record->weight | record->detail_weight) >> 48 == 0;
}

static inline void addrtrace_weigher_update(struct addrtrace_weigher *weigher,
					    const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_WEIGHT && addrtrace_weight_is_sound(&record->weight)) {
		weigher->weight = record->weight.weight;
		weigher->detail_weight = record->weight.detail_weight;
	} else if (record->type == ADDRTRACE_RECORD_START && !weigher->weight) {
		/* A later START means that another reader took over, which changes no weight. */
		weigher->weight = record->start.weight;
		weigher->detail_weight = record->start.weight;
		weigher->has_detail = record->start.fields & ADDRTRACE_FIELD_DETAIL;
	}
}

/* For totals and shares. It is 0 for a detail sample, whose load the other samples have counted. */
static inline __u64 addrtrace_weight_of(const struct addrtrace_weigher *weigher,
					const struct addrtrace_sample *sample)
{
	return sample->flags & ADDRTRACE_SAMPLE_DETAIL ? 0 : weigher->weight;
}

/* Is it a load that leaves level, latency, TLB and HitM to the stream's detail samples? */
static inline bool addrtrace_lacks_detail(const struct addrtrace_weigher *weigher,
					  const struct addrtrace_sample *sample)
{
	return weigher->has_detail &&
	       !(sample->flags & (ADDRTRACE_SAMPLE_DETAIL | ADDRTRACE_SAMPLE_STORE));
}

/* For anything by those four. In a stream without detail samples, the two weights are the same. */
static inline __u64 addrtrace_detail_weight_of(const struct addrtrace_weigher *weigher,
					       const struct addrtrace_sample *sample)
{
	if (sample->flags & ADDRTRACE_SAMPLE_DETAIL)
		return weigher->detail_weight;
	return addrtrace_lacks_detail(weigher, sample) ? 0 : weigher->weight;
}

#endif
