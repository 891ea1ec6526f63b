/* SPDX-License-Identifier: GPL-2.0 */
/* A trace in another program's format. A new format is a writer and a row in export.c. */
#ifndef ADDRTRACE_EXPORT_H
#define ADDRTRACE_EXPORT_H

#include "analysis/driver.h"
#include "output/sink.h"

struct exporter;
struct reference;

/* Makes one pass over the input. */
typedef void export_writer(struct exporter *export);
/* Appends one access to a line, as a simulator reads it. */
typedef char *reference_writer(char *at, const struct reference *reference);

struct export_format {
	const char *name;
	export_writer *write;
	reference_writer *put_reference; /* only for a simulator */
	bool binary;
	bool holds_gaps; /* of every kind */
	bool names_threads;
	bool names_remaps; /* says what mremap() has moved, which its sideband entry does not */
};

struct exporter {
	const struct export_format *format;
	struct input *input;
	bool physical; /* give a simulator physical addresses */
	struct driver *driver; /* of the same input, to name code and data; else NULL */
	struct names *names; /* these two if the format needs them for this trace */
	struct names_cache *cache;
	struct sink *sink;
	/* Of the samples that a simulator was to get: */
	__u64 nr_written;
	__u64 nr_without_paddr; /* left out */
	__u64 nr_without_op; /* written as loads */
};

/* NULL past the last. */
const struct export_format *export_format_at(unsigned int index);
/* Set the first four members before, and the sink after: only this can refuse a trace. */
int export_prepare(struct exporter *export, struct addrtrace_error *error);
void export_clear(struct exporter *export);
/* After it is written: sentences on what the export lacks, in an array that owns them. */
GPtrArray *export_caveats(const struct exporter *export);

/* For the writers. Like input_next(), but it also ends once the output has failed. */
static inline bool export_next(struct exporter *export, struct addrtrace_batch *batch)
{
	return !export->sink->error && input_next(export->input, batch);
}

export_writer export_csv, export_jsonl, export_raw, export_perf, export_accesses;
reference_writer put_dinero, put_ramulator, put_ramulator2, put_dramsim3, put_lackey;

#endif
