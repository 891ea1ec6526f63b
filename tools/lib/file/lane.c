// SPDX-License-Identifier: GPL-2.0
/* Reads one CPU's stream, and holds what it claims against what it has. */
#include <string.h>

#include "base/books.h"
#include "base/cpus.h"
#include "lib/file/reader.h"
#include <addrtrace/weights.h>

/* START and RANGE open a stream; STATE and TOTALS close it. */
#define FRAMING_RECORDS 2

int lane_add_piece(struct addrtrace_trace *trace, __u32 cpu, struct piece piece,
		   struct addrtrace_error *error)
{
	struct lane *lane;

	if (!piece.count)
		return 0;
	g_ptr_array_set_size(trace->lanes, MAX(trace->lanes->len, cpu + 1));
	lane = trace->lanes->pdata[cpu];
	if (!lane) {
		lane = g_new0(struct lane, 1);
		lane->cpu = cpu;
		trace->lanes->pdata[cpu] = lane;
		trace->summary.nr_streams++;
	}
	lane->closing[0] = lane->closing[1];
	lane->closing[1] = piece;
	trace->longest_piece = MAX(trace->longest_piece, piece.count);
	trace->summary.nr_records += piece.count;
	return index_append(&trace->index, &lane->pieces, piece, error);
}

static void survey_record(struct addrtrace_summary *summary, struct lane *lane,
			  const union addrtrace_record *record)
{
	struct addrtrace_stream *stream = lane->stream;

	switch (record->type) {
	case ADDRTRACE_RECORD_START:
		stream->start = record->start;
		stream->start.cpu = lane->cpu;
		break;
	case ADDRTRACE_RECORD_RANGE:
		stream->range = record->range;
		break;
	case ADDRTRACE_RECORD_STATE:
		if (record->state.halted & ADDRTRACE_HALTED_ENDED)
			stream->end = record->state;
		break;
	case ADDRTRACE_RECORD_TOTALS:
		stream->books = record->totals.books;
		stream->has_totals = true;
		return;
	case ADDRTRACE_RECORD_SAMPLE:
	case ADDRTRACE_RECORD_RAW:
	case ADDRTRACE_RECORD_LOST:
	case ADDRTRACE_RECORD_WEIGHT:
		break;
	default:
		return;
	}
	summary->start_time = MIN(summary->start_time, record->sample.time);
	summary->end_time = MAX(summary->end_time, record->sample.time);
}

static void survey_piece(struct addrtrace_trace *trace, struct lane *lane, struct piece piece,
			 bool at_end)
{
	union addrtrace_record records[FRAMING_RECORDS];
	size_t count = MIN(piece.count, G_N_ELEMENTS(records));

	if (!count || !trace->load(trace, piece, at_end ? piece.count - count : 0, records, count))
		return;
	for (size_t i = 0; i < count; i++)
		survey_record(&trace->summary, lane, &records[i]);
}

static void survey_lane(struct addrtrace_trace *trace, struct lane *lane)
{
	struct piece first;

	lane->stream->start.cpu = lane->cpu;
	if (index_next(&trace->index, &lane->pieces, &lane->cursor, &first))
		survey_piece(trace, lane, first, false);
	for (size_t i = 0; i < G_N_ELEMENTS(lane->closing); i++)
		survey_piece(trace, lane, lane->closing[i], true);
}

void lanes_survey(struct addrtrace_trace *trace)
{
	struct addrtrace_summary *summary = &trace->summary;
	struct addrtrace_stream *stream;
	g_autofree char *list = NULL;
	struct cpus cut = {};

	trace->streams = g_new0(struct addrtrace_stream, summary->nr_streams);
	summary->streams = trace->streams;
	summary->start_time = G_MAXUINT64;
	stream = trace->streams;
	for (size_t cpu = 0; cpu < trace->lanes->len; cpu++) {
		struct lane *lane = trace->lanes->pdata[cpu];

		if (!lane)
			continue;
		lane->stream = stream;
		survey_lane(trace, lane);
		if (!stream++->has_totals)
			cpus_add(&cut, cpu);
	}
	summary->start_time = MIN(summary->start_time, summary->end_time);
	if (!cpus_count(&cut) || trace->cut_reported)
		return;
	list = cpus_format(&cut);
	trace_complain(
		trace,
		"the stream of CPU %s is cut off before its totals: later samples may be missing",
		list);
}

