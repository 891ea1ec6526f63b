/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of a run went unsampled, on the CPUs that pass the filter. Nothing makes up for a gap.
 * Thinning is no gap: it leaves fewer samples, whose weights stand for the rest.
 */
#ifndef ADDRTRACE_COVERAGE_H
#define ADDRTRACE_COVERAGE_H

#include "analysis/input.h"

#define THINNING_IS_FAIR "the other samples weigh more, so shares and estimates allow for it"

struct coverage {
	struct addrtrace_books books;
	struct interruptions interruptions;
	__u64 duration;
	/* Each of these three is of the CPU that had most of it. */
	__u64 throttled_ns; /* halted or thinned */
	__u64 halted_ns;
	__u64 thinned_ns;
	__u64 thinned_samples; /* of those that the books call lost */
	bool ring_overflowed; /* without thinning */
	__u64 paused_ns; /* on every CPU */
	bool cut_short;
};

/* After a whole pass that gave its notes to input_note(). */
struct coverage coverage_of(const struct input *input);
/* Likewise for one stream: the part of its throttled time, and of its lost samples. */
__u64 coverage_halted_ns(const struct input *input, const struct addrtrace_stream *stream);
__u64 coverage_thinned_samples(const struct input *input, const struct addrtrace_stream *stream);

/* Of the samples that were written or lost. */
double coverage_percent(const struct coverage *coverage, __u64 samples);
/* Is there a gap that nobody asked for, so that estimates fall short? */
bool coverage_misses_accesses(const struct coverage *coverage);
/* A phrase for each kind of gap that there is, in an array that owns them. */
GPtrArray *coverage_gaps(const struct coverage *coverage);
/* Likewise, to follow the word "Thinned". */
GPtrArray *coverage_thinning(const struct coverage *coverage);

#endif
