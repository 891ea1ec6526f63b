// SPDX-License-Identifier: GPL-2.0
/* The ring and the stream, with one side running at a time. */
#include <linux/delay.h>

#include "stream/ring.c"
#include "stream/stream.c"
#include "fixtures.h"

static DECLARE_WAIT_QUEUE_HEAD(readers);

KUNIT_DEFINE_ACTION_WRAPPER(put_stream, at_stream_put, struct stream *);

struct stream *new_stream(struct kunit *test, struct addrtrace_config *config)
{
	struct addrtrace_start start = { .type = ADDRTRACE_RECORD_START, .weight = 100 };
	struct stream *stream;

	config->buffer_size = ADDRTRACE_MIN_BUFFER;
	stream = at_stream_create(config, &start, &readers);
	KUNIT_ASSERT_NOT_NULL(test, stream);
	stream->random = 1;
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
		.time = stream->clock,
		.vaddr = stream->books.taken++,
	};

	return at_stream_write(stream, &sample);
}

static void offer_many(struct stream *stream, unsigned int count)
{
	while (count--)
		offer(stream);
	at_stream_publish(stream);
}

static union addrtrace_record take(struct kunit *test, enum addrtrace_record_type type)
{
	struct stream *stream = test->priv;
	union addrtrace_record record;
	size_t count;

	record = *at_ring_peek(&stream->ring, &count);
	KUNIT_ASSERT_GT(test, count, 0);
	KUNIT_ASSERT_EQ(test, record.type, type);
	at_ring_consume(&stream->ring, 1);
	return record;
}

struct reading {
	u64 next_number;
	u64 weight;
	u64 samples, lost, estimate;
};

/* Every sample must be in its place, counting those that are said to be lost. */
static void read_all(struct kunit *test, struct reading *reading, bool has_raw)
{
	struct stream *stream = test->priv;
	size_t count;

	while (at_ring_unread(&stream->ring)) {
		union addrtrace_record record = take(test,
						     at_ring_peek(&stream->ring, &count)->type);

		if (record.type == ADDRTRACE_RECORD_LOST) {
			reading->lost += record.lost.count;
			reading->next_number += record.lost.count;
		} else if (record.type == ADDRTRACE_RECORD_WEIGHT) {
			reading->weight = record.weight.weight;
		} else {
			KUNIT_ASSERT_EQ(test, record.type, ADDRTRACE_RECORD_SAMPLE);
			KUNIT_ASSERT_EQ(test, record.sample.vaddr, reading->next_number++);
			reading->samples++;
			reading->estimate += reading->weight;
			if (has_raw)
				KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_RAW).raw.words[0],
						record.sample.vaddr);
		}
	}
}

/* Until not even the reserve has room. */
static void fill_up(struct stream *stream)
{
	union addrtrace_record filler = {};

	while (at_ring_room(&stream->ring) >= SAMPLE_SLOTS)
		at_ring_put(&stream->ring, &filler);
	at_stream_publish(stream);
}

static void records_are_hidden_until_published(struct kunit *test)
{
	struct stream *stream = test->priv;

	offer(stream);
	KUNIT_EXPECT_EQ(test, at_ring_unread(&stream->ring), 0);
	at_stream_publish(stream);
	KUNIT_EXPECT_EQ(test, at_ring_unread(&stream->ring), 1);
}

static void order_survives_many_laps(struct kunit *test)
{
	struct stream *stream = test->priv;
	u64 expected = 0;
	int batch;

	for (batch = 1; batch < 768; batch += 37) {
		offer_many(stream, batch);
		while (at_ring_unread(&stream->ring))
			KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr,
					expected++);
	}
	KUNIT_EXPECT_GT(test, expected, 5 * stream->ring.capacity);
	KUNIT_EXPECT_EQ(test, stream->books.written, stream->books.taken);
}

static void a_full_ring_keeps_the_old_and_counts_the_new(struct kunit *test)
{
	struct stream *stream = test->priv;
	struct reading reading = {};
	u64 i;

	offer_many(stream, 3000);
	KUNIT_EXPECT_EQ(test, stream->books.written + stream->books.lost, 3000);
	for (i = 0; i < stream->ring.capacity - reserve(stream); i++)
		KUNIT_ASSERT_EQ(test, take(test, ADDRTRACE_RECORD_SAMPLE).sample.vaddr,
				reading.next_number++);
	read_all(test, &reading, false);
	offer_many(stream, 1);
	read_all(test, &reading, false);
	KUNIT_EXPECT_EQ(test, reading.next_number, 3001);
	KUNIT_EXPECT_EQ(test, reading.lost, stream->books.lost);
	KUNIT_EXPECT_EQ(test, reading.weight, 100);
}

static void the_reserve_weighs_for_what_is_lost(struct kunit *test)
{
	struct reading reading = { .weight = 100 };
	struct stream *stream = test->priv;
	int lap;

	for (lap = 0; lap < 200; lap++) {
		offer_many(stream, 3000);
		read_all(test, &reading, false);
	}
	KUNIT_EXPECT_GT(test, reading.lost, 2 * reading.samples);
	KUNIT_EXPECT_GT(test, reading.estimate, stream->books.taken * 90);
	KUNIT_EXPECT_LT(test, reading.estimate, stream->books.taken * 110);
}

