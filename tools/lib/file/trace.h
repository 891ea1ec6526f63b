/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside an open trace. Opening it makes an index (index.c) of each CPU's records, whether they
 * are in a recorded file (recorded.c) or in what cat saved (saved.c). From there on both are read
 * alike: in time order (merge.c), or CPU after CPU on any number of threads (parallel.c). Either
 * way each stream is checked against its books (audit.c).
 */
#ifndef ADDRTRACE_FILE_TRACE_H
#define ADDRTRACE_FILE_TRACE_H

#include <addrtrace/parallel.h>

#include "lib/file/codec.h"
#include "lib/file/facts.h"
#include "lib/file/sources.h"

#define NO_CPU (-1)

G_STATIC_ASSERT(MAX_CHUNK_RECORDS <= ADDRTRACE_MAX_BATCH);

static inline int compare(__u64 a, __u64 b)
{
	return (a > b) - (a < b);
}

/* A chunk, or as many records of a file that cat saved. */
struct piece {
	__u64 offset;
	__u32 count;
	__u32 source;
};

struct stream {
	__u32 cpu;
	struct addrtrace_stream *summary;
	GArray *pieces;
	/* How far the pass has got. */
	__u64 time; /* of the latest sample */
	bool after_damage;
};

/* One thread's working space for reading chunks. */
struct decoder {
	struct unpacker *unpacker;
	struct codec *codec;
	union addrtrace_record *whole; /* for a chunk of which only a part is wanted */
};

/* What differs between a recorded file and files that cat saved. */
struct container {
	/* Fetches @count records of a piece, skipping @skip. Any thread may call it. */
	bool (*load)(struct addrtrace_trace *trace, struct decoder *decoder, struct piece piece,
		     __u32 skip, union addrtrace_record *records, size_t count);
	/* Notes that a load has failed, leaving @code in errno. */
	void (*complain)(struct addrtrace_trace *trace, __u32 cpu, struct piece piece, int code);
};

struct addrtrace_trace {
	struct addrtrace_summary summary;
	struct sources sources;
	const struct container *container;
	struct decoder decoder; /* for all but the readers */
	GPtrArray *problems;
	bool cut_reported;

	GPtrArray *streams; /* by CPU, with gaps, until the index is finished */
	size_t nr_pieces;
	__u32 longest_piece;

	struct addrtrace_pass pass;
	struct merge *merge; /* made by the pass's first addrtrace_trace_next() */
	struct schedule *schedule;

	/* For a recorded file only. */
	__u64 unpacked_size; /* counted against the limit on expansion */
	struct sideband *sideband;
	struct machine_copy machine;
	GPtrArray *embedded;
	__u64 embedded_size; /* once they are unpacked */
	__u64 embedded_end; /* an offset, or 0 if there are none */
	bool past_embedded; /* they come before all other chunks */
};

static inline struct stream *stream_at(const struct addrtrace_trace *trace, size_t index)
{
	return trace->streams->pdata[index];
}

static inline struct piece piece_at(const struct stream *stream, size_t index)
{
	return g_array_index(stream->pieces, struct piece, index);
}

/* How many records of each stream a merge by time keeps decoded. */
static inline size_t window_size(const struct addrtrace_trace *trace)
{
	return CLAMP(MERGE_RECORDS / MAX(trace->summary.nr_streams, 1), 1,
		     MAX(trace->longest_piece, 1));
}

/* trace.c. Notes something wrong, once however often it is met. */
void trace_complain(struct addrtrace_trace *trace, enum addrtrace_problem_code code, int cpu,
		    const char *format, ...) G_GNUC_PRINTF(4, 5);

/* recorded.c */
bool recorded_recognise(const void *first, size_t size);
int recorded_open(struct addrtrace_trace *trace, struct addrtrace_error *error);
/* Lasts until the next chunk is read. Its data is NULL if the chunk is damaged. */
struct remainder recorded_payload(struct addrtrace_trace *trace, __u64 offset);
/* These two return false if the chunk is damaged. Any thread may call them. */
bool recorded_header(struct addrtrace_trace *trace, __u64 offset, struct chunk_header *header);
bool recorded_open_payload(struct addrtrace_trace *trace, struct unpacker *unpacker, __u64 offset,
			   size_t max_size, struct unpacked *payload);
void decoder_clear(struct decoder *decoder);

/* embedded.c. It takes a chunk of kind CHUNK_FILE or CHUNK_CONTENT. */
int embedded_index(struct addrtrace_trace *trace, __u64 offset, const struct chunk_header *header,
		   struct addrtrace_error *error);

/* saved.c */
bool saved_recognise(const void *first, size_t size);
int saved_open(struct addrtrace_trace *trace, struct addrtrace_error *error);

/* sideband.c */
struct sideband *sideband_new(void);
void sideband_free(struct sideband *sideband);
void sideband_rewind(struct sideband *sideband);
/* Returns false if the payload is malformed. */
bool sideband_index(struct addrtrace_trace *trace, __u64 offset, struct remainder payload);

/* index.c */
int index_add(struct addrtrace_trace *trace, __u32 cpu, struct piece piece,
	      struct addrtrace_error *error);
/* Makes the summary, once every piece has been added. */
void index_finish(struct addrtrace_trace *trace);
void index_free(struct addrtrace_trace *trace);

/* audit.c. What can be learnt of some records without those before them, and so in parallel. */
struct digest {
	const union addrtrace_record *records;
	size_t count;
	size_t nr_samples;
	__u64 first_time; /* of the samples */
	__u64 last_time;
	bool backwards;
	size_t nr_notes;
	__u16 notes[MAX_CHUNK_RECORDS]; /* where they are among the records */
};

void digest_records(struct digest *digest, const union addrtrace_record *records, size_t count);
/* The rest are called in the order of each stream. */
void audit_begin(struct stream *stream);
/* Returns how many leading records to skip: attachments whose sample was lost to damage. */
size_t audit_records(struct addrtrace_trace *trace, struct stream *stream,
		     const struct digest *digest);
void audit_failed_load(struct addrtrace_trace *trace, struct stream *stream, struct piece piece,
		       int code);
void audit_end(struct addrtrace_trace *trace, const struct stream *stream);

/* merge.c */
void merge_free(struct merge *merge);

/* parallel.c */
struct schedule *schedule_new(void);
void schedule_free(struct schedule *schedule);

#endif
