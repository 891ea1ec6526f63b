// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clocks.h"
#include "record/drain.h"
#include "record/quota.h"

/* Buffered records are written this often, so that a kill loses less than a second of them. */
#define FLUSH_INTERVAL (500 * NS_PER_MS)

/* One reader is many times faster than this many CPUs that sample within the default budget. */
#define CPUS_PER_READER 16

struct reader {
	struct drain *drain;
	struct cpus home; /* where it runs; empty for anywhere */
	struct addrtrace_streams *streams;
	GThread *thread;
	struct addrtrace_encoder *encoder;
	struct addrtrace_error write_error;
	struct addrtrace_error read_error;
};

struct drain {
	struct addrtrace_writer *writer;
	atomic_ullong bytes; /* in the file, when a reader last looked */
	__u64 max_bytes;
	struct quota *quota; /* or NULL */
	struct join *join; /* likewise */
	int alert;
	struct cpus cpus;
	/* By CPU. Only that CPU's reader touches an entry, so they need no lock. */
	struct stream_notes notes[ADDRTRACE_MAX_CPUS];
	struct addrtrace_books books[ADDRTRACE_MAX_CPUS];
	unsigned int count;
	struct reader readers[];
};

static void take_note(void *context, __u32 cpu, const union addrtrace_record *note)
{
	struct drain *drain = context;

	stream_notes_add(&drain->notes[cpu], note);
	if (note->type == ADDRTRACE_RECORD_TOTALS)
		drain->books[cpu] = note->totals.books;
}

static int encode(void *context, unsigned int cpu, const union addrtrace_record *records,
		  size_t count)
{
	struct reader *reader = context;

	return addrtrace_encoder_add(reader->encoder, cpu, records, count, &reader->write_error);
}

/* Hands on what was held back. @read_at is as for join_release(). */
static int release(struct reader *reader, __u64 read_at)
{
	struct quota *quota = reader->drain->quota;
	struct join *join = reader->drain->join;

	if (!quota)
		return join_release(join, read_at, encode, reader);
	if (join)
		join_release(join, read_at, quota_hold, quota);
	return quota_release(quota, encode, reader);
}

/* Returns as addrtrace_streams_read() does. */
static int read_streams(struct reader *reader, int timeout_ms)
{
	struct pollfd due = { addrtrace_streams_fd(reader->streams), POLLIN };
	struct quota *quota = reader->drain->quota;
	struct join *join = reader->drain->join;
	int unfinished;
	__u64 now;

	if (!quota && !join)
		return addrtrace_streams_read(reader->streams, timeout_ms, encode, reader,
					      &reader->read_error);
	poll(&due, 1, join ? MIN(timeout_ms, join_interval_ms(join)) : timeout_ms);
	now = clock_ns(CLOCK_MONOTONIC_RAW);
	unfinished = addrtrace_streams_read(reader->streams, 0, join ? join_hold : quota_hold,
					    join ? (void *)join : quota, &reader->read_error);
	return release(reader, now) ?: unfinished;
}

static bool limit_is_reached(const struct drain *drain)
{
	return (drain->quota && quota_is_spent(drain->quota)) ||
	       (drain->max_bytes && drain->bytes >= drain->max_bytes);
}

static void *run_reader(void *context)
{
	struct reader *reader = context;
	__u64 flush_at = 0;
	int unfinished;

	/* The thread moves first, so that the encoder's memory is on its node too. */
	if (cpus_count(&reader->home))
		cpus_run_on(&reader->home);
	reader->encoder = addrtrace_encoder_new(reader->drain->writer);
	addrtrace_encoder_watch_notes(reader->encoder, take_note, reader->drain);
	do {
		unfinished = read_streams(reader, ms_until(flush_at));
		if (unfinished <= 0 || !ms_until(flush_at)) {
			if (addrtrace_encoder_flush(reader->encoder, &reader->write_error))
				break;
			flush_at = clock_ns(CLOCK_MONOTONIC) + FLUSH_INTERVAL;
		}
		reader->drain->bytes = addrtrace_writer_size(reader->drain->writer);
		if (limit_is_reached(reader->drain))
			eventfd_write(reader->drain->alert, 1);
	} while (unfinished > 0);
	eventfd_write(reader->drain->alert, 1);
	return NULL;
}

static int node_of(const struct addrtrace_machine *machine, int cpu)
{
	return (size_t)cpu < machine->nr_cpus ? MAX(machine->cpu_nodes[cpu], 0) : 0;
}

