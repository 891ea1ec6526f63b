/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's stream: the records, in order, and the books that account for every sample. There is
 * one writer at a time, which the sampler ensures; it never locks, allocates or wakes a task.
 */
#ifndef ADDRTRACE_STREAM_H
#define ADDRTRACE_STREAM_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "sampling/filter.h"
#include "stream/ring.h"

/* Records that frame the stream. They stay outside the ring, which may be full or half read. */
struct frame {
	union addrtrace_record records[3];
	unsigned int count;
};

struct stream {
	struct filter filter;
	struct addrtrace_books books;
	u64 clock; /* at or after the last record's time, and at or before the next one's */
	u64 announced; /* the head as readers were last told of it */

	/* Notes, that is LOST and STATE records, wait here until the ring has room. */
	struct addrtrace_lost lost;
	struct addrtrace_state state;
	bool state_is_pending;

	u64 state_since; /* the state's two durations are summed up to here */
	bool throttled; /* by sampling more sparsely */

	struct addrtrace_weight weights; /* of samples that are offered now */
	struct addrtrace_weight reported; /* in the last WEIGHT record, or else in START */
	u64 random;

	bool ended;
	struct frame opening;
	struct frame closing;
	wait_queue_head_t *readers;
	struct irq_work wake_readers;
	struct kref users;

	struct ring ring;
};

struct stream *at_stream_create(const struct addrtrace_config *config,
				const struct addrtrace_start *start, wait_queue_head_t *readers);
void at_stream_put(struct stream *stream);
void at_stream_begin(struct stream *stream, u64 time);

static inline u64 at_stream_now(struct stream *stream)
{
	stream->clock = max(stream->clock, ktime_get_raw_fast_ns());
	return stream->clock;
}

bool at_stream_make_room(struct stream *stream, u64 time);

/* Finds a slot for a sample that the filter keeps, or books it as lost and returns false. */
static __always_inline bool at_stream_admit(struct stream *stream, u64 time)
{
	return likely(stream->ring.next != stream->ring.limit) || at_stream_make_room(stream, time);
}

/* Takes the slot that at_stream_admit() has found. The caller fills every field. */
static __always_inline struct addrtrace_sample *at_stream_slot(struct stream *stream)
{
	stream->books.written++;
	return &stream->ring.next++->sample;
}

static __always_inline bool at_stream_write(struct stream *stream,
					    const struct addrtrace_sample *sample)
{
	if (!at_stream_admit(stream, sample->time))
		return false;
	*at_stream_slot(stream) = *sample;
	return true;
}

void at_stream_write_raw(struct stream *stream, u64 word0, u64 word1, u64 word2, u64 word3);
void at_stream_set_weights(struct stream *stream, u64 weight, u64 detail_weight, u8 causes);
void at_stream_change_throttling(struct stream *stream);
void at_stream_note_loss(struct stream *stream, u8 cause, u64 from, u64 until, u64 count);
void at_stream_note_state(struct stream *stream, u8 halted);
u64 at_stream_throttled_ns(struct stream *stream);
void at_stream_announce(struct stream *stream);
void at_stream_flush(struct stream *stream);
void at_stream_finish(struct stream *stream, enum addrtrace_end end, u64 time);

static inline void at_stream_set_throttled(struct stream *stream, bool throttled)
{
	if (unlikely(throttled != stream->throttled))
		at_stream_change_throttling(stream);
}

/* Shows the reader what has been written, but wakes it only once per sub-buffer. */
static inline void at_stream_publish(struct stream *stream)
{
	at_ring_publish(&stream->ring);
	if (unlikely(stream->ring.head - stream->announced >= stream->ring.subbuf_records))
		at_stream_announce(stream);
}

/* Once this is true, the ring's head and the closing frame are final. */
static inline bool at_stream_has_ended(const struct stream *stream)
{
	/* Pairs with at_stream_finish(). */
	return smp_load_acquire(&stream->ended);
}

static inline bool at_stream_is_readable(const struct stream *stream)
{
	return READ_ONCE(stream->announced) > READ_ONCE(stream->ring.tail);
}

#endif
