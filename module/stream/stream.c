// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>
#include <linux/slab.h>

#include "lcg.h"
#include "stream/stream.h"

static_assert(sizeof(union addrtrace_record) == ADDRTRACE_RECORD_SIZE);

/* A sample is taken only if all that may come with it fits: LOST, STATE, WEIGHT and RAW. */
#define NOTE_SLOTS   2
#define SAMPLE_SLOTS (NOTE_SLOTS + 3)

/*
 * If a full ring dropped every sample, whatever ran meanwhile would be missing from the shares. So
 * the ring's last sub-buffer is a reserve, which takes a random few of the samples and weighs them
 * for the rest. The odds double this many times as it fills, so it outlasts any reader's delay.
 */
#define RESERVE_DOUBLINGS 20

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
struct stream *at_stream_create(const struct addrtrace_config *config,
				const struct addrtrace_start *start, wait_queue_head_t *readers)
{
	struct stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);

	if (!stream)
		return NULL;
	if (at_ring_open(&stream->ring, config->buffer_size)) {
		kfree(stream);
		return NULL;
	}
	at_filter_init(&stream->filter, config);
	frame_opening(&stream->opening, config, start);
	stream->state.type = ADDRTRACE_RECORD_STATE;
	stream->weights = (struct addrtrace_weight){
		.type = ADDRTRACE_RECORD_WEIGHT,
		.weight = start->weight,
		.detail_weight = start->weight,
	};
	stream->reported = stream->weights;
	stream->random = get_random_u64();
	stream->readers = readers;
	init_irq_work(&stream->wake_readers, wake_readers);
	kref_init(&stream->users);
	return stream;
}

static void stream_free(struct kref *users)
{
	struct stream *stream = container_of(users, struct stream, users);

	irq_work_sync(&stream->wake_readers);
	at_ring_close(&stream->ring);
	kfree(stream);
}

void at_stream_put(struct stream *stream)
{
	kref_put(&stream->users, stream_free);
}

/* Dates the stream, before any reader or sample gets to it. */
void at_stream_begin(struct stream *stream, u64 time)
{
	stream->opening.records[0].start.time = time;
	stream->opening.records[1].range.time = time;
	stream->state.time = time;
	stream->state_since = time;
	stream->clock = time;
}

/* Moves the waiting notes to @notes, oldest first, and returns how many there were. */
static unsigned int take_notes(struct stream *stream, union addrtrace_record *notes)
{
	unsigned int count = 0;

	if (stream->lost.causes)
		notes[count++].lost = stream->lost;
	if (stream->state_is_pending)
		notes[count++].state = stream->state;
	if (count == NOTE_SLOTS && stream->state.time < stream->lost.time)
		swap(notes[0], notes[1]);
	stream->lost = (struct addrtrace_lost){};
	stream->state_is_pending = false;
	return count;
}

/* Sends the next sample through at_stream_make_room(). */
static void close_fast_path(struct stream *stream)
{
	stream->ring.limit = stream->ring.next;
}

static u32 reserve(const struct stream *stream)
{
	return stream->ring.subbuf_records;
}

static void put_notes(struct stream *stream)
{
	union addrtrace_record notes[NOTE_SLOTS];
	unsigned int count = take_notes(stream, notes), i;

	for (i = 0; i < count; i++)
		at_ring_put(&stream->ring, &notes[i]);
}

/* Notes do not use up the reserve. They wait for the next sample, which must not overtake them. */
static void write_notes(struct stream *stream)
{
	if (at_ring_room(&stream->ring) > reserve(stream))
		put_notes(stream);
	else
		close_fast_path(stream);
}

/* For the sample at @time, which had one chance in 2^@shift of being kept. */
static void put_weights(struct stream *stream, u64 time, unsigned int shift)
{
	union addrtrace_record record = { .weight = stream->weights };
	struct addrtrace_weight *weights = &record.weight;

	weights->weight <<= shift;
	weights->detail_weight <<= shift;
	weights->causes |= shift ? ADDRTRACE_WEIGHT_RING : 0;
	if (!memcmp(weights, &stream->reported, sizeof(*weights)))
		return;
	stream->reported = *weights;
	weights->time = time;
	at_ring_put(&stream->ring, &record);
}

/* Weights are written with the next sample, so changes between two samples cost no record. */
void at_stream_set_weights(struct stream *stream, u64 weight, u64 detail_weight, u8 causes)
{
	stream->weights.weight = weight;
	stream->weights.detail_weight = detail_weight;
	stream->weights.causes = causes;
	close_fast_path(stream);
}

