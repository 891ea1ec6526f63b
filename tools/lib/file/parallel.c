// SPDX-License-Identifier: GPL-2.0
/*
 * Readers take the pieces of a trace in order and decode them at the same time. Weights, books and
 * problems depend on all that came before, so each decoded piece is then committed in the order in
 * which it was taken. That touches only its notes and its last sample.
 *
 * The reader at the head of the queue commits its own piece and every decoded one behind it. If
 * each reader had to wake and commit its own, the time that waking takes would limit the pass.
 */
#include <errno.h>
#include <string.h>

#include "lib/file/trace.h"

#define MAX_HELD (1 + ADDRTRACE_MAX_ATTACHMENTS)

struct schedule {
	GMutex lock; /* guards the rest, and the trace's problems and streams */
	size_t next_stream;
	size_t next_piece;
	GQueue queue; /* of the readers whose pieces are not yet committed */
	/* As of the last commit. */
	__u64 position;
	struct addrtrace_weigher weigher;
	size_t nr_held;
	union addrtrace_record held[MAX_HELD]; /* a sample that may have more attachments to come */
};

enum reader_state {
	READER_DECODING,
	READER_DECODED,
	READER_COMMITTED,
};

struct addrtrace_reader {
	struct addrtrace_trace *trace;
	struct decoder decoder;
	GList link;
	GCond committed;
	enum reader_state state;
	struct stream *stream;
	size_t piece;
	bool loaded;
	int code; /* errno, if not */
	struct digest digest;
	struct addrtrace_run run;
	/* The piece is decoded at MAX_HELD, which leaves room in front for what was held back. */
	union addrtrace_record records[MAX_HELD + MAX_CHUNK_RECORDS];
};

struct schedule *schedule_new(void)
{
	struct schedule *schedule = g_new0(struct schedule, 1);

	g_mutex_init(&schedule->lock);
	return schedule;
}

void schedule_free(struct schedule *schedule)
{
	g_mutex_clear(&schedule->lock);
	g_free(schedule);
}

struct addrtrace_reader *addrtrace_reader_new(struct addrtrace_trace *trace)
{
	struct addrtrace_reader *reader = g_new0(struct addrtrace_reader, 1);

	reader->trace = trace;
	reader->link.data = reader;
	g_cond_init(&reader->committed);
	return reader;
}

void addrtrace_reader_free(struct addrtrace_reader *reader)
{
	if (!reader)
		return;
	decoder_clear(&reader->decoder);
	g_cond_clear(&reader->committed);
	g_free(reader);
}

static struct addrtrace_weigher first_weigher(const struct addrtrace_summary *whole,
					      const struct addrtrace_stream *stream)
{
	union addrtrace_record record = { .start = stream->start };
	struct addrtrace_weigher weigher = {};

	for (size_t i = 0; i < whole->nr_streams && !record.start.weight; i++)
		record.start = whole->streams[i].start;
	addrtrace_weigher_update(&weigher, &record);
	return weigher;
}

/* Takes the run's last sample off it, for the next run to begin with. */
static void hold_back(struct schedule *schedule, struct addrtrace_run *run)
{
	for (size_t count = 1; count <= MIN(run->count, MAX_HELD); count++) {
		const union addrtrace_record *record = &run->records[run->count - count];

		if (addrtrace_is_attachment(record))
			continue;
		if (record->type == ADDRTRACE_RECORD_SAMPLE) {
			memcpy(schedule->held, record, count * sizeof(*record));
			schedule->nr_held = count;
			run->count -= count;
		}
		return;
	}
}

static void commit(struct schedule *schedule, struct addrtrace_reader *reader)
{
	union addrtrace_record *first = reader->records + MAX_HELD, *end = first;
	const struct digest *digest = &reader->digest;
	struct addrtrace_trace *trace = reader->trace;
	struct addrtrace_run *run = &reader->run;
	struct stream *stream = reader->stream;

	if (!reader->piece)
		schedule->weigher = first_weigher(&trace->summary, stream->summary);
	run->weigher = schedule->weigher;
	if (reader->loaded) {
		for (size_t i = 0; i < digest->nr_notes; i++)
			addrtrace_weigher_update(&schedule->weigher, &first[digest->notes[i]]);
		end += digest->count;
		first += audit_records(trace, stream, digest);
	} else {
		audit_failed_load(trace, stream, piece_at(stream, reader->piece), reader->code);
	}

	first -= schedule->nr_held;
	run->records = memcpy(first, schedule->held, schedule->nr_held * sizeof(*first));
	run->count = end - first;
	run->cpu = stream->cpu;
	run->position = schedule->position;
	schedule->nr_held = 0;
	if (reader->piece + 1 == stream->pieces->len)
		audit_end(trace, stream);
	else
		hold_back(schedule, run);
	schedule->position += run->count;
}

static bool take_piece(struct schedule *schedule, struct addrtrace_reader *reader)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&schedule->lock);

	if (schedule->next_stream == reader->trace->summary.nr_streams)
		return false;
	reader->stream = stream_at(reader->trace, schedule->next_stream);
	reader->piece = schedule->next_piece++;
	if (schedule->next_piece == reader->stream->pieces->len) {
		schedule->next_stream++;
		schedule->next_piece = 0;
	}
	reader->state = READER_DECODING;
	g_queue_push_tail_link(&schedule->queue, &reader->link);
	return true;
}

static void decode(struct addrtrace_reader *reader)
{
	struct piece piece = piece_at(reader->stream, reader->piece);
	union addrtrace_record *records = reader->records + MAX_HELD;
	struct addrtrace_trace *trace = reader->trace;

	reader->loaded = trace->container->load(trace, &reader->decoder, piece, 0, records,
						piece.count);
	reader->code = errno;
	if (reader->loaded)
		digest_records(&reader->digest, records, piece.count);
}

static void await_commit(struct schedule *schedule, struct addrtrace_reader *reader)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&schedule->lock);
	struct addrtrace_reader *head;

	reader->state = READER_DECODED;
	while ((head = g_queue_peek_head(&schedule->queue)) && head->state == READER_DECODED) {
		g_queue_pop_head_link(&schedule->queue);
		commit(schedule, head);
		head->state = READER_COMMITTED;
		g_cond_signal(&head->committed);
	}
	while (reader->state != READER_COMMITTED)
		g_cond_wait(&reader->committed, &schedule->lock);
}

const struct addrtrace_run *addrtrace_reader_next(struct addrtrace_reader *reader)
{
	struct schedule *schedule = reader->trace->schedule;

	while (take_piece(schedule, reader)) {
		decode(reader);
		await_commit(schedule, reader);
		if (reader->run.count)
			return &reader->run;
	}
	return NULL;
}
