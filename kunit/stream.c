// SPDX-License-Identifier: GPL-2.0
/* The ring and the stream, with one side running at a time. */
#include <linux/delay.h>

#include "../module/ring.c"
#include "../module/stream.c"
#include "fixtures.h"

static DECLARE_WAIT_QUEUE_HEAD(readers);

KUNIT_DEFINE_ACTION_WRAPPER(put_stream, stream_put, struct stream *);

struct stream *new_stream(struct kunit *test, struct addrtrace_config *config)
{
	struct addrtrace_start start = { .type = ADDRTRACE_RECORD_START };
	struct stream *stream;

	config->buffer_size = ADDRTRACE_MIN_BUFFER;
	stream = stream_create(config, &start, &readers);
	KUNIT_ASSERT_NOT_NULL(test, stream);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_stream, stream), 0);
	return stream;
}

static int set_up(struct kunit *test)
{
	test->priv = new_stream(test, new_config(test, ADDRTRACE_EVENT_MEM));
	return 0;
}

/* Samples carry their number, counted from the first ever offered, as their address. */
static bool offer(struct stream *stream)
{
	struct addrtrace_sample sample = {
		.type = ADDRTRACE_RECORD_SAMPLE,
		.time = stream_now(stream),
		.vaddr = stream->books.taken++,
	};

	return stream_write(stream, &sample);
}

static void offer_many(struct stream *stream, unsigned int count)
{
	while (count--)
		offer(stream);
	stream_publish(stream);
}

static union addrtrace_record take(struct kunit *test, enum addrtrace_record_type type)
{
	struct stream *stream = test->priv;
	union addrtrace_record record;
	size_t count;

	record = *ring_peek(&stream->ring, &count);
	KUNIT_ASSERT_GT(test, count, 0);
	KUNIT_ASSERT_EQ(test, record.type, type);
	ring_consume(&stream->ring, 1);
	return record;
}

static void records_are_hidden_until_published(struct kunit *test)
{
	struct stream *stream = test->priv;

	offer(stream);
	KUNIT_EXPECT_EQ(test, ring_unread(&stream->ring), 0);
	stream_publish(stream);
	KUNIT_EXPECT_EQ(test, ring_unread(&stream->ring), 1);
}

static void order_survives_many_laps(struct kunit *test)
{
	struct stream *stream = test->priv;
	u64 expected = 0;
	int batch;

	for (batch = 1; batch < 768; batch += 37) {
		offer_many(stream, batch);
		while (ring_unread(&stream->ring))
			KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr,
					expected++);
	}
	KUNIT_EXPECT_GT(test, expected, 5 * stream->ring.capacity);
	KUNIT_EXPECT_EQ(test, stream->books.written, stream->books.taken);
}

static void a_full_ring_keeps_the_old_and_counts_the_new(struct kunit *test)
{
	struct stream *stream = test->priv;
	u64 written, i;

	offer_many(stream, 3000);
	written = stream->books.written;
	KUNIT_EXPECT_GE(test, written, stream->ring.capacity - SAMPLE_SLOTS);
	KUNIT_EXPECT_EQ(test, written + stream->books.lost, 3000);
	for (i = 0; i < written; i++)
		KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr, i);
	offer_many(stream, 1);
	KUNIT_EXPECT_EQ(test, take(test, ADDRTRACE_RECORD_LOST).lost.count, 3000 - written);
	KUNIT_EXPECT_EQ(test, take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr, 3000);
}

static void a_half_read_subbuffer_is_not_reused(struct kunit *test)
{
	struct stream *stream = test->priv;

	offer_many(stream, 3000);
	ring_consume(&stream->ring, stream->ring.subbuf_records - 1);
	KUNIT_EXPECT_FALSE(test, offer(stream));
	ring_consume(&stream->ring, 1);
	KUNIT_EXPECT_TRUE(test, offer(stream));
}

