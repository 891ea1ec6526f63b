// SPDX-License-Identifier: GPL-2.0
/* Delivers the lanes' records, by time or by CPU. */
#include "reader.h"

/* When its next record is due. One that belongs to the record before it is due at once. */
static __u64 due_time(const struct lane *lane)
{
	const union addrtrace_record *record = lane->next;

	if (G_LIKELY(record->type == ADDRTRACE_RECORD_SAMPLE))
		return record->sample.time;
	if (record->type == ADDRTRACE_RECORD_RAW || record->type >= ADDRTRACE_RECORD_TOTALS)
		return 0;
	return record->sample.time;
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
			merge->heap[merge->nr_left++] = (struct contender){ due_time(lane), lane };
	}
	for (size_t i = merge->nr_left / 2; i--;)
		sift_down(merge->heap, merge->nr_left, i, merge->heap[i]);
}

static void start(struct addrtrace_trace *trace, enum addrtrace_order order)
{
	size_t nr_lanes = trace->summary.nr_streams;
	size_t nr_windows = order == ADDRTRACE_ORDER_TIME && nr_lanes ? nr_lanes : 1;
	struct merge *merge = &trace->merge;

	g_free(merge->windows);
	g_free(merge->heap);
	merge->started = true;
	merge->nr_left = 0;
	merge->window_size = MIN(trace->longest_piece, MAX_CHUNK_RECORDS);
	merge->window_size = MIN(merge->window_size, MERGE_RECORDS / nr_windows);
	merge->windows = g_new(union addrtrace_record, nr_windows * merge->window_size);
	merge->heap = g_new(struct contender, nr_lanes);
	merge->order = order;
	for (size_t i = 0; i < nr_lanes; i++) {
		struct lane *lane = trace->lanes->pdata[trace->streams[i].start.cpu];

		lane_rewind(lane, merge->windows + i % nr_windows * merge->window_size);
		lane->next = lane->end;
		merge->heap[nr_lanes - 1 - i].lane = lane;
	}
	if (order == ADDRTRACE_ORDER_TIME)
		fill_heap(trace);
	else
		merge->nr_left = nr_lanes;
}

void addrtrace_trace_rewind(struct addrtrace_trace *trace, enum addrtrace_order order)
{
	sideband_rewind(&trace->sideband);
	start(trace, order);
}

/* With no other lane to look at, the window itself is the batch. */
static bool next_window(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;

	for (; merge->nr_left; merge->nr_left--) {
		struct lane *lane = merge->heap[merge->nr_left - 1].lane;

		if (lane->next == lane->end && !lane_refill(trace, lane))
			continue;
		*batch = (struct addrtrace_batch){ lane->next, merge->cpus,
						   lane->end - lane->next };
		lane->next = lane->end;
		if (merge->cpus[0] != lane->cpu)
			merge->nr_same_cpu = 0;
		while (merge->nr_same_cpu < batch->count)
			merge->cpus[merge->nr_same_cpu++] = lane->cpu;
		return true;
	}
	return false;
}

static size_t interleave(struct addrtrace_trace *trace)
{
	struct merge *merge = &trace->merge;
	struct contender *heap = merge->heap;
	size_t count = 0, nr_left = merge->nr_left;

	while (count < BATCH_RECORDS && nr_left > 1) {
		struct lane *lane = heap->lane;

		merge->records[count] = *lane->next++;
		merge->cpus[count++] = lane->cpu;
		if (G_LIKELY(lane->next < lane->end) || lane_refill(trace, lane)) {
			sift_down(heap, nr_left, 0, (struct contender){ due_time(lane), lane });
		} else {
			nr_left--;
			sift_down(heap, nr_left, 0, heap[nr_left]);
		}
	}
	merge->nr_left = nr_left;
	merge->nr_same_cpu = 0;
	return count;
}

bool addrtrace_trace_next(struct addrtrace_trace *trace, struct addrtrace_batch *batch)
{
	struct merge *merge = &trace->merge;

	if (!merge->started)
		start(trace, ADDRTRACE_ORDER_TIME);
	if (merge->order != ADDRTRACE_ORDER_TIME || merge->nr_left <= 1)
		return next_window(trace, batch);
	*batch = (struct addrtrace_batch){ merge->records, merge->cpus, interleave(trace) };
	return true;
}
