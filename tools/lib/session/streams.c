// SPDX-License-Identifier: GPL-2.0
/* Reads /dev/addrtrace/cpuN in place, through a read-only mapping of each ring. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <addrtrace/session.h>

#include "base/cpus.h"
#include "lib/session/device.h"

#define MAX_DUE		 64
#define MAX_EDGE_RECORDS 8 /* that come by read(), before or after those in the ring */
/* A ring is given back in this many parts, so that a full one has room again early. */
#define RING_PARTS 4

struct stream {
	unsigned int cpu;
	int fd; /* -1 after the last record */
	const union addrtrace_record *ring;
	struct addrtrace_window window;
	union addrtrace_record edge[MAX_EDGE_RECORDS];
	size_t edge_count; /* not yet handed over */
};

struct addrtrace_streams {
	int epoll;
	unsigned int count;
	int unfinished;
	bool announced; /* every START has been handed over */
	struct stream each[];
};

struct delivery {
	addrtrace_consumer *consume;
	void *context;
};

static size_t ring_size(const struct stream *stream)
{
	return (size_t)stream->window.capacity * sizeof(*stream->ring);
}

static void stream_close(struct stream *stream)
{
	if (stream->ring)
		munmap((void *)stream->ring, ring_size(stream));
	if (stream->fd >= 0)
		close(stream->fd);
	stream->ring = NULL;
	stream->fd = -1;
}

static int advance(struct stream *stream, __u64 consumed)
{
	stream->window.consumed = consumed;
	return ioctl(stream->fd, ADDRTRACE_IOC_ADVANCE, &stream->window) ? -errno : 0;
}

static int read_edge(struct stream *stream)
{
	ssize_t size = read(stream->fd, stream->edge, sizeof(stream->edge));

	if (size < 0)
		return -errno;
	stream->edge_count = size / sizeof(*stream->edge);
	return 0;
}

static int deliver_edge(struct stream *stream, const struct delivery *to)
{
	size_t count = stream->edge_count;

	stream->edge_count = 0;
	return count ? to->consume(to->context, stream->cpu, stream->edge, count) : 0;
}

static int stream_map(struct stream *stream, int epoll)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = stream };
	int err = read_edge(stream);
	void *ring;

	if (!err)
		err = advance(stream, 0);
	if (err)
		return err;
	ring = mmap(NULL, ring_size(stream), PROT_READ, MAP_SHARED, stream->fd, 0);
	if (ring == MAP_FAILED)
		return -errno;
	stream->ring = ring;
	return epoll_ctl(epoll, EPOLL_CTL_ADD, stream->fd, &event) ? -errno : 0;
}

static int add_stream(struct addrtrace_streams *streams, int cpu, struct addrtrace_error *error)
{
	g_autofree char *name = g_strdup_printf("cpu%d", cpu);
	struct stream *stream = &streams->each[streams->count];
	int err;

	stream->cpu = cpu;
	stream->fd = device_open(name, O_RDONLY | O_NONBLOCK, error);
	if (stream->fd < 0)
		return stream->fd;
	err = stream_map(stream, streams->epoll);
	if (!err) {
		streams->count++;
		streams->unfinished++;
		return 0;
	}
	stream_close(stream);
	if (err == -EAGAIN)
		return addrtrace_fail(error, ESRCH, "there is no session to read: start one first");
	return err == -ENODATA ? 0 : addrtrace_fail(error, -err, "cannot map %s's ring: %m", name);
}

int addrtrace_streams_open(struct addrtrace_streams **result, const __u64 *cpus,
			   struct addrtrace_error *error)
{
	struct addrtrace_streams *streams;
	struct cpus wanted;
	int err = 0;

	cpus_present(&wanted);
	for (size_t i = 0; cpus && i < G_N_ELEMENTS(wanted.bits); i++)
		wanted.bits[i] &= cpus[i];
	streams = g_malloc0(sizeof(*streams) + cpus_count(&wanted) * sizeof(struct stream));
	streams->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (streams->epoll < 0)
		err = addrtrace_fail(error, errno, "cannot watch the streams: %m");
	for_each_cpu(cpu, &wanted) {
		if (!err)
			err = add_stream(streams, cpu, error);
	}
	if (err)
		addrtrace_streams_close(streams);
	else
		*result = streams;
	return err;
}

void addrtrace_streams_close(struct addrtrace_streams *streams)
{
	if (!streams)
		return;
	for (unsigned int i = 0; i < streams->count; i++)
		stream_close(&streams->each[i]);
	if (streams->epoll >= 0)
		close(streams->epoll);
	g_free(streams);
}

int addrtrace_streams_fd(const struct addrtrace_streams *streams)
{
	return streams->epoll;
}

/* Stops at the head that it first saw, so that a busy CPU does not starve the others. */
static int drain_ring(struct stream *stream, const struct delivery *to)
{
	const struct addrtrace_window *window = &stream->window;
	int err = advance(stream, 0);
	__u64 head = window->head;

	while (!err && window->tail < head) {
		size_t index = window->tail % window->capacity;
		size_t count = MIN(head - window->tail, window->capacity - index);

		count = MIN(count, window->capacity / RING_PARTS);
		err = to->consume(to->context, stream->cpu, stream->ring + index, count);
		if (!err)
			err = advance(stream, count);
	}
	return err;
}

static int drain(struct addrtrace_streams *streams, struct stream *stream,
		 const struct delivery *to)
{
	int err;

	if (stream->fd < 0)
		return 0;
	err = deliver_edge(stream, to);
	if (!err)
		err = drain_ring(stream, to);
	if (err || !stream->window.ended || stream->window.tail != stream->window.head)
		return err;
	while (!(err = read_edge(stream)) && stream->edge_count) {
		err = deliver_edge(stream, to);
		if (err)
			return err;
	}
	/* Closing would not remove it while a forked child holds a copy of the descriptor. */
	epoll_ctl(streams->epoll, EPOLL_CTL_DEL, stream->fd, NULL);
	stream_close(stream);
	streams->unfinished--;
	return err;
}

static int drain_due(struct addrtrace_streams *streams, int timeout_ms, const struct delivery *to)
{
	struct epoll_event due[MAX_DUE];
	int count = epoll_wait(streams->epoll, due, MAX_DUE, timeout_ms);
	int err = count < 0 && errno != EINTR ? -errno : 0;

	for (int i = 0; i < count && !err; i++)
		err = drain(streams, due[i].data.ptr, to);
	return err;
}

int addrtrace_streams_read(struct addrtrace_streams *streams, int timeout_ms,
			   addrtrace_consumer *consume, void *context,
			   struct addrtrace_error *error)
{
	const struct delivery to = { consume, context };
	int err = 0;

	if (timeout_ms && streams->announced && streams->unfinished) {
		err = drain_due(streams, timeout_ms, &to);
	} else {
		for (unsigned int i = 0; i < streams->count && !err; i++)
			err = drain(streams, &streams->each[i], &to);
		streams->announced = true;
	}
	return err ? addrtrace_fail(error, -err, "cannot take in the samples: %m") :
		     streams->unfinished;
}
