/* SPDX-License-Identifier: GPL-2.0 */
/* Steps through one CPU's stream and that CPU's lines of the log, side by side. */
#ifndef MATCH_LOG_WALK_H
#define MATCH_LOG_WALK_H

#include "expect.h"

/* Sums over all CPUs. Some things can be judged only by how often they happen. */
struct tally {
	__u64 matched;
	__u64 kernel; /* of those */
	__u64 hitm;
	__u64 remote;
	__u64 punctual; /* dated close to the truth */
	__u64 switching; /* kernel samples that went to another task than the current one */
	__u64 paddr_absent; /* the lookup found nothing */
	__u64 paddr_stale; /* it found what had been mapped since */
	__u64 lost;
	__u64 invalid;
	__u64 gaps; /* samples that a full hardware buffer dropped */
	__u64 halts;
};

struct walk {
	const struct addrtrace_stream *stream;
	struct tally *tally;
	bool remapping; /* other CPUs change the mappings that this one looks up */
	const struct truth *next, *end;
	const struct truth *awaiting_raw;
	__u64 time;
	__u8 halted;

	/* Since the last sample. */
	__u64 announced_lost;
	__u64 announced_since;
	__u8 announced_causes;

	__u64 taken, written, lost;
	__u64 least_invalid, most_invalid;
};

/* These exit at the first fault, saying what it is. */
void walk_record(struct walk *walk, const union addrtrace_record *record);
void walk_finish(struct walk *walk);

#endif
