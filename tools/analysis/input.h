/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file or a live session, and a filter. Views get its samples from the driver. To read all that
 * passes of a file, one record after another:
 *
 *	input_start(&input, ADDRTRACE_ORDER_TIME, ADDRTRACE_OMIT_NOTHING);
 *	while (input_next(&input, &batch))
 *		...
 */
#ifndef ADDRTRACE_INPUT_H
#define ADDRTRACE_INPUT_H

#include <addrtrace/weights.h>

#include "analysis/filter.h"
#include "analysis/source.h"
#include "base/coverage.h"

/* What the sum of some samples' weights is. */
enum estimate {
	ESTIMATE_ACCESSES,
	ESTIMATE_LOWER_BOUND,
	ESTIMATE_NONE, /* good for shares alone */
	ESTIMATE_KINDS
};

struct live;

struct input {
	const struct source_type *source_type;
	void *source;
	struct addrtrace_trace *trace; /* the same, if it is a file; else NULL */
	const struct addrtrace_summary *summary;
	const char *name; /* of the first file */
	struct filter filter;
	/* If set, is told how far a pass has come, and at its end that all is done. */
	void (*progress)(__u64 done, __u64 total);
	__u64 undecided; /* samples that the latest pass dropped for too vague an op or level */
	bool any_sample; /* passed the filter in the latest pass */
	struct stream_notes *notes; /* by CPU, of the latest pass */
	bool by_detail; /* a filter drops the loads that lack detail, so detail samples count */
	/* The rest is input.c's. */
	struct addrtrace_weigher *weighers; /* by CPU */
	__u64 nr_read;
	struct kept_records *kept;
	bool kept_sample;
};

/* Also fails if the filter looks at something that was not recorded. */
int input_open(struct input *input, const char *const *paths, size_t nr_paths,
	       const struct filter *filter, struct addrtrace_error *error);
/* The session stays the caller's. */
void input_open_live(struct input *input, struct live *live, const struct filter *filter);
void input_close(struct input *input);

/* A stream that has the session's settings, or NULL if damage took them all. */
const struct addrtrace_stream *input_settings(const struct input *input);
/* The stream's own settings or, if damage took them, another's. With none left, the weight is 0. */
const struct addrtrace_start *input_start_of(const struct input *input,
					     const struct addrtrace_stream *stream);
/*
 * The CPUs of a hybrid may differ in what their weights add up to, and unlike sums must not be
 * added. Returns the kind that has most of the samples, among the CPUs that pass the filter, and
 * sets @unlike to those that have samples of another kind.
 */
enum estimate input_estimate(const struct input *input, struct cpus *unlike);
/* ADDRTRACE_FIELD_*: what was recorded on any CPU. */
__u32 input_fields(const struct input *input);
/*
 * Fails unless one of @fields was recorded, saying that @purpose ("--by level") needs it and how to
 * record it.
 */
int input_require(const struct input *input, __u32 fields, const char *purpose,
		  struct addrtrace_error *error);

/* For the driver. The note handler of @pass must call input_book_note(). */
void input_start_pass(struct input *input, struct addrtrace_pass pass);
/* Adds a note to those of its CPU. Returns whether it passes the filter. */
bool input_book_note(struct input *input, __u32 cpu, const union addrtrace_record *record);
/* Sets the weigher of each CPU as it is at the start of a file. */
void input_first_weighers(const struct input *input, struct addrtrace_weigher *weighers);

/* Begins a pass over a file, for input_next(); there may be several. */
void input_start(struct input *input, enum addrtrace_order order, enum addrtrace_omission omit);
/* Gives records of every type that pass the filters, at least one, or returns false at the end. */
bool input_next(struct input *input, struct addrtrace_batch *batch);
/* Takes a record that is no sample. The caller meets those anyway, so no loop here looks. */
void input_note(struct input *input, __u32 cpu, const union addrtrace_record *record);

/* As in weights.h, once input_note() has had the notes before the sample. 0 if it is not known. */
static inline __u64 input_detail_weight(const struct input *input, __u32 cpu,
					const struct addrtrace_sample *sample)
{
	return addrtrace_detail_weight_of(&input->weighers[cpu], sample);
}

/* Likewise, for totals and shares. */
static inline __u64 input_weight(const struct input *input, __u32 cpu,
				 const struct addrtrace_sample *sample)
{
	if (input->by_detail)
		return input_detail_weight(input, cpu, sample);
	return addrtrace_weight_of(&input->weighers[cpu], sample);
}

/* How many samples the pass has met, before the filters. */
__u64 input_samples(const struct input *input);
/* Of a stream that is cut off, what the pass saw. */
struct addrtrace_books stream_books(const struct addrtrace_stream *stream);
/* Of the CPUs that pass the filter, after a whole pass. */
struct coverage input_coverage(const struct input *input);

#endif