static void only_a_weight_that_a_sample_has_is_written(struct kunit *test)
{
	struct stream *stream = test->priv;
	union addrtrace_record record;

	offer_many(stream, 1);
	at_stream_set_weights(stream, 200, 200, ADDRTRACE_WEIGHT_BUDGET);
	at_stream_set_weights(stream, 400, 900, ADDRTRACE_WEIGHT_BUDGET);
	offer_many(stream, 2);
	take(test, ADDRTRACE_RECORD_SAMPLE);
	record = take(test, ADDRTRACE_RECORD_WEIGHT);
	KUNIT_EXPECT_EQ(test, record.weight.weight, 400);
	KUNIT_EXPECT_EQ(test, record.weight.detail_weight, 900);
	KUNIT_EXPECT_EQ(test, record.weight.causes, ADDRTRACE_WEIGHT_BUDGET);
	KUNIT_EXPECT_EQ(test, at_ring_unread(&stream->ring), 2);
}

static void a_half_read_subbuffer_is_not_reused(struct kunit *test)
{
	struct stream *stream = test->priv;

	fill_up(stream);
	at_ring_consume(&stream->ring, stream->ring.subbuf_records - 1);
	KUNIT_EXPECT_FALSE(test, offer(stream));
	at_ring_consume(&stream->ring, 1);
	KUNIT_EXPECT_TRUE(test, offer(stream));
}

static void notes_wait_for_room_and_keep_their_order(struct kunit *test)
{
	struct stream *stream = test->priv;
	union addrtrace_record lost, state;

	fill_up(stream);
	offer_many(stream, 1);
	at_stream_note_state(stream, ADDRTRACE_HALTED_THROTTLED);
	fsleep(1000);
	at_stream_note_state(stream, 0);
	at_ring_consume(&stream->ring, at_ring_unread(&stream->ring));
	at_stream_flush(stream);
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
	struct reading reading = {};
	int lap, i;

	/* The note of each lap's loss shifts the pairs against the sub-buffers. */
	for (lap = 0; lap < 3; lap++) {
		for (i = 0; i < 1000; i++)
			if (offer(stream))
				at_stream_write_raw(stream, stream->books.taken - 1, 0, 0, 0);
		at_stream_publish(stream);
		read_all(test, &reading, true);
	}
	KUNIT_EXPECT_EQ(test, reading.samples, stream->books.written);
}

static void readers_hear_once_per_subbuffer(struct kunit *test)
{
	struct stream *stream = test->priv;

	offer_many(stream, stream->ring.subbuf_records - 1);
	KUNIT_EXPECT_FALSE(test, at_stream_is_readable(stream));
	offer_many(stream, 1);
	KUNIT_EXPECT_TRUE(test, at_stream_is_readable(stream));
	at_ring_consume(&stream->ring, at_ring_unread(&stream->ring));
	offer_many(stream, 1);
	KUNIT_EXPECT_FALSE(test, at_stream_is_readable(stream));
	at_stream_flush(stream);
	KUNIT_EXPECT_TRUE(test, at_stream_is_readable(stream));
}

static void the_totals_arrive_even_if_the_ring_is_full(struct kunit *test)
{
	struct stream *stream = test->priv;
	const union addrtrace_record *closing = stream->closing.records;
	struct reading reading = {};

	offer_many(stream, 3000);
	read_all(test, &reading, false);
	fill_up(stream);
	offer_many(stream, 1);
	KUNIT_EXPECT_FALSE(test, at_stream_has_ended(stream));
	at_stream_finish(stream, ADDRTRACE_END_STOPPED, at_stream_now(stream));
	KUNIT_EXPECT_TRUE(test, at_stream_has_ended(stream));
	KUNIT_ASSERT_EQ(test, stream->closing.count, 3);
	KUNIT_EXPECT_EQ(test, reading.lost + closing[0].lost.count, closing[2].totals.books.lost);
	KUNIT_EXPECT_EQ(test, closing[1].state.halted, ADDRTRACE_HALTED_ENDED);
	KUNIT_EXPECT_EQ(test, closing[1].state.end, ADDRTRACE_END_STOPPED);
	KUNIT_EXPECT_EQ(test, closing[2].totals.books.written, reading.samples);
	KUNIT_EXPECT_EQ(test, closing[2].totals.books.taken, 3001);
}

static struct kunit_case cases[] = { KUNIT_CASE(records_are_hidden_until_published),
				     KUNIT_CASE(order_survives_many_laps),
				     KUNIT_CASE(a_full_ring_keeps_the_old_and_counts_the_new),
				     KUNIT_CASE(the_reserve_weighs_for_what_is_lost),
				     KUNIT_CASE(only_a_weight_that_a_sample_has_is_written),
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
