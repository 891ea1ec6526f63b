// SPDX-License-Identifier: GPL-2.0
/* A reader on one CPU against a writer in real NMIs on another. */
#include <linux/delay.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "fixtures.h"

#define HANDLER_NAME "addrtrace_race"
#define READER_CPU   0
#define WRITER_CPU   1
#define ROUNDS	     60
#define PATIENCE     (60 * HZ)

struct tally {
	u64 next_number;
	u64 samples;
	u64 lost;
	u64 torn;
	bool timed_out;
};

static struct stream *stream;
static atomic_t samples_wanted;

/* Every word depends on the number, so that a record that is half old shows. */
static struct addrtrace_sample numbered_sample(u64 number)
{
	return (struct addrtrace_sample){
		.type = ADDRTRACE_RECORD_SAMPLE,
		.latency = number,
		.time = number,
		.ip = ~number,
		.vaddr = number * 3,
		.paddr = number * 5,
		.pid = number,
		.tid = number + 1,
	};
}

static int write_in_nmi(unsigned int type, struct pt_regs *regs)
{
	int count = smp_processor_id() == WRITER_CPU ? atomic_read(&samples_wanted) : 0;

	if (!count)
		return NMI_DONE;
	while (count--) {
		struct addrtrace_sample sample = numbered_sample(stream->books.taken++);

		at_stream_write(stream, &sample);
		at_stream_publish(stream);
	}
	atomic_set_release(&samples_wanted, 0);
	return NMI_HANDLED;
}

static void tally_record(struct tally *tally, const union addrtrace_record *record)
{
	struct addrtrace_sample expected = numbered_sample(tally->next_number);

	if (record->type == ADDRTRACE_RECORD_LOST) {
		tally->lost += record->lost.count;
		tally->next_number += record->lost.count;
		return;
	}
	if (record->type == ADDRTRACE_RECORD_WEIGHT) {
		tally->torn += record->weight.time != expected.time;
		return;
	}
	tally->torn += !!memcmp(record, &expected, sizeof(expected));
	tally->samples++;
	tally->next_number++;
}

static void read_all(struct tally *tally)
{
	const union addrtrace_record *records;
	size_t count, i;

	while (records = at_ring_peek(&stream->ring, &count), count) {
		for (i = 0; i < count; i++)
			tally_record(tally, &records[i]);
		at_ring_consume(&stream->ring, count);
	}
}

/* In every fourth round the reader dozes, and the writer has more than the ring holds. */
static void run_round(struct tally *tally, unsigned int round)
{
	unsigned long deadline = jiffies + PATIENCE;
	bool dozes = round % 4 == 3;

	atomic_set(&samples_wanted, stream->ring.capacity * (dozes ? 2 : 1) + round);
	preempt_disable();
	apic->send_IPI_mask(cpumask_of(WRITER_CPU), NMI_VECTOR);
	preempt_enable();
	while (atomic_read_acquire(&samples_wanted) && !tally->timed_out) {
		if (!dozes)
			read_all(tally);
		tally->timed_out = time_after(jiffies, deadline);
		cond_resched();
	}
	read_all(tally);
}

static long run_reader(void *tally)
{
	unsigned int round;

	for (round = 0; round < ROUNDS; round++)
		run_round(tally, round);
	return 0;
}

static void no_record_is_torn_or_unaccounted_for(struct kunit *test)
{
	struct tally tally = {};

	if (!cpu_online(WRITER_CPU))
		kunit_skip(test, "needs two CPUs");
	stream = new_stream(test, new_config(test, ADDRTRACE_EVENT_MEM));
	KUNIT_ASSERT_EQ(test, register_nmi_handler(NMI_LOCAL, write_in_nmi, 0, HANDLER_NAME), 0);
	work_on_cpu(READER_CPU, run_reader, &tally);
	unregister_nmi_handler(NMI_LOCAL, HANDLER_NAME);
	at_stream_flush(stream);
	read_all(&tally);

	KUNIT_EXPECT_FALSE(test, tally.timed_out);
	KUNIT_EXPECT_EQ(test, tally.torn, 0);
	KUNIT_EXPECT_EQ(test, tally.samples, stream->books.written);
	KUNIT_EXPECT_EQ(test, tally.lost, stream->books.lost);
	KUNIT_EXPECT_EQ(test, tally.samples + tally.lost, stream->books.taken);
	KUNIT_EXPECT_GT(test, tally.samples, ROUNDS / 2 * stream->ring.capacity);
	KUNIT_EXPECT_GT(test, tally.lost, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE_SLOW(no_record_is_torn_or_unaccounted_for), {} };

static struct kunit_suite suite = { .name = "addrtrace_race", .test_cases = cases };
kunit_test_suite(suite);