void lane_rewind(struct lane *lane, union addrtrace_record *window)
{
	lane->cursor.position = 0;
	lane->piece.count = 0;
	lane->taken = 0;
	lane->time = 0;
	lane->window = window;
	lane->next = window;
	lane->end = window;
	memset(&lane->stream->seen, 0, sizeof(lane->stream->seen));
}

static void count_note(struct addrtrace_trace *trace, struct addrtrace_stream *stream,
		       const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_WEIGHT &&
	    !addrtrace_weight_is_sound(&record->weight)) {
		trace_complain(trace, "a weight of CPU %u is damaged: the one before it is kept",
			       stream->start.cpu);
	} else if (record->type == ADDRTRACE_RECORD_LOST) {
		stream->seen.lost += record->lost.count;
	} else if (record->type == ADDRTRACE_RECORD_STATE) {
		stream->seen.throttled_ns = record->state.throttled_ns;
		stream->seen.stopped_ns = record->state.stopped_ns;
	}
}

static void count_window(struct addrtrace_trace *trace, struct lane *lane)
{
	__u64 time = lane->time, samples = 0;
	bool backwards = false;

	for (const union addrtrace_record *record = lane->next; record < lane->end; record++) {
		if (G_LIKELY(record->type == ADDRTRACE_RECORD_SAMPLE)) {
			backwards |= record->sample.time < time;
			time = record->sample.time;
			samples++;
		} else {
			count_note(trace, lane->stream, record);
		}
	}
	lane->time = time;
	lane->stream->seen.samples += samples;
	if (backwards)
		trace_complain(trace, "the samples of CPU %u are not in time order", lane->cpu);
}

static void check_books(struct addrtrace_trace *trace, const struct lane *lane)
{
	const struct addrtrace_stream *stream = lane->stream;
	const struct addrtrace_books *books = &stream->books;

	if (lane->cursor.position != lane->pieces.count)
		trace_complain(trace, "cannot read the index of CPU %u from its temporary file",
			       lane->cpu);
	if (!stream->start.type)
		trace_complain(trace, "the stream of CPU %u has lost its start", lane->cpu);
	if (!stream->has_totals)
		return;
	if (!books_balance(books))
		trace_complain(
			trace,
			"the books of CPU %u do not balance: %llu taken, but %llu written, %llu filtered, %llu invalid and %llu lost",
			lane->cpu, books->taken, books->written, books->filtered, books->invalid,
			books->lost);
	if (books->written != stream->seen.samples)
		trace_complain(trace, "CPU %u wrote %llu samples, but the trace holds %llu",
			       lane->cpu, books->written, stream->seen.samples);
	else if (books->lost != stream->seen.lost)
		trace_complain(trace, "CPU %u lost %llu samples, but the trace marks %llu",
			       lane->cpu, books->lost, stream->seen.lost);
}

bool lane_refill(struct addrtrace_trace *trace, struct lane *lane)
{
	for (;;) {
		size_t count = MIN(lane->piece.count - lane->taken, trace->merge.window_size);

		if (count && trace->load(trace, lane->piece, lane->taken, lane->window, count)) {
			lane->taken += count;
			lane->next = lane->window;
			lane->end = lane->window + count;
			count_window(trace, lane);
			return true;
		}
		if (!index_next(&trace->index, &lane->pieces, &lane->cursor, &lane->piece)) {
			check_books(trace, lane);
			return false;
		}
		lane->taken = 0;
	}
}
