// SPDX-License-Identifier: GPL-2.0
/* Delivers the lanes' records, by time or by CPU. */
#include "lib/file/reader.h"

/* Where sideband is so dense that runs are shorter, a batch for each costs more than merging. */
#define MIN_RUN 16

/* A record that has no time, or that belongs to the one before it, is due at once. */
static __u64 due_time(const union addrtrace_record *record)
{
	if (G_LIKELY(record->type == ADDRTRACE_RECORD_SAMPLE))
		return record->sample.time;
	if (record->type == ADDRTRACE_RECORD_RAW || record->type == ADDRTRACE_RECORD_TOTALS ||
	    record->type > ADDRTRACE_RECORD_WEIGHT)
		return 0;
	return record->sample.time;
}

static struct contender contender_of(struct lane *lane)
{
	return (struct contender){ due_time(lane->next), lane };
}

static bool has_records(struct addrtrace_trace *trace, struct lane *lane)
{
	return G_LIKELY(lane->next != lane->end) || lane_refill(trace, lane);
}

/* Puts @moved at or below @hole. */
static inline void sift_down(struct contender *heap, size_t count, size_t hole,
			     struct contender moved)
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
	struct merge *merge = &trace->merge;

	for (size_t i = 0; i < trace->summary.nr_streams; i++) {
		struct lane *lane = trace->lanes->pdata[trace->streams[i].start.cpu];

		if (lane_refill(trace, lane))
			merge->heap[merge->nr_left++] = contender_of(lane);
	}
	for (size_t i = merge->nr_left / 2; i--;)
		sift_down(merge->heap, merge->nr_left, i, merge->heap[i]);
}

static void start(struct addrtrace_trace *trace, struct trace_pass pass)
{
	size_t nr_lanes = trace->summary.nr_streams;
	size_t nr_windows = pass.order == ADDRTRACE_ORDER_TIME && nr_lanes ? nr_lanes : 1;
	struct merge *merge = &trace->merge;

	g_free(merge->windows);
	g_free(merge->heap);
	merge->started = true;
	merge->nr_left = 0;
	merge->window_size = MIN(trace->longest_piece, MAX_CHUNK_RECORDS);
	merge->window_size = MIN(merge->window_size, MERGE_RECORDS / nr_windows);
	merge->windows = g_new(union addrtrace_record, nr_windows * merge->window_size);
	merge->heap = g_new(struct contender, nr_lanes);
	merge->pass = pass;
	for (size_t i = 0; i < nr_lanes; i++) {
		struct lane *lane = trace->lanes->pdata[trace->streams[i].start.cpu];

		lane_rewind(lane, merge->windows + i % nr_windows * merge->window_size);
		merge->heap[nr_lanes - 1 - i].lane = lane;
	}
	if (pass.order == ADDRTRACE_ORDER_TIME)
		fill_heap(trace);
	else
		merge->nr_left = nr_lanes;
}

void trace_start_pass(struct addrtrace_trace *trace, struct trace_pass pass)
{
	struct merge *merge = &trace->merge;

	merge->fence = 0;
	if (pass.loose)
		merge->nr_ahead = addrtrace_trace_sideband(trace, &merge->ahead);
	sideband_rewind(&trace->sideband);
	start(trace, pass);
}

void addrtrace_trace_rewind(struct addrtrace_trace *trace, enum addrtrace_order order)
{
	trace_start_pass(trace, (struct trace_pass){ order });
}

/* Makes a batch of the lane's window up to @end, without copying it. */
static void lend(struct merge *merge, struct lane *lane, const union addrtrace_record *end,
		 struct addrtrace_batch *batch)
{
	*batch = (struct addrtrace_batch){ lane->next, merge->cpus, end - lane->next };
	lane->next = end;
	if (merge->cpus[0] != lane->cpu)
		merge->nr_same_cpu = 0;
	for (size_t i = merge->nr_same_cpu; i < batch->count; i++)
		merge->cpus[i] = lane->cpu;
	merge->nr_same_cpu = MAX(merge->nr_same_cpu, batch->count);
}

/* With no other lane to look at, the window itself is the batch. */
static bool next_window(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;

	for (; merge->nr_left; merge->nr_left--) {
		struct lane *lane = merge->heap[merge->nr_left - 1].lane;

		if (has_records(trace, lane)) {
			lend(merge, lane, lane->end, batch);
			return true;
		}
	}
	return false;
}

/* To the first sideband entry that is later than the earliest record. */
static void move_fence(struct merge *merge)
{
	for (; merge->nr_ahead && merge->ahead->time <= merge->heap->time; merge->nr_ahead--)
		merge->ahead++;
	merge->fence = merge->nr_ahead ? merge->ahead->time : G_MAXUINT64;
}

/*
 * A lane keeps the top of the heap until it reaches the fence, so nothing is interleaved. Returns
 * false if the run is not worth a batch.
 */
static bool next_run(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;
	struct contender *heap = merge->heap;
	const union addrtrace_record *end;

	if (!has_records(trace, heap->lane)) {
		merge->nr_left--;
		sift_down(heap, merge->nr_left, 0, heap[merge->nr_left]);
		move_fence(merge);
	} else if (due_time(heap->lane->next) >= merge->fence) {
		sift_down(heap, merge->nr_left, 0, contender_of(heap->lane));
		move_fence(merge);
	}
	end = heap->lane->time < merge->fence ? heap->lane->end : heap->lane->next + 1;
	while (end < heap->lane->end && due_time(end) < merge->fence)
		end++;
	if (end - heap->lane->next < MIN_RUN && end != heap->lane->end && merge->nr_left > 1)
		return false;
	lend(merge, heap->lane, end, batch);
	return true;
}

static void interleave(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;
	struct contender *heap = merge->heap;
	size_t count = 0, nr_left = merge->nr_left;

	while (count < BATCH_RECORDS && nr_left > 1) {
		struct lane *lane = heap->lane;

		merge->records[count] = *lane->next++;
		merge->cpus[count++] = lane->cpu;
		if (has_records(trace, lane)) {
			sift_down(heap, nr_left, 0, contender_of(lane));
		} else {
			nr_left--;
			sift_down(heap, nr_left, 0, heap[nr_left]);
		}
	}
	merge->nr_left = nr_left;
	merge->nr_same_cpu = 0;
	*batch = (struct addrtrace_batch){ merge->records, merge->cpus, count };
}

bool addrtrace_trace_next(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;

	if (!merge->started)
		start(trace, (struct trace_pass){ ADDRTRACE_ORDER_TIME });
	if (merge->pass.order != ADDRTRACE_ORDER_TIME || merge->nr_left <= 1)
		return next_window(trace, batch);
	if (!merge->pass.loose || !next_run(trace, batch))
		interleave(trace, batch);
	return true;
}