GArray *drain_plan(const struct cpus *cpus, const struct addrtrace_machine *machine)
{
	GArray *shares = g_array_new(FALSE, TRUE, sizeof(struct cpus));
	struct {
		unsigned int share;
		unsigned int cpus;
	} nodes[ADDRTRACE_MAX_NODES] = {};

	for_each_cpu(cpu, cpus) {
		int node = node_of(machine, cpu) % ADDRTRACE_MAX_NODES;

		if (nodes[node].cpus++ % CPUS_PER_READER == 0) {
			nodes[node].share = shares->len;
			g_array_set_size(shares, shares->len + 1);
		}
		cpus_add(&g_array_index(shares, struct cpus, nodes[node].share), cpu);
	}
	return shares;
}

/* A reader runs on its CPUs' node, but never outside the affinity that the tool was given. */
static void find_home(struct reader *reader, const struct addrtrace_machine *machine, int node)
{
	struct cpus allowed;

	cpus_allowed(&allowed);
	for_each_cpu(cpu, &allowed) {
		if (node_of(machine, cpu) == node)
			cpus_add(&reader->home, cpu);
	}
}

static void drain_free(struct drain *drain)
{
	for (unsigned int i = 0; i < drain->count; i++)
		addrtrace_streams_close(drain->readers[i].streams);
	if (drain->quota)
		quota_free(drain->quota);
	close(drain->alert);
	g_free(drain);
}

static int add_reader(struct drain *drain, const struct cpus *share,
		      const struct addrtrace_machine *machine, struct addrtrace_error *error)
{
	struct reader *reader = &drain->readers[drain->count++];

	reader->drain = drain;
	if (machine)
		find_home(reader, machine, node_of(machine, cpus_next(share, 0)));
	return addrtrace_streams_open(&reader->streams, share->bits, error);
}

int drain_start(struct drain **result, const struct cpus *cpus,
		const struct addrtrace_machine *machine, struct addrtrace_writer *writer,
		struct drain_limits limits, struct join *join, struct addrtrace_error *error)
{
	g_autoptr(GArray) shares = drain_plan(cpus, machine);
	struct drain *drain = g_malloc0(sizeof(*drain) + (shares->len + 1) * sizeof(struct reader));
	int err = 0;

	drain->cpus = *cpus;
	drain->writer = writer;
	drain->max_bytes = limits.bytes;
	drain->quota = limits.samples ? quota_new(limits.samples) : NULL;
	drain->join = join;
	drain->alert = eventfd(0, EFD_CLOEXEC);
	if (drain->alert < 0) {
		err = addrtrace_fail(error, errno, "cannot start reading: %m");
	} else if (drain->quota || join || shares->len < 2) {
		/* A quota or a join must see every CPU's samples together. */
		err = add_reader(drain, cpus, NULL, error);
	} else {
		for (guint i = 0; i < shares->len && !err; i++)
			err = add_reader(drain, &g_array_index(shares, struct cpus, i), machine,
					 error);
	}
	if (err) {
		drain_free(drain);
		return err;
	}
	for (unsigned int i = 0; i < drain->count; i++)
		drain->readers[i].thread = g_thread_new("reader", run_reader, &drain->readers[i]);
	*result = drain;
	return 0;
}

int drain_fd(const struct drain *drain)
{
	return drain->alert;
}

__u64 drain_bytes(const struct drain *drain)
{
	return drain->bytes;
}

int drain_finish(struct drain *drain, struct coverage *coverage, struct addrtrace_error *error)
{
	int err = 0;

	for (unsigned int i = 0; i < drain->count; i++) {
		struct reader *reader = &drain->readers[i];
		const struct addrtrace_error *failure;

		g_thread_join(reader->thread);
		if (drain->join && !release(reader, G_MAXUINT64))
			addrtrace_encoder_flush(reader->encoder, &reader->write_error);
		addrtrace_encoder_free(reader->encoder);
		failure = reader->write_error.code ? &reader->write_error : &reader->read_error;
		if (failure->code)
			err = addrtrace_fail(error, failure->code, "%s", failure->message);
	}
	*coverage = (struct coverage){};
	for_each_cpu(cpu, &drain->cpus)
		coverage_add(coverage, cpu, &drain->notes[cpu], &drain->books[cpu]);
	drain_free(drain);
	return err;
}
