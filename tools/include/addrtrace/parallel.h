/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a trace on several threads. After addrtrace_trace_start_pass(), each of them does:
 *
 *	reader = addrtrace_reader_new(trace);
 *	while ((run = addrtrace_reader_next(reader)))
 *		use(run->cpu, run->weigher, run->records, run->count);
 *	addrtrace_reader_free(reader);
 *
 * The runs, the order of the notes and the problems are the same on any number of threads.
 */
#ifndef ADDRTRACE_PARALLEL_H
#define ADDRTRACE_PARALLEL_H

#include "records.h"
#include "trace.h"
#include "weights.h"

#define ADDRTRACE_MAX_RUN (ADDRTRACE_MAX_BATCH + 1 + ADDRTRACE_MAX_ATTACHMENTS)

/* Consecutive records of one CPU, of every type. A sample is never parted from its attachments. */
struct addrtrace_run {
	const union addrtrace_record *records;
	size_t count; /* 1 to ADDRTRACE_MAX_RUN */
	__u32 cpu;
	__u64 position; /* how many records the pass has before these */
	/* Before the first record. A stream without its START begins with another's weight. */
	struct addrtrace_weigher weigher;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* For one thread at a time. It costs about 2 MB, and serves any number of passes. */
struct addrtrace_reader;

struct addrtrace_reader *addrtrace_reader_new(struct addrtrace_trace *trace);
void addrtrace_reader_free(struct addrtrace_reader *reader);

/*
 * Takes the next run of the pass, or returns NULL at its end. The pass goes through the streams in
 * order of CPU. A run lasts until the reader's next call. While any reader is in this call, use
 * nothing else of the trace but its summary, less the streams' @seen.
 */
const struct addrtrace_run *addrtrace_reader_next(struct addrtrace_reader *reader);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
