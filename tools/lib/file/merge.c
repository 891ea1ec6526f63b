// SPDX-License-Identifier: GPL-2.0
/* Delivers batches on one thread: the streams merged by time, or one after another. */
#include <errno.h>

#include "lib/file/trace.h"

#define MERGED_BATCH 512

/* A place in one stream, with a window of the records from there on. */
struct cursor {
	const union addrtrace_record *next;
	const union addrtrace_record *end;
	__u32 cpu;
	__u32 taken; /* from the piece */
	size_t piece;
	struct stream *stream;
	union addrtrace_record *window;
};

struct heap_entry {
	__u64 time;
	struct cursor *cursor;
};

struct merge {
	/* In time order. */
	size_t window_size;
	union addrtrace_record *windows;
	struct cursor *cursors;
	struct heap_entry *heap; /* the cursors that have records left, the earliest first */
	size_t nr_left;
	struct digest digest;
	union addrtrace_record records[MERGED_BATCH + ADDRTRACE_MAX_ATTACHMENTS];
	/* In CPU order. */
	struct addrtrace_reader *reader;
	struct cursor run; /* what is left of the reader's */

	size_t nr_same_cpu; /* leading entries of cpus that are equal */
	__u32 cpus[ADDRTRACE_MAX_BATCH];
};

/* Moves the window on. Returns false at the end of the stream. */
static bool refill(struct addrtrace_trace *trace, struct cursor *cursor)
{
	struct merge *merge = trace->merge;
	struct stream *stream = cursor->stream;

	while (cursor->piece < stream->pieces->len) {
		struct piece piece = piece_at(stream, cursor->piece);
		size_t count = MIN(piece.count - cursor->taken, merge->window_size);

		if (trace->container->load(trace, &trace->decoder, piece, cursor->taken,
					   cursor->window, count)) {
			digest_records(&merge->digest, cursor->window, count);
			cursor->next = cursor->window +
				       audit_records(trace, stream, &merge->digest);
			cursor->end = cursor->window + count;
			cursor->taken += count;
		} else {
			audit_failed_load(trace, stream, piece, errno);
			cursor->taken = piece.count;
		}
		if (cursor->taken == piece.count) {
			cursor->piece++;
			cursor->taken = 0;
		}
		if (cursor->next != cursor->end)
			return true;
	}
	audit_end(trace, stream);
	return false;
}

static inline bool has_records(struct addrtrace_trace *trace, struct cursor *cursor)
{
	return G_LIKELY(cursor->next != cursor->end) || refill(trace, cursor);
}

/* An attachment, or a record that has no time, is due at once. */
static inline struct heap_entry entry_of(struct cursor *cursor)
{
	const union addrtrace_record *record = cursor->next;

	if (G_LIKELY(record->type == ADDRTRACE_RECORD_SAMPLE))
		return (struct heap_entry){ record->sample.time, cursor };
	if (addrtrace_is_attachment(record) || !record_has_time(record))
		return (struct heap_entry){ 0, cursor };
	return (struct heap_entry){ record->sample.time, cursor };
}

/* Puts @moved at or below @hole. */
static inline void sift_down(struct heap_entry *heap, size_t count, size_t hole,
			     struct heap_entry moved)
{
	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && heap[child + 1].time < heap[child].time;
		if (moved.time <= heap[child].time)
			break;
		heap[hole] = heap[child];
	}
	heap[hole] = moved;
}

static void fill_heap(struct addrtrace_trace *trace)
{
	size_t nr_streams = trace->summary.nr_streams;
	struct merge *merge = trace->merge;

	merge->window_size = window_size(trace);
	merge->windows = g_new(union addrtrace_record, nr_streams * merge->window_size);
	merge->cursors = g_new0(struct cursor, nr_streams);
	merge->heap = g_new(struct heap_entry, nr_streams);
	for (size_t i = 0; i < nr_streams; i++) {
		struct cursor *cursor = &merge->cursors[i];

		cursor->stream = stream_at(trace, i);
		cursor->cpu = cursor->stream->cpu;
		cursor->window = merge->windows + i * merge->window_size;
		if (refill(trace, cursor))
			merge->heap[merge->nr_left++] = entry_of(cursor);
	}
	for (size_t i = merge->nr_left / 2; i--;)
		sift_down(merge->heap, merge->nr_left, i, merge->heap[i]);
}

