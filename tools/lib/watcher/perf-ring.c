// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file-identity.h"
#include "lib/watcher/perf-ring.h"
#include "remap-actions.h"

#define CONTROL_SIZE 4096
/* The most that perf_event_mlock_kb allows by default. It holds about 200 short processes. */
#define DATA_SIZE (512 << 10)
/* With this much room, the ring takes even the mapping of a file with the longest path. */
#define SAFE_ROOM (2 * PATH_MAX)
/* PERF_FORMAT_LOST: every supported kernel has it, but the installed headers may be older. */
#define READ_LOST_COUNT (1U << 4)

/* The records of perf_event_open(2) that are asked for. All but a sample end with their time. */
union perf_record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
		__u64 start, length, offset;
		union {
			struct {
				__u8 build_id_size, reserved[3];
				__u8 build_id[ADDRTRACE_BUILD_ID_SIZE];
			};
			struct {
				__u32 major, minor;
				__u64 inode, generation;
			};
		};
		__u32 prot, flags;
		char name[];
	} mmap;
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
		char name[];
	} comm;
	struct {
		struct perf_event_header header;
		__u32 pid, parent_pid, tid, parent_tid;
	} task;
	struct __attribute__((packed)) {
		struct perf_event_header header;
		__u32 pid, tid;
		__u64 time;
		__u32 raw_size;
		__u64 common; /* to all trace events */
		__u64 action, start, length;
	} remap;
	__u64 words[(G_MAXUINT16 + 1) / sizeof(__u64)];
};

static int open_event(struct perf_event_attr *attributes, int cpu, int cgroup)
{
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (cgroup >= 0 ? PERF_FLAG_PID_CGROUP : 0);

	attributes->size = sizeof(*attributes);
	attributes->read_format = READ_LOST_COUNT;
	attributes->sample_id_all = 1;
	attributes->use_clockid = 1;
	attributes->clockid = CLOCK_MONOTONIC_RAW;
	return syscall(SYS_perf_event_open, attributes, cgroup, cpu, -1, flags);
}

int perf_ring_open(struct perf_ring *ring, int cpu, int cgroup)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.mmap = 1,
		.comm = 1,
		.task = 1,
		.watermark = 1,
		.mmap_data = 1,
		.mmap2 = 1,
		.comm_exec = 1,
		.build_id = 1,
		.wakeup_watermark = DATA_SIZE / 8,
	};
	int fd = open_event(&attributes, cpu, cgroup);
	void *page;
	int err;

	if (fd < 0)
		return -errno;
	page = mmap(NULL, CONTROL_SIZE + DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		err = -errno;
		close(fd);
		return err;
	}
	*ring = (struct perf_ring){ fd, page, -1 };
	return 0;
}

int perf_ring_add_remaps(struct perf_ring *ring, int cpu, int cgroup, __u32 event_id)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = event_id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
	};

	ring->remaps = open_event(&attributes, cpu, cgroup);
	if (ring->remaps < 0 || ioctl(ring->remaps, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return -errno;
	return 0;
}

void perf_ring_close(struct perf_ring *ring)
{
	if (!ring->page)
		return;
	if (ring->remaps >= 0)
		close(ring->remaps);
	munmap(ring->page, CONTROL_SIZE + DATA_SIZE);
	close(ring->fd);
	ring->page = NULL;
}

static void translate_mmap(const union perf_record *record, struct addrtrace_sideband *entry)
{
	entry->type = ADDRTRACE_SIDEBAND_MMAP;
	entry->pid = record->mmap.pid;
	entry->tid = record->mmap.tid;
	entry->start = record->mmap.start;
	entry->length = record->mmap.length;
	entry->offset = record->mmap.offset;
	entry->prot = record->mmap.prot;
	entry->flags = record->mmap.flags & (MAP_SHARED | MAP_PRIVATE | MAP_HUGETLB);
	entry->name = g_strdup(record->mmap.name);
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		entry->build_id_size = MIN(record->mmap.build_id_size, ADDRTRACE_BUILD_ID_SIZE);
		memcpy(entry->build_id, record->mmap.build_id, entry->build_id_size);
	} else {
		entry->file.device = device_number(record->mmap.major, record->mmap.minor);
		entry->file.inode = record->mmap.inode;
		entry->file.generation = record->mmap.generation;
	}
}

