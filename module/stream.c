// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "stream.h"

static_assert(sizeof(union addrtrace_record) == ADDRTRACE_RECORD_SIZE);

/* A sample is taken only if all that may come with it fits: LOST and STATE before, RAW after. */
#define NOTE_SLOTS   2
#define SAMPLE_SLOTS (NOTE_SLOTS + 2)

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct stream, wake_readers)->readers);
}

static void frame_opening(struct frame *frame, const struct addrtrace_config *config,
			  const struct addrtrace_start *start)
{
	frame->records[frame->count++].start = *start;
	if (config->range_from || config->range_to)
		frame->records[frame->count++].range = (struct addrtrace_range){
			.type = ADDRTRACE_RECORD_RANGE,
			.from = config->range_from,
			.to = config->range_to,
		};
}

/* Allocates on the calling CPU's node. */
struct stream *stream_create(const struct addrtrace_config *config,
			     const struct addrtrace_start *start, wait_queue_head_t *readers)
{
	struct stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);

	if (!stream)
		return NULL;
	if (ring_open(&stream->ring, config->buffer_size)) {
		kfree(stream);
		return NULL;
	}
	filter_init(&stream->filter, config);
	frame_opening(&stream->opening, config, start);
	stream->state.type = ADDRTRACE_RECORD_STATE;
	stream->readers = readers;
	init_irq_work(&stream->wake_readers, wake_readers);
	kref_init(&stream->users);
	return stream;
}

static void stream_free(struct kref *users)
{
	struct stream *stream = container_of(users, struct stream, users);

	irq_work_sync(&stream->wake_readers);
	ring_close(&stream->ring);
	kfree(stream);
}

void stream_put(struct stream *stream)
{
	kref_put(&stream->users, stream_free);
}

/* Dates the stream, before any reader or sample gets to it. */
void stream_begin(struct stream *stream, u64 time)
{
	stream->opening.records[0].start.time = time;
	stream->opening.records[1].range.time = time;
	stream->state.time = time;
	stream->clock = time;
}

/* Moves the waiting notes to @notes, oldest first, and returns how many there were. */
static unsigned int take_notes(struct stream *stream, union addrtrace_record *notes)
{
	unsigned int count = 0;

	if (stream->lost.causes)
		notes[count++].lost = stream->lost;
	if (stream->state_is_news)
		notes[count++].state = stream->state;
	if (count == NOTE_SLOTS && stream->state.time < stream->lost.time)
		swap(notes[0], notes[1]);
	stream->lost = (struct addrtrace_lost){};
	stream->state_is_news = false;
	return count;
}

/* Returns the room that is left, or zero if no sample would fit and the notes must wait. */
static u64 write_notes(struct stream *stream)
{
	union addrtrace_record notes[NOTE_SLOTS];
	u64 room = ring_room(&stream->ring);
	unsigned int count, i;

	if (room < SAMPLE_SLOTS) {
		/* So that no sample overtakes the notes. */
		stream->ring.limit = stream->ring.next;
		return 0;
	}
	count = take_notes(stream, notes);
	for (i = 0; i < count; i++)
		ring_put(&stream->ring, &notes[i]);
	return room - count;
}

static void add_loss(struct stream *stream, u8 cause, u64 from, u64 until, u64 count)
{
	struct addrtrace_lost *lost = &stream->lost;

	if (!lost->causes)
		*lost = (struct addrtrace_lost){ .type = ADDRTRACE_RECORD_LOST, .time = from };
	lost->causes |= cause;
	lost->until = until;
	lost->count += count;
	stream->books.lost += count;
}

/* The slow path of stream_write(). */
bool stream_make_room(struct stream *stream, u64 time)
{
	u64 room = write_notes(stream);

	if (!room) {
		add_loss(stream, ADDRTRACE_LOST_RING_FULL, time, time, 1);
		return false;
	}
	/* The last sample leaves a slot for its RAW record. */
	ring_extend(&stream->ring, room - 1);
	return true;
}

/* Directly after a stream_write() that succeeded. */
void stream_write_raw(struct stream *stream, u64 word0, u64 word1, u64 word2, u64 word3)
{
	union addrtrace_record record;

	record.raw = (struct addrtrace_raw){
		.type = ADDRTRACE_RECORD_RAW,
		.time = stream->ring.next[-1].sample.time,
		.words = { word0, word1, word2, word3 },
	};
	ring_put(&stream->ring, &record);
}

/* @from must not be earlier than the last record. The caller counts the samples as taken. */
void stream_note_loss(struct stream *stream, u8 cause, u64 from, u64 until, u64 count)
{
	add_loss(stream, cause, from, until, count);
	write_notes(stream);
}

static void change_state(struct stream *stream, u8 halted, u64 now)
{
	struct addrtrace_state *state = &stream->state;

	if (state->halted == ADDRTRACE_HALTED_THROTTLED)
		state->throttled_ns += now - state->time;
	else if (state->halted)
		state->stopped_ns += now - state->time;
	state->time = now;
	state->halted = halted;
	stream->state_is_news = true;
}

void stream_note_state(struct stream *stream, u8 halted)
{
	if (halted == stream->state.halted)
		return;
	change_state(stream, halted, stream_now(stream));
	write_notes(stream);
}

/* With the throttling that is still under way. */
u64 stream_throttled_ns(struct stream *stream)
{
	const struct addrtrace_state *state = &stream->state;

	if (state->halted != ADDRTRACE_HALTED_THROTTLED)
		return state->throttled_ns;
	return state->throttled_ns + stream_now(stream) - state->time;
}

/* Through irq_work, since the writer may be an NMI or hold a run-queue lock. */
void stream_announce(struct stream *stream)
{
	WRITE_ONCE(stream->announced, stream->ring.head);
	irq_work_queue(&stream->wake_readers);
}

/* Hands the reader everything, however little. */
void stream_flush(struct stream *stream)
{
	write_notes(stream);
	ring_publish(&stream->ring);
	if (stream->announced != stream->ring.head)
		stream_announce(stream);
}

/* Sampling ended at @time, and the writer is now gone for good. */
void stream_finish(struct stream *stream, enum addrtrace_end end, u64 time)
{
	struct frame *closing = &stream->closing;

	change_state(stream, ADDRTRACE_HALTED_ENDED, max(time, stream->clock));
	stream->state.end = end;
	closing->count = take_notes(stream, closing->records);
	closing->records[closing->count++].totals = (struct addrtrace_totals){
		.type = ADDRTRACE_RECORD_TOTALS,
		.books = stream->books,
	};
	ring_publish(&stream->ring);
	/* Pairs with stream_has_ended(). */
	smp_store_release(&stream->ended, true);
	wake_up_interruptible(stream->readers);
}
