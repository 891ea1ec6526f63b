// SPDX-License-Identifier: GPL-2.0
/*
 * The whole tool, with the stand-ins below in place of the library's calls to the module, so that
 * "record" runs on any machine. Its samples are made up:
 *
 *	MOCK_SAMPLES	a file to which the command appends samples, each with a RAW record
 *	MOCK_BATCH_NS	their times are rounded up to this, as if they were those of a drain
 *	MOCK_RATE	so many more a second, in the first pages of the command's heap
 *	MOCK_IBS	if set, the backend is IBS and not PEBS
 */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <addrtrace/session.h>

#include "base/clocks.h"
#include "base/sysfs.h"
#include "mock-session.h"

/* A thread's samples come in order, so each gets a CPU to itself, as far as they go. */
#define NR_STREAMS	64
#define MAX_PAIRS	1024
#define HEAP_BYTES	(128 << 10)
#define START_BRK_FIELD 45 /* of /proc/PID/stat, counted from the end of the name */

struct addrtrace_streams {
	int fd;
	bool started;
	__u64 batch_ns;
	__u64 rate;
	__u64 made_up_until;
	__u64 heap;
	__u64 written[NR_STREAMS];
	addrtrace_consumer *consume;
	void *context;
};

static __u64 setting(const char *name)
{
	return strtoull(getenv(name) ?: "0", NULL, 0);
}

int addrtrace_session_open(struct addrtrace_session **session, unsigned int flags G_GNUC_UNUSED,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	*session = NULL;
	return 0;
}

int addrtrace_session_start(struct addrtrace_session *session G_GNUC_UNUSED,
			    const struct addrtrace_config *config,
			    struct addrtrace_error *error G_GNUC_UNUSED)
{
	status = (struct addrtrace_status){ ADDRTRACE_SESSION_RUNNING,
					    .start_time = clock_ns(CLOCK_MONOTONIC_RAW),
					    .config = *config };
	status.config.cpus[0] = G_MAXUINT64;
	return 0;
}

int addrtrace_streams_open(struct addrtrace_streams **streams, const __u64 *cpus G_GNUC_UNUSED,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	*streams = g_new0(struct addrtrace_streams, 1);
	(*streams)->fd = open(getenv("MOCK_SAMPLES") ?: "/dev/null",
			      O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	(*streams)->batch_ns = setting("MOCK_BATCH_NS");
	(*streams)->rate = setting("MOCK_RATE");
	(*streams)->made_up_until = status.start_time;
	return 0;
}

void addrtrace_streams_close(struct addrtrace_streams *streams)
{
	close(streams->fd);
	g_free(streams);
}

static void start_streams(const struct addrtrace_streams *streams)
{
	union addrtrace_record record;

	record.start = (struct addrtrace_start){
		.type = ADDRTRACE_RECORD_START,
		.version = ADDRTRACE_ABI_VERSION,
		.record_size = ADDRTRACE_RECORD_SIZE,
		.backend = getenv("MOCK_IBS") ? ADDRTRACE_BACKEND_IBS : ADDRTRACE_BACKEND_PEBS,
		.magic = ADDRTRACE_MAGIC,
		.time = status.start_time,
		.period = 1,
		.weight = 1,
		.fields = streams->batch_ns ? 0 : ADDRTRACE_FIELD_EXACT_TIME,
	};
	for (; record.start.cpu < NR_STREAMS; record.start.cpu++)
		streams->consume(streams->context, record.start.cpu, &record, 1);
}

/* A pair that lies across a page may be there only in part. */
static void read_samples(struct addrtrace_streams *streams)
{
	union addrtrace_record pairs[MAX_PAIRS][2];
	ssize_t size;

	while ((size = read(streams->fd, pairs, sizeof(pairs))) > 0) {
		lseek(streams->fd, -(off_t)(size % sizeof(*pairs)), SEEK_CUR);
		for (size_t i = 0; i < size / sizeof(*pairs); i++) {
			struct addrtrace_sample *sample = &pairs[i]->sample;

			if (streams->batch_ns)
				sample->time += streams->batch_ns -
						sample->time % streams->batch_ns;
			streams->written[sample->tid % NR_STREAMS]++;
			streams->consume(streams->context, sample->tid % NR_STREAMS, pairs[i], 2);
		}
		if (size != sizeof(pairs))
			break;
	}
}

static __u64 heap_of(__u32 pid)
{
	g_autofree char *text = file_text("/proc/%u/stat", pid);
	g_auto(GStrv) fields = g_strsplit(strrchr(text, ')') ?: "", " ", 0);

	return g_strv_length(fields) > START_BRK_FIELD ?
		       strtoull(fields[START_BRK_FIELD], NULL, 10) :
		       0;
}

static void make_up_samples(struct addrtrace_streams *streams)
{
	union addrtrace_record record = { .sample = { ADDRTRACE_RECORD_SAMPLE } };
	__u64 now = clock_ns(CLOCK_MONOTONIC_RAW), step = NS_PER_SECOND / streams->rate;

	if (!streams->heap && now - status.start_time > 50 * NS_PER_MS)
		streams->heap = heap_of(status.config.target_id);
	record.sample.pid = status.config.target_id;
	for (; streams->made_up_until + step < now; streams->written[0]++) {
		record.sample.time = streams->made_up_until += step;
		record.sample.vaddr = streams->heap +
				      (record.sample.time * 40503 >> 8) % HEAP_BYTES;
		streams->consume(streams->context, 0, &record, 1);
	}
}

static void end_streams(const struct addrtrace_streams *streams)
{
	union addrtrace_record records[2];

	records[0].state = (struct addrtrace_state){ ADDRTRACE_RECORD_STATE, ADDRTRACE_HALTED_ENDED,
						     ADDRTRACE_END_STOPPED,
						     .time = clock_ns(CLOCK_MONOTONIC_RAW) };
	for (unsigned int cpu = 0; cpu < NR_STREAMS; cpu++) {
		records[1].totals = (struct addrtrace_totals){ ADDRTRACE_RECORD_TOTALS,
							       .books = { streams->written[cpu],
									  streams->written[cpu] } };
		streams->consume(streams->context, cpu, records, 2);
	}
}

int addrtrace_streams_read(struct addrtrace_streams *streams, int timeout_ms,
			   addrtrace_consumer *consume, void *context,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	bool last = stopped;

	if (timeout_ms)
		g_usleep(MIN(timeout_ms, 100) * 1000);
	streams->consume = consume;
	streams->context = context;
	if (!streams->started)
		start_streams(streams);
	streams->started = true;
	read_samples(streams);
	if (streams->rate)
		make_up_samples(streams);
	if (last)
		end_streams(streams);
	return !last;
}
