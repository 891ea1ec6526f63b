// SPDX-License-Identifier: GPL-2.0
/* Lists where each CPU's records lie, and sums up each stream from the records at its two ends. */
#include <errno.h>

#include "base/cpus.h"
#include "lib/file/trace.h"

/* START and RANGE open a stream; STATE and TOTALS close it. */
#define FRAMING_RECORDS 2

static struct stream *stream_of_cpu(struct addrtrace_trace *trace, __u32 cpu)
{
	struct stream *stream;

	g_ptr_array_set_size(trace->streams, MAX(trace->streams->len, cpu + 1));
	stream = stream_at(trace, cpu);
	if (stream)
		return stream;
	stream = g_new0(struct stream, 1);
	stream->cpu = cpu;
	stream->pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	trace->streams->pdata[cpu] = stream;
	trace->summary.nr_streams++;
	return stream;
}

int index_add(struct addrtrace_trace *trace, __u32 cpu, struct piece piece,
	      struct addrtrace_error *error)
{
	if (!piece.count)
		return 0;
	if (trace->nr_pieces == MAX_PIECES)
		return addrtrace_fail(
			error, E2BIG,
			"%s has more than %d chunks of records, which is the limit: read a leading part of it, as 'head -c' gives",
			trace->sources.list[piece.source].name, MAX_PIECES);
	g_array_append_val(stream_of_cpu(trace, cpu)->pieces, piece);
	trace->nr_pieces++;
	trace->longest_piece = MAX(trace->longest_piece, piece.count);
	trace->summary.nr_records += piece.count;
	return 0;
}

static void summarise_record(struct addrtrace_summary *whole, const struct stream *stream,
			     const union addrtrace_record *record)
{
	struct addrtrace_stream *summary = stream->summary;

	if (record->type == ADDRTRACE_RECORD_START) {
		summary->start = record->start;
		summary->start.cpu = stream->cpu;
	} else if (record->type == ADDRTRACE_RECORD_RANGE) {
		summary->range = record->range;
	} else if (record->type == ADDRTRACE_RECORD_STATE) {
		if (record->state.halted & ADDRTRACE_HALTED_ENDED)
			summary->end = record->state;
	} else if (record->type == ADDRTRACE_RECORD_TOTALS) {
		summary->books = record->totals.books;
		summary->has_totals = true;
	}
	if (record_has_time(record)) {
		whole->start_time = MIN(whole->start_time, record->sample.time);
		whole->end_time = MAX(whole->end_time, record->sample.time);
	}
}

static void summarise_piece(struct addrtrace_trace *trace, const struct stream *stream,
			    struct piece piece, bool at_end)
{
	union addrtrace_record records[FRAMING_RECORDS];
	size_t count = MIN(piece.count, G_N_ELEMENTS(records));

	if (!trace->container->load(trace, &trace->decoder, piece, at_end ? piece.count - count : 0,
				    records, count)) {
		trace->container->complain(trace, stream->cpu, piece, errno);
		return;
	}
	for (size_t i = 0; i < count; i++)
		summarise_record(&trace->summary, stream, &records[i]);
}

/* The closing records may lie in a piece each. */
static void summarise_stream(struct addrtrace_trace *trace, const struct stream *stream)
{
	size_t nr_pieces = stream->pieces->len;

	stream->summary->start.cpu = stream->cpu;
	summarise_piece(trace, stream, piece_at(stream, 0), false);
	for (size_t i = nr_pieces - MIN(nr_pieces, FRAMING_RECORDS); i < nr_pieces; i++)
		summarise_piece(trace, stream, piece_at(stream, i), true);
}

static void close_gaps(GPtrArray *streams)
{
	guint count = 0;

	for (guint cpu = 0; cpu < streams->len; cpu++) {
		if (streams->pdata[cpu])
			streams->pdata[count++] = streams->pdata[cpu];
	}
	g_ptr_array_set_size(streams, count);
}

void index_finish(struct addrtrace_trace *trace)
{
	struct addrtrace_summary *whole = &trace->summary;
	struct addrtrace_stream *summaries = g_new0(struct addrtrace_stream, whole->nr_streams);
	g_autofree char *list = NULL;
	struct cpus cut = {};

	close_gaps(trace->streams);
	whole->streams = summaries;
	whole->start_time = G_MAXUINT64;
	for (size_t i = 0; i < whole->nr_streams; i++) {
		struct stream *stream = stream_at(trace, i);

		stream->summary = &summaries[i];
		summarise_stream(trace, stream);
		if (!stream->summary->has_totals)
			cpus_add(&cut, stream->cpu);
	}
	whole->start_time = MIN(whole->start_time, whole->end_time);
	if (!cpus_count(&cut) || trace->cut_reported)
		return;
	list = cpus_format(&cut);
	trace_complain(
		trace, ADDRTRACE_PROBLEM_CUT_OFF, NO_CPU,
		"the stream of CPU %s is cut off before its totals: later samples may be missing",
		list);
}

void index_free(struct addrtrace_trace *trace)
{
	for (guint i = 0; i < trace->streams->len; i++) {
		struct stream *stream = stream_at(trace, i);

		if (stream)
			g_array_unref(stream->pieces);
		g_free(stream);
	}
	g_ptr_array_unref(trace->streams);
	g_free((void *)trace->summary.streams);
}