/* A reader that joins late, or has passed over damage, takes the weights to be those of START. */
static void repeat_weights(struct stream *stream)
{
	u64 usual = stream->opening.records[0].start.weight;

	if (stream->reported.weight == usual && stream->reported.detail_weight == usual)
		return;
	stream->reported.weight = 0;
	close_fast_path(stream);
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

/* One sample in 2^shift is kept. */
static unsigned int thinning_shift(const struct stream *stream, u64 room)
{
	if (room > reserve(stream))
		return 0;
	return 1 + (reserve(stream) - room) * RESERVE_DOUBLINGS / reserve(stream);
}

/* The slow path of at_stream_admit(). */
bool at_stream_make_room(struct stream *stream, u64 time)
{
	u64 room = at_ring_room(&stream->ring);
	unsigned int shift = thinning_shift(stream, room);

	if (room < SAMPLE_SLOTS || !at_lcg_chance(&stream->random, shift)) {
		add_loss(stream, ADDRTRACE_LOST_RING_FULL, time, time, 1);
		return false;
	}
	put_notes(stream);
	put_weights(stream, time, shift);
	/* A thinned sample's weight holds for it alone, so the next one must come here too. */
	room = shift ? 0 : at_ring_room(&stream->ring);
	at_ring_extend(&stream->ring, room > reserve(stream) ? room - reserve(stream) : 1);
	return true;
}

/* Must directly follow the write of its sample. */
void at_stream_write_raw(struct stream *stream, u64 word0, u64 word1, u64 word2, u64 word3)
{
	union addrtrace_record record;

	record.raw = (struct addrtrace_raw){
		.type = ADDRTRACE_RECORD_RAW,
		.time = stream->ring.next[-1].sample.time,
		.words = { word0, word1, word2, word3 },
	};
	at_ring_put(&stream->ring, &record);
}

/* @from must not be earlier than the last record. The caller counts the samples as taken. */
void at_stream_note_loss(struct stream *stream, u8 cause, u64 from, u64 until, u64 count)
{
	add_loss(stream, cause, from, until, count);
	write_notes(stream);
}

static bool is_throttled(const struct stream *stream)
{
	return stream->state.halted == ADDRTRACE_HALTED_THROTTLED ||
	       (!stream->state.halted && stream->throttled);
}

static void sum_durations(struct stream *stream, u64 now)
{
	if (is_throttled(stream))
		stream->state.throttled_ns += now - stream->state_since;
	else if (stream->state.halted)
		stream->state.stopped_ns += now - stream->state_since;
	stream->state_since = now;
}

/* Sparser sampling begins or ends. The time goes into the next STATE record. */
void at_stream_change_throttling(struct stream *stream)
{
	sum_durations(stream, max(stream->state_since, ktime_get_raw_fast_ns()));
	stream->throttled = !stream->throttled;
}

static void change_state(struct stream *stream, u8 halted, u64 now)
{
	struct addrtrace_state *state = &stream->state;

	sum_durations(stream, max(stream->state_since, now));
	state->time = now;
	state->halted = halted;
	stream->state_is_pending = true;
}

void at_stream_note_state(struct stream *stream, u8 halted)
{
	if (halted == stream->state.halted)
		return;
	change_state(stream, halted, at_stream_now(stream));
	write_notes(stream);
}

/* Includes the throttling that is still under way. */
u64 at_stream_throttled_ns(struct stream *stream)
{
	if (!is_throttled(stream))
		return stream->state.throttled_ns;
	return stream->state.throttled_ns + max(stream->state_since, at_stream_now(stream)) -
	       stream->state_since;
}

/* Wakes the reader through irq_work, since the writer may be an NMI or hold a run-queue lock. */
void at_stream_announce(struct stream *stream)
{
	WRITE_ONCE(stream->announced, stream->ring.head);
	irq_work_queue(&stream->wake_readers);
}

/* Hands the reader everything, however little. */
void at_stream_flush(struct stream *stream)
{
	write_notes(stream);
	repeat_weights(stream);
	at_ring_publish(&stream->ring);
	if (stream->announced != stream->ring.head)
		at_stream_announce(stream);
}

/* Sampling ended at @time, and the writer is now gone for good. */
void at_stream_finish(struct stream *stream, enum addrtrace_end end, u64 time)
{
	struct frame *closing = &stream->closing;

	change_state(stream, ADDRTRACE_HALTED_ENDED, max(time, stream->clock));
	stream->state.end = end;
	closing->count = take_notes(stream, closing->records);
	closing->records[closing->count++].totals = (struct addrtrace_totals){
		.type = ADDRTRACE_RECORD_TOTALS,
		.books = stream->books,
	};
	at_ring_publish(&stream->ring);
	/* Pairs with at_stream_has_ended(). */
	smp_store_release(&stream->ended, true);
	wake_up_interruptible(stream->readers);
}
