// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli.h"
#include "pattern.h"

#define WORKER_SIZE ((size_t)WORKER_PAGES * PATTERN_PAGE)
#define HOT_PAGE    COLD_PAGES
#define STORE_PAGE  (COLD_PAGES + 1)
#define BURST	    20000
#define LINE_SIZE   64

#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_FRAME	((1ULL << 55) - 1)

/*
 * In assembly, so that each access is its loop's only one and its address is known. There must be
 * just one copy of the loops, hence the call through a pointer that the compiler cannot follow.
 */
static struct loop loops(bool stores, void *pointer, __u64 count)
{
	struct loop loop;

	if (stores)
		asm volatile("1: mov %1, (%0); dec %1; jnz 1b\n"
			     "2: lea 1b(%%rip), %2; lea 2b(%%rip), %3\n"
			     : "+r"(pointer), "+r"(count), "=r"(loop.access), "=r"(loop.end)
			     :
			     : "memory", "cc");
	else
		asm volatile("1: mov (%0), %0; dec %1; jnz 1b\n"
			     "2: lea 1b(%%rip), %2; lea 2b(%%rip), %3\n"
			     : "+r"(pointer), "+r"(count), "=r"(loop.access), "=r"(loop.end)
			     :
			     : "memory", "cc");
	return loop;
}

static struct loop (*volatile const run_loop)(bool stores, void *pointer, __u64 count) = loops;

/*
 * One word is used in each page. The cold ones share a line's offset, and so a cache set, but
 * differ within the line, so that an address in the wrong page is noticed too.
 */
static char *word_in(const struct worker *worker, size_t page)
{
	size_t line = page == HOT_PAGE ? 21 : page == STORE_PAGE ? 42 : 5;

	return worker->memory + page * PATTERN_PAGE + line * LINE_SIZE + page % 7 * sizeof(void *);
}

static void *run_worker(void *context)
{
	struct worker *worker = context;

	cpus_run_on_one(worker->cpu);
	worker->tid = gettid();
	while (!worker->done) {
		run_loop(false, word_in(worker, HOT_PAGE), BURST);
		sched_yield();
		run_loop(false, word_in(worker, 0), BURST);
		run_loop(true, word_in(worker, STORE_PAGE), BURST);
		worker->rounds++;
	}
	return NULL;
}

/* The cold chain visits every page, by steps that a prefetcher cannot extend. */
static void lay_out(struct worker *worker)
{
	for (size_t page = 0; page < WORKER_PAGES; page++) {
		size_t next = page < COLD_PAGES ? (page * 29 + 11) % COLD_PAGES : page;

		*(char **)word_in(worker, page) = word_in(worker, next);
	}
}

/* Without CAP_SYS_ADMIN the kernel shows every frame as 0. */
static void read_frames(const struct worker *worker, __u64 frames[WORKER_PAGES])
{
	off_t offset = (uintptr_t)worker->memory / PATTERN_PAGE * sizeof(*frames);
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	size_t size = WORKER_PAGES * sizeof(*frames);
	bool known = fd >= 0 && pread(fd, frames, size, offset) == (ssize_t)size;

	for (size_t i = 0; i < WORKER_PAGES; i++) {
		bool present = known && (frames[i] & PAGEMAP_PRESENT);

		frames[i] = present ? (frames[i] & PAGEMAP_FRAME) * PATTERN_PAGE : 0;
	}
	if (fd >= 0)
		close(fd);
}

void crew_prepare(struct crew *crew, const struct cpus *cpus)
{
	int cpu = -1;

	crew->pid = getpid();
	for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
		crew->loops[pattern] = run_loop(pattern == PATTERN_STORE, &(__u64){ 0 }, 1);
	crew->count = cpus_count(cpus) * WORKERS_PER_CPU;
	crew->workers = g_new0(struct worker, crew->count);
	crew->memory = mmap(NULL, crew->count * WORKER_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (crew->memory == MAP_FAILED)
		die("cannot get memory for the test: %m");
	madvise(crew->memory, crew->count * WORKER_SIZE, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < crew->count; i++) {
		struct worker *worker = &crew->workers[i];

		if (i % WORKERS_PER_CPU == 0)
			cpu = cpus_next(cpus, cpu + 1);
		worker->cpu = cpu;
		worker->memory = crew->memory + i * WORKER_SIZE;
		lay_out(worker);
		read_frames(worker, worker->frames);
	}
}

void crew_start(struct crew *crew)
{
	for (size_t i = 0; i < crew->count; i++)
		crew->workers[i].thread = g_thread_new("pattern", run_worker, &crew->workers[i]);
}

void crew_stop(struct crew *crew)
{
	for (size_t i = 0; i < crew->count; i++)
		crew->workers[i].done = true;
	for (size_t i = 0; i < crew->count; i++) {
		struct worker *worker = &crew->workers[i];
		__u64 frames[WORKER_PAGES];

		g_thread_join(worker->thread);
		read_frames(worker, frames);
		for (size_t page = 0; page < WORKER_PAGES; page++) {
			if (frames[page] != worker->frames[page])
				worker->frames[page] = 0;
		}
	}
}

void crew_release(struct crew *crew)
{
	munmap(crew->memory, crew->count * WORKER_SIZE);
	g_free(crew->workers);
}

struct worker *crew_find(const struct crew *crew, __u64 address, enum pattern *pattern)
{
	__u64 offset = address - (uintptr_t)crew->memory;
	size_t page = offset % WORKER_SIZE / PATTERN_PAGE;
	struct worker *worker;

	if (offset / WORKER_SIZE >= crew->count)
		return NULL;
	worker = &crew->workers[offset / WORKER_SIZE];
	*pattern = page == HOT_PAGE   ? PATTERN_HOT :
		   page == STORE_PAGE ? PATTERN_STORE :
					PATTERN_COLD;
	return address == (uintptr_t)word_in(worker, page) ? worker : NULL;
}

__u64 worker_physical(const struct worker *worker, __u64 address)
{
	__u64 frame = worker->frames[(address - (uintptr_t)worker->memory) / PATTERN_PAGE];

	return frame ? frame + address % PATTERN_PAGE : 0;
}