static void merge_start(struct addrtrace_trace *trace)
{
	trace->merge = g_new0(struct merge, 1);
	if (trace->pass.order == ADDRTRACE_ORDER_CPU)
		trace->merge->reader = addrtrace_reader_new(trace);
	else
		fill_heap(trace);
}

void merge_free(struct merge *merge)
{
	addrtrace_reader_free(merge->reader);
	g_free(merge->windows);
	g_free(merge->cursors);
	g_free(merge->heap);
	g_free(merge);
}

/* Makes a batch of the cursor's window, without copying it. */
static void batch_in_place(struct merge *merge, struct cursor *cursor, size_t count,
			   struct addrtrace_batch *batch)
{
	*batch = (struct addrtrace_batch){ cursor->next, merge->cpus, count };
	cursor->next += count;
	if (merge->cpus[0] != cursor->cpu)
		merge->nr_same_cpu = 0;
	for (size_t i = merge->nr_same_cpu; i < count; i++)
		merge->cpus[i] = cursor->cpu;
	merge->nr_same_cpu = MAX(merge->nr_same_cpu, count);
}

static bool next_by_cpu(struct merge *merge, struct addrtrace_batch *batch)
{
	if (merge->run.next == merge->run.end) {
		const struct addrtrace_run *run = addrtrace_reader_next(merge->reader);

		if (!run)
			return false;
		merge->run = (struct cursor){ run->records, run->records + run->count, run->cpu };
	}
	batch_in_place(merge, &merge->run,
		       MIN(merge->run.end - merge->run.next, ADDRTRACE_MAX_BATCH), batch);
	return true;
}

/* Copies the earliest record, and returns how many streams then have any left. */
static inline size_t take_earliest(struct addrtrace_trace *trace, size_t index, size_t nr_left)
{
	struct merge *merge = trace->merge;
	struct heap_entry *heap = merge->heap;
	struct cursor *cursor = heap->cursor;

	merge->records[index] = *cursor->next++;
	merge->cpus[index] = cursor->cpu;
	if (has_records(trace, cursor)) {
		sift_down(heap, nr_left, 0, entry_of(cursor));
		return nr_left;
	}
	sift_down(heap, nr_left - 1, 0, heap[nr_left - 1]);
	return nr_left - 1;
}

static void interleave(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = trace->merge;
	size_t count = 0, nr_left = merge->nr_left;

	do
		nr_left = take_earliest(trace, count++, nr_left);
	while (count < MERGED_BATCH && nr_left > 1);
	while (count < G_N_ELEMENTS(merge->records) && nr_left &&
	       addrtrace_is_attachment(merge->heap->cursor->next))
		nr_left = take_earliest(trace, count++, nr_left);
	merge->nr_left = nr_left;
	merge->nr_same_cpu = 0;
	*batch = (struct addrtrace_batch){ merge->records, merge->cpus, count };
}

/* The last sample of a window may have attachments in the next, so it is left for a copy. */
static size_t count_complete(const struct cursor *cursor)
{
	size_t count = MIN(cursor->end - cursor->next, ADDRTRACE_MAX_BATCH) - 1;

	while (count && addrtrace_is_attachment(&cursor->next[count]))
		count--;
	return count;
}

static bool next_by_time(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = trace->merge;
	size_t in_place = merge->nr_left == 1 ? count_complete(merge->heap->cursor) : 0;

	if (!merge->nr_left)
		return false;
	if (in_place)
		batch_in_place(merge, merge->heap->cursor, in_place, batch);
	else
		interleave(trace, batch);
	return true;
}

bool addrtrace_trace_next(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	if (!trace->merge)
		merge_start(trace);
	return trace->merge->reader ? next_by_cpu(trace->merge, batch) : next_by_time(trace, batch);
}
