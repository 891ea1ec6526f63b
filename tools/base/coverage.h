/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of a run went unsampled, why, and what to change. Nothing makes up for a gap. Thinning
 * is no gap: it leaves fewer samples, whose weights stand for the rest.
 *
 * A stream tells of both in its notes, the records that are not samples. Whoever reads a session or
 * a trace keeps a struct stream_notes for each CPU, and at the end adds them to a struct coverage.
 */
#ifndef ADDRTRACE_COVERAGE_H
#define ADDRTRACE_COVERAGE_H

#include <glib.h>

#include "base/cpus.h"

/* Why samples are missing at some time, from the mildest to the worst. */
enum gap {
	GAP_NONE,
	GAP_THINNED,
	GAP_PAUSED,
	GAP_THROTTLED,
	GAP_LOST,
	GAP_KINDS
};

/* It starts as zeros. */
struct stream_notes {
	struct addrtrace_state state; /* the latest */
	__u8 thinning_causes; /* ADDRTRACE_WEIGHT_* */
	__u8 loss_causes; /* ADDRTRACE_LOST_* */
	bool unavailable; /* the CPU was without a sampling unit at some time */
	__u64 stalls; /* times that the hardware stood still, so that nobody counted the loss */
	__u64 lost_before_ring; /* samples that no larger ring would have saved */
	__u64 halted_ns; /* by throttling */
};

/* It starts as zeros, but for the duration. */
struct coverage {
	__u64 duration;
	struct addrtrace_books books;
	/* Of the samples that the books call lost, those that a ring had no room for: */
	__u64 thinned_samples; /* the others' weights make up for these, */
	__u64 overflowed_samples; /* and nothing does for these. */
	__u8 loss_causes; /* ADDRTRACE_LOST_* */
	__u64 stalls;
	/* Each of these three is of the CPU that had most of it. */
	__u64 throttled_ns; /* halted or thinned */
	__u64 halted_ns;
	__u64 thinned_ns;
	__u64 paused_ns; /* on every CPU */
	unsigned int nr_available; /* CPUs that always had a sampling unit */
	struct cpus unavailable; /* the others */
	enum addrtrace_end end;
};

/* Takes a stream's notes in their order. */
void stream_notes_add(struct stream_notes *notes, const union addrtrace_record *record);
/* Instead, for a loss outside the time that is asked about. The books still count it. */
void stream_notes_count_loss(struct stream_notes *notes, const struct addrtrace_lost *lost);
/*
 * The gap that a LOST record spans, or that a STATE or WEIGHT record begins; that one lasts until
 * the next record of the type. @notes are those of the whole stream.
 */
enum gap stream_notes_gap(const struct stream_notes *notes, const union addrtrace_record *record);

void coverage_add(struct coverage *coverage, unsigned int cpu, const struct stream_notes *notes,
		  const struct addrtrace_books *books);
/* Of the samples that were written or lost. */
double coverage_percent(const struct coverage *coverage, __u64 samples);
/* Is there a gap that nobody asked for, so that estimates fall short? */
bool coverage_misses_accesses(const struct coverage *coverage);

/* The rest is in coverage-words.c. Each array owns its strings. */

const char *gap_name(enum gap gap);
/* A phrase for each kind of gap that there is. */
GPtrArray *coverage_gaps(const struct coverage *coverage);
/* Likewise, to follow the word "Thinned". */
GPtrArray *coverage_thinning(const struct coverage *coverage);
/* Both as sentences, for the user who has just recorded with @config. Pauses need no mention. */
GPtrArray *coverage_advice(const struct coverage *coverage, const struct addrtrace_config *config);

#endif
