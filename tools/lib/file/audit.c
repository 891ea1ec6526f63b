// SPDX-License-Identifier: GPL-2.0
/* Follows each stream through a pass, and compares what its books claim with what it holds. */
#include <string.h>

#include "base/books.h"
#include "lib/file/trace.h"

void digest_records(struct digest *digest, const union addrtrace_record *records, size_t count)
{
	size_t nr_others = 0, nr_notes = 0, first = 0;
	bool backwards = false;
	__u64 time = 0;

	for (const union addrtrace_record *record = records; record < records + count; record++) {
		if (G_LIKELY(record->type == ADDRTRACE_RECORD_SAMPLE)) {
			backwards |= record->sample.time < time;
			time = record->sample.time;
			continue;
		}
		nr_others++;
		if (addrtrace_is_note(record))
			digest->notes[nr_notes++] = record - records;
	}
	while (first < count && records[first].type != ADDRTRACE_RECORD_SAMPLE)
		first++;
	digest->records = records;
	digest->count = count;
	digest->nr_samples = count - nr_others;
	digest->first_time = first < count ? records[first].sample.time : 0;
	digest->last_time = time;
	digest->backwards = backwards;
	digest->nr_notes = nr_notes;
}

void audit_begin(struct stream *stream)
{
	stream->time = 0;
	stream->after_damage = false;
	memset(&stream->summary->seen, 0, sizeof(stream->summary->seen));
}

static void audit_note(struct addrtrace_trace *trace, const struct stream *stream,
		       const union addrtrace_record *note)
{
	struct addrtrace_stream *summary = stream->summary;

	if (note->type == ADDRTRACE_RECORD_WEIGHT && !addrtrace_weight_is_sound(&note->weight)) {
		trace_complain(trace, ADDRTRACE_PROBLEM_BAD_WEIGHT, stream->cpu,
			       "a weight of CPU %u is damaged: the one before it is kept",
			       stream->cpu);
	} else if (note->type == ADDRTRACE_RECORD_LOST) {
		summary->seen.lost += note->lost.count;
	} else if (note->type == ADDRTRACE_RECORD_STATE) {
		summary->seen.throttled_ns = note->state.throttled_ns;
		summary->seen.stopped_ns = note->state.stopped_ns;
	}
	if (trace->pass.note)
		trace->pass.note(trace->pass.context, stream->cpu, note);
}

/* If they were delivered, they would seem to belong to the last sample before the damage. */
static size_t count_orphans(struct stream *stream, const struct digest *digest)
{
	size_t count = 0;

	if (!stream->after_damage)
		return 0;
	while (count < digest->count && addrtrace_is_attachment(&digest->records[count]))
		count++;
	stream->after_damage = count == digest->count;
	return count;
}

size_t audit_records(struct addrtrace_trace *trace, struct stream *stream,
		     const struct digest *digest)
{
	for (size_t i = 0; i < digest->nr_notes; i++)
		audit_note(trace, stream, &digest->records[digest->notes[i]]);
	if (digest->nr_samples) {
		if (digest->backwards || digest->first_time < stream->time)
			trace_complain(trace, ADDRTRACE_PROBLEM_OUT_OF_ORDER, stream->cpu,
				       "the samples of CPU %u are not in time order", stream->cpu);
		stream->time = digest->last_time;
		stream->summary->seen.samples += digest->nr_samples;
	}
	return count_orphans(stream, digest);
}

void audit_failed_load(struct addrtrace_trace *trace, struct stream *stream, struct piece piece,
		       int code)
{
	trace->container->complain(trace, stream->cpu, piece, code);
	stream->after_damage = true;
}

void audit_end(struct addrtrace_trace *trace, const struct stream *stream)
{
	const struct addrtrace_stream *summary = stream->summary;
	const struct addrtrace_books *books = &summary->books;
	__u32 cpu = stream->cpu;

	if (!summary->start.type)
		trace_complain(trace, ADDRTRACE_PROBLEM_NO_START, cpu,
			       "the stream of CPU %u has lost its start", cpu);
	if (!summary->has_totals)
		return;
	if (!books_balance(books))
		trace_complain(
			trace, ADDRTRACE_PROBLEM_UNBALANCED, cpu,
			"the books of CPU %u do not balance: %llu taken, but %llu written, %llu filtered, %llu invalid and %llu lost",
			cpu, books->taken, books->written, books->filtered, books->invalid,
			books->lost);
	if (books->written != summary->seen.samples)
		trace_complain(trace, ADDRTRACE_PROBLEM_MISCOUNTED, cpu,
			       "CPU %u wrote %llu samples, but the trace holds %llu", cpu,
			       books->written, summary->seen.samples);
	else if (books->lost != summary->seen.lost)
		trace_complain(trace, ADDRTRACE_PROBLEM_MISCOUNTED, cpu,
			       "CPU %u lost %llu samples, but the trace marks %llu", cpu,
			       books->lost, summary->seen.lost);
}