static void notes_wait_for_room_and_keep_their_order(struct kunit *test)
{
	struct stream *stream = test->priv;
	union addrtrace_record lost, state;

	offer_many(stream, 3000);
	stream_note_state(stream, ADDRTRACE_HALTED_THROTTLED);
	fsleep(1000);
	stream_note_state(stream, 0);
	ring_consume(&stream->ring, ring_unread(&stream->ring));
	stream_flush(stream);
	lost = take(test, ADDRTRACE_RECORD_LOST);
	state = take(test, ADDRTRACE_RECORD_STATE);
	KUNIT_EXPECT_EQ(test, lost.lost.causes, ADDRTRACE_LOST_RING_FULL);
	KUNIT_EXPECT_LE(test, lost.lost.until, state.state.time);
	KUNIT_EXPECT_EQ(test, state.state.halted, 0);
	KUNIT_EXPECT_GE(test, state.state.throttled_ns, 900 * NSEC_PER_USEC);
	KUNIT_EXPECT_EQ(test, state.state.stopped_ns, 0);
}

static void a_raw_record_always_follows_its_sample(struct kunit *test)
{
	struct stream *stream = test->priv;
	int lap, i;

	/* The note of each lap's loss shifts the pairs against the sub-buffers. */
	for (lap = 0; lap < 3; lap++) {
		for (i = 0; i < 1000; i++)
			if (offer(stream))
				stream_write_raw(stream, stream->books.taken - 1, 0, 0, 0);
		stream_publish(stream);
		if (lap)
			take(test, ADDRTRACE_RECORD_LOST);
		while (ring_unread(&stream->ring)) {
			u64 number = take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr;

			KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_RAW).raw.words[0],
					number);
		}
	}
}

static void readers_hear_once_per_subbuffer(struct kunit *test)
{
	struct stream *stream = test->priv;

	offer_many(stream, stream->ring.subbuf_records - 1);
	KUNIT_EXPECT_FALSE(test, stream_has_news(stream));
	offer_many(stream, 1);
	KUNIT_EXPECT_TRUE(test, stream_has_news(stream));
	ring_consume(&stream->ring, ring_unread(&stream->ring));
	offer_many(stream, 1);
	KUNIT_EXPECT_FALSE(test, stream_has_news(stream));
	stream_flush(stream);
	KUNIT_EXPECT_TRUE(test, stream_has_news(stream));
}

static void the_totals_arrive_even_if_the_ring_is_full(struct kunit *test)
{
	struct stream *stream = test->priv;
	const union addrtrace_record *closing = stream->closing.records;

	offer_many(stream, 3000);
	KUNIT_EXPECT_FALSE(test, stream_has_ended(stream));
	stream_finish(stream, ADDRTRACE_END_STOPPED, stream_now(stream));
	KUNIT_EXPECT_TRUE(test, stream_has_ended(stream));
	KUNIT_ASSERT_EQ(test, stream->closing.count, 3);
	KUNIT_EXPECT_EQ(test, closing[0].lost.count, closing[2].totals.books.lost);
	KUNIT_EXPECT_EQ(test, closing[1].state.halted, ADDRTRACE_HALTED_ENDED);
	KUNIT_EXPECT_EQ(test, closing[1].state.end, ADDRTRACE_END_STOPPED);
	KUNIT_EXPECT_EQ(test, closing[2].totals.books.written, ring_unread(&stream->ring));
	KUNIT_EXPECT_EQ(test, closing[2].totals.books.taken, 3000);
}

static struct kunit_case cases[] = { KUNIT_CASE(records_are_hidden_until_published),
				     KUNIT_CASE(order_survives_many_laps),
				     KUNIT_CASE(a_full_ring_keeps_the_old_and_counts_the_new),
				     KUNIT_CASE(a_half_read_subbuffer_is_not_reused),
				     KUNIT_CASE(notes_wait_for_room_and_keep_their_order),
				     KUNIT_CASE(a_raw_record_always_follows_its_sample),
				     KUNIT_CASE(readers_hear_once_per_subbuffer),
				     KUNIT_CASE(the_totals_arrive_even_if_the_ring_is_full),
				     {} };

static struct kunit_suite suite = { .name = "addrtrace_stream",
				    .init = set_up,
				    .test_cases = cases };
kunit_test_suite(suite);
