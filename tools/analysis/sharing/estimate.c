// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/contention.h"
#include "analysis/sharing/estimate.h"
#include "analysis/views/shortlist.h"

#define CPU_BITS 11

/* A line that only changes hands still ranks above one that does so less. */
#define HANDOVER_WEIGHT (1.0F / 1024)

struct __attribute__((may_alias)) rough_line {
	struct key key;
	float conflict_weight;
	__u16 thread; /* the low bits of the holder's serial, and of its CPU */
	__u16 cpu : CPU_BITS;
	__u16 held : 1;
	__u16 wrote : 1;
	__u16 pending : 1;
	__u16 written : 1;
	__u16 moved : 1;
};

G_STATIC_ASSERT(sizeof(struct rough_line) == sizeof(struct candidate));

/*
 * A rough turns_add(). There is no room for a pending conflict's weight, so it is added at once
 * and taken back if the holder is sampled again. Without branches: which thread comes next, and
 * whether it writes, is a coin toss.
 */
static inline ALWAYS_INLINE void count_roughly(struct rough_line *line, const struct access *access,
					       struct evidence evidence)
{
	const struct addrtrace_sample *sample = access->sample;
	__u16 thread = access->thread->serial, cpu = access->cpu % (1 << CPU_BITS);
	bool taken = line->held & (line->thread != thread) & (line->cpu != cpu);
	bool writes = sample_writes(sample),
	     proven = evidence.hitm_is_write & sample_is_hitm(sample);
	bool conflicts = evidence.exact_times ? taken & (writes | line->wrote) :
						(taken | line->moved) & writes;
	__s64 weight = (conflicts - (line->pending & !taken)) * access->weight +
		       proven * access->detail_weight;

	line->conflict_weight += (float)weight + HANDOVER_WEIGHT * (float)taken;
	line->moved |= taken;
	line->written |= writes | proven;
	if (G_UNLIKELY(!access->weight) && line->held)
		return;
	line->thread = thread;
	line->cpu = cpu;
	line->held = true;
	line->wrote = writes;
	line->pending = evidence.exact_times & conflicts & !sample_fetches(sample);
}

static inline ALWAYS_INLINE void count_all(void *const *lines, const struct access *const *accesses,
					   size_t count, struct evidence evidence)
{
	for (size_t i = 0; i < count; i++)
		count_roughly(lines[i], accesses[i], evidence);
}

/* Each kind of evidence gets a loop that is compiled for it. */
void estimates_add(void *const *candidates, const struct access *const *accesses, size_t count,
		   struct evidence evidence)
{
	if (!evidence.exact_times)
		count_all(candidates, accesses, count, (struct evidence){ .hitm_is_write = true });
	else if (evidence.hitm_is_write)
		count_all(candidates, accesses, count,
			  (struct evidence){ .exact_times = true, .hitm_is_write = true });
	else
		count_all(candidates, accesses, count, (struct evidence){ .exact_times = true });
}

__u64 estimate_score(const void *entry)
{
	const struct rough_line *line = entry;
	float score = line->conflict_weight / HANDOVER_WEIGHT;

	return line->moved && line->written ? (__u64)CLAMP(score, 1, MAX_SCORE) : 0;
}
