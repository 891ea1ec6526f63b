/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside the reader. Opening a trace indexes each CPU's records, whether they are in a recorded
 * file (recorded.c) or in what cat saved (saved.c). From there on both are read alike: a window at
 * a time and checked against the books (lane.c), then put in order (merge.c).
 */
#ifndef ADDRTRACE_READER_H
#define ADDRTRACE_READER_H

#include "lib/file/codec.h"
#include "lib/file/pass.h"
#include "lib/file/facts.h"
#include "lib/file/index.h"
#include "lib/file/sources.h"

#define BATCH_RECORDS 512

G_STATIC_ASSERT(MAX_CHUNK_RECORDS <= ADDRTRACE_MAX_BATCH);

static inline int compare(__u64 a, __u64 b)
{
	return (a > b) - (a < b);
}

/* One CPU's stream, and how far it has been read. */
struct lane {
	__u32 cpu;
	struct addrtrace_stream *stream;
	struct piece_list pieces;
	struct piece closing[2]; /* the last two, which hold the closing records */

	struct piece_cursor cursor;
	struct piece piece;
	__u32 taken; /* from that piece */
	__u64 time; /* of the latest sample */
	union addrtrace_record *window;
	const union addrtrace_record *next;
	const union addrtrace_record *end;
};

struct contender {
	__u64 time;
	struct lane *lane;
};

struct merge {
	struct trace_pass pass;
	bool started;
	size_t window_size;
	union addrtrace_record *windows;
	struct contender *heap; /* the lanes that have records left; in CPU order, a stack */
	size_t nr_left;
	/* In a loose pass: the time of the next sideband entry, and the entries from it on. */
	__u64 fence;
	const struct addrtrace_sideband *ahead;
	size_t nr_ahead;
	size_t nr_same_cpu; /* leading entries of cpus that are equal */
	union addrtrace_record records[BATCH_RECORDS];
	__u32 cpus[MAX_CHUNK_RECORDS];
};

struct sideband {
	GArray *chunks;
	bool sorted; /* by their earliest entry */
	size_t nr_opened;
	__u64 quiet_until; /* no entry is left that is earlier */
	GTree *waiting; /* the undelivered entries of the opened chunks, in time order */
	void *delivered;
	GArray *all;
};

/* Fetches @count records from a piece, skipping @skip. Notes a problem if it returns false. */
typedef bool piece_loader(struct addrtrace_trace *trace, struct piece piece, __u32 skip,
			  union addrtrace_record *records, size_t count);

struct addrtrace_trace {
	struct addrtrace_summary summary;
	struct sources sources;
	struct index index;
	piece_loader *load;
	GPtrArray *lanes; /* by CPU, with gaps */
	__u32 longest_piece;
	struct addrtrace_stream *streams;
	struct merge merge;
	GPtrArray *problems;
	bool cut_reported;

	/* For a recorded file only. */
	struct unpacker *unpacker;
	struct codec *codec;
	struct sideband sideband;
	GStringChunk *strings;
	struct machine_copy machine;
	union addrtrace_record decoded[MAX_CHUNK_RECORDS];
};

/* Notes something wrong, once however often it is met. */
void trace_complain(struct addrtrace_trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool recorded_recognise(const void *first, size_t size);
int recorded_open(struct addrtrace_trace *trace, struct addrtrace_error *error);
/* Lasts until the next chunk is read. Its data is NULL if the chunk is damaged. */
struct remainder recorded_payload(struct addrtrace_trace *trace, __u64 offset);

void sideband_init(struct sideband *sideband);
void sideband_clear(struct sideband *sideband);
void sideband_rewind(struct sideband *sideband);
/* Returns false if the payload is malformed. */
bool sideband_index(struct addrtrace_trace *trace, __u64 offset, struct remainder payload);

bool saved_recognise(const void *first, size_t size);
int saved_open(struct addrtrace_trace *trace, struct addrtrace_error *error);

int lane_add_piece(struct addrtrace_trace *trace, __u32 cpu, struct piece piece,
		   struct addrtrace_error *error);
/* Makes the summary, once every piece has been added. */
void lanes_survey(struct addrtrace_trace *trace);
void lane_rewind(struct lane *lane, union addrtrace_record *window);
/* Moves the window on. At the end of the stream, checks the books and returns false. */
bool lane_refill(struct addrtrace_trace *trace, struct lane *lane);

#endif