static void translate_remap(const union perf_record *record, struct addrtrace_sideband *entry)
{
	static const __u32 types[] = {
		[REMAP_UNMAP] = ADDRTRACE_SIDEBAND_UNMAP,
		[REMAP_MOVE] = ADDRTRACE_SIDEBAND_REMAP,
		[REMAP_COPY] = ADDRTRACE_SIDEBAND_REMAP,
		[REMAP_DONE] = ADDRTRACE_SIDEBAND_REMAPPED,
		[REMAP_MISSED] = ADDRTRACE_SIDEBAND_LOST,
	};

	entry->type = record->remap.action < G_N_ELEMENTS(types) ? types[record->remap.action] : 0;
	entry->pid = record->remap.pid;
	entry->tid = record->remap.tid;
	entry->start = record->remap.start;
	entry->length = record->remap.length;
	entry->flags = record->remap.action == REMAP_COPY ? MREMAP_DONTUNMAP : 0;
}

static __u64 time_of(const union perf_record *record)
{
	if (record->header.type == PERF_RECORD_SAMPLE)
		return record->remap.time;
	return record->words[record->header.size / sizeof(__u64) - 1];
}

static void translate(const union perf_record *record, struct addrtrace_sideband *entry)
{
	bool is_exec = record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	bool is_fork = record->header.type == PERF_RECORD_FORK;

	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		translate_mmap(record, entry);
		break;
	case PERF_RECORD_SAMPLE:
		translate_remap(record, entry);
		break;
	case PERF_RECORD_COMM:
		entry->type = is_exec ? ADDRTRACE_SIDEBAND_EXEC : ADDRTRACE_SIDEBAND_COMM;
		entry->pid = record->comm.pid;
		entry->tid = record->comm.tid;
		entry->name = g_strdup(record->comm.name);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		entry->type = is_fork ? ADDRTRACE_SIDEBAND_FORK : ADDRTRACE_SIDEBAND_EXIT;
		entry->pid = record->task.pid;
		entry->tid = record->task.tid;
		entry->parent_pid = record->task.parent_pid;
		entry->parent_tid = record->task.parent_tid;
		break;
	}
}

/* A record may wrap around, but its header, being aligned, cannot. */
static void copy_record(const struct perf_ring *ring, __u64 position, union perf_record *record)
{
	const char *data = (const char *)ring->page + CONTROL_SIZE;
	size_t at = position % DATA_SIZE;
	size_t size = ((const struct perf_event_header *)(data + at))->size;
	size_t before_end = MIN(size, DATA_SIZE - at);

	memcpy(record, data + at, before_end);
	memcpy((char *)record + before_end, data, size - before_end);
}

static __u64 lost_by(int event)
{
	struct {
		__u64 value, lost;
	} counts;

	return read(event, &counts, sizeof(counts)) == sizeof(counts) ? counts.lost : 0;
}

/*
 * perf tells of a loss only along with the CPU's next record, and there may never be one. Asking
 * interrupts that CPU, so it is done only when a loss is possible.
 */
static void ask_for_losses(struct perf_ring *ring, __u64 time, GArray *entries)
{
	struct addrtrace_sideband entry = { time, ADDRTRACE_SIDEBAND_LOST };
	__u64 lost = lost_by(ring->fd) + (ring->remaps >= 0 ? lost_by(ring->remaps) : 0);

	if (lost <= ring->lost)
		return;
	entry.length = lost - ring->lost;
	ring->lost = lost;
	g_array_append_val(entries, entry);
}

static __u64 head_of(const struct perf_ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

void perf_ring_take(struct perf_ring *ring, __u64 until, GArray *entries)
{
	union perf_record record;
	__u64 head, first, tail;
	bool told_of_loss = false;

	if (!ring->page)
		return;
	head = head_of(ring);
	first = ring->page->data_tail;
	for (tail = first; tail < head; tail += record.header.size) {
		struct addrtrace_sideband entry = {};

		copy_record(ring, tail, &record);
		entry.time = time_of(&record);
		if (entry.time > until)
			break;
		told_of_loss |= record.header.type == PERF_RECORD_LOST;
		translate(&record, &entry);
		if (entry.type)
			g_array_append_val(entries, entry);
	}
	/* A full barrier: the head must be read again only after the room has been given back. */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_SEQ_CST);
	if (told_of_loss || head_of(ring) - first > DATA_SIZE - SAFE_ROOM)
		ask_for_losses(ring, until, entries);
}
