// SPDX-License-Identifier: GPL-2.0
/* The ring as a mapping: how it is read, that it cannot be written, and what it never holds. */
#include <stdlib.h>
#include <sys/wait.h>

#include "abi.h"

#define RING	 ADDRTRACE_MIN_BUFFER
#define CAPACITY (RING / RECORD)

static int map_error(int stream, size_t size, int protection, int sharing, off_t offset)
{
	void *ring = mmap(NULL, size, protection, sharing, stream, offset);

	return ring == MAP_FAILED ? errno : munmap(ring, size);
}

static void *map_ring(int stream)
{
	void *ring = mmap(NULL, RING, PROT_READ, MAP_SHARED, stream, 0);

	must(ring == MAP_FAILED ? -1 : 0, "mmap");
	return ring;
}

static int advance(int stream, __u64 consumed, struct addrtrace_window *window)
{
	*window = (struct addrtrace_window){ consumed };
	return error_of(ioctl(stream, ADDRTRACE_IOC_ADVANCE, window));
}

static void audit_window(int stream, const union addrtrace_record *ring, struct audit *audit)
{
	struct addrtrace_window window;

	must(-advance(stream, 0, &window), "advance");
	for (__u64 n = window.tail; n < window.head; n++)
		audit_record(audit, &ring[n % window.capacity]);
	must(-advance(stream, window.head - window.tail, &window), "advance");
}

static bool child_inherits(void *ring)
{
	int status;

	if (!must(fork(), "fork"))
		_exit(!madvise(ring, RING, MADV_NORMAL));
	must(wait(&status), "wait");
	return status;
}

static void check_protection(int stream, void *ring)
{
	int memory = must(open("/proc/self/mem", O_RDWR | O_LARGEFILE), "/proc/self/mem");

	check_error(map_error(stream, RING, PROT_READ | PROT_WRITE, MAP_SHARED, 0), EACCES,
		    "the ring cannot be mapped for writing");
	check_error(map_error(stream, RING, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0), EACCES,
		    "not even privately");
	check_error(error_of(mprotect(ring, RING, PROT_READ | PROT_WRITE)), EACCES,
		    "nor made writable later");
	check_error(error_of(pwrite64(memory, "", 1, (unsigned long)ring)), EIO,
		    "nor written by a debugger");
	check_error(map_error(stream, RING + PAGE, PROT_READ, MAP_SHARED, 0), ENXIO,
		    "a mapping ends with the ring");
	check_error(map_error(stream, RING, PROT_READ, MAP_SHARED, PAGE), ENXIO, "at any offset");
	check(mremap(ring, RING, 2 * RING, MREMAP_MAYMOVE) == MAP_FAILED, "and cannot grow");
	check(!child_inherits(ring), "a child does not inherit it");
	close(memory);
}

/* The session is paused, with records in its ring. */
static void check_bad_advances(int stream)
{
	struct addrtrace_window *fixed = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
					      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct addrtrace_window before, after;

	check(!advance(stream, 0, &before) && before.capacity == CAPACITY && !before.ended &&
		      before.head > before.tail,
	      "ADVANCE gives the window");
	check(advance(stream, before.head - before.tail + 1, &after) == EINVAL &&
		      advance(stream, 1ULL << 32, &after) == EINVAL &&
		      advance(stream, -1, &after) == EINVAL,
	      "it does not pass the head");
	fixed->consumed = 1;
	must(mprotect(fixed, PAGE, PROT_READ), "mprotect");
	check(error_of(ioctl(stream, ADDRTRACE_IOC_ADVANCE, NULL)) == EFAULT &&
		      error_of(ioctl(stream, ADDRTRACE_IOC_ADVANCE, fixed)) == EFAULT,
	      "it needs a window that it can write");
	check(!advance(stream, 0, &after) && after.tail == before.tail,
	      "when it fails, the tail stays");
	check_error(error_of(ioctl(stream, ADDRTRACE_IOC_STOP, NULL)), ENOTTY,
		    "a stream takes no other ioctl");
	munmap(fixed, PAGE);
}

void test_mapping(char **arguments)
{
	struct addrtrace_config config = small_config();
	union addrtrace_record *ring, record;
	struct addrtrace_window window;
	struct audit audit = {};
	int control, stream;

	(void)arguments;
	close(begin(&config));
	stream = must(open_stream(0, O_RDWR), "cpu0");
	check(map_error(stream, RING, PROT_READ, MAP_SHARED, 0) == EAGAIN &&
		      advance(stream, 0, &window) == EAGAIN,
	      "before the start there is no ring");
	config.flags = ADDRTRACE_FLAG_RAW;
	control = begin(&config);
	must(read(stream, &record, RECORD), "read");
	audit_record(&audit, &record);
	ring = map_ring(stream);
	work_for_samples(control, 10);
	command(control, ADDRTRACE_CMD_PAUSE);
	check_protection(stream, ring);
	check_bad_advances(stream);
	command(control, ADDRTRACE_CMD_RESUME);
	while (audit.samples < CAPACITY) {
		work_for_samples(control, CAPACITY / 10);
		audit_window(stream, ring, &audit);
	}
	close(control);
	audit_window(stream, ring, &audit);
	check(!advance(stream, 0, &window) && window.ended && window.tail == window.head,
	      "ADVANCE reports the end");
	read_stream(stream, &audit);
	check_audit(&audit, ADDRTRACE_END_OWNER_GONE,
		    "the mapping gives the stream, lap after lap");
	record = *ring;
	close(stream);
	check(error_of(open_stream(0, O_RDONLY)) == EBUSY && !memcmp(&record, ring, RECORD),
	      "a mapping keeps its ring, and counts as the reader");
	munmap(ring, RING);
	check(!close(open_stream(0, O_RDONLY)), "until it is unmapped");
}

/* Looks at the whole ring, read or not, after every few samples of work that is half kernel's. */
static unsigned int kernel_words_in_ring(__u32 flags, unsigned int samples)
{
	struct addrtrace_config config = small_config();
	struct audit unused = {};
	unsigned int found = 0;
	int control, stream;
	void *ring;

	config.flags = flags;
	control = begin(&config);
	stream = must(open_stream(0, O_RDONLY), "cpu0");
	ring = map_ring(stream);
	while (unused.samples < samples) {
		for (int i = 0; i < 100; i++) {
			work(20);
			getppid();
		}
		work_for_samples(control, 1);
		if (books_now(control).written < unused.samples + CAPACITY / 4)
			continue;
		command(control, ADDRTRACE_CMD_PAUSE);
		found += count_kernel_words(ring, RING);
		audit_window(stream, ring, &unused);
		command(control, ADDRTRACE_CMD_RESUME);
	}
	munmap(ring, RING);
	close(stream);
	close(control);
	return found;
}

void test_secrecy(char **arguments)
{
	(void)arguments;
	check(kernel_words_in_ring(ADDRTRACE_FLAG_KERNEL, 1),
	      "the mapped ring holds kernel addresses on request");
	check(!kernel_words_in_ring(ADDRTRACE_FLAG_RAW | ADDRTRACE_FLAG_PHYS, CAPACITY),
	      "otherwise no word of it is one, nor is any left from that session");
}
