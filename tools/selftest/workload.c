// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <unistd.h>

#include "selftest/workload.h"

#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_FRAME	((1ULL << 55) - 1)

static void run_lap(const struct arena *arena, size_t thread, const struct lap *lap)
{
	__u64 turn = lap->without_yields ? lap->accesses : BURST;

	for (__u64 done = 0; done < lap->accesses; done += turn) {
		for_each_pattern(pattern, lap->patterns)
			pattern_run(arena, thread, pattern, turn);
		sched_yield();
	}
}

static void *run_worker(void *context)
{
	struct worker *worker = context;
	struct workload *workload = worker->workload;
	size_t thread = worker - workload->workers;

	cpus_run_on_one(worker->cpu);
	worker->tid = gettid();
	arena_lay_out(&workload->arena, thread);
	for (;;) {
		/* One wait ends a lap, and the other begins the next. */
		pthread_barrier_wait(&workload->barrier);
		pthread_barrier_wait(&workload->barrier);
		if (!workload->lap)
			return NULL;
		if (lap_uses(workload->lap, thread))
			run_lap(&workload->arena, thread, workload->lap);
	}
}

void workload_run(struct workload *workload, const struct lap *lap)
{
	workload->lap = lap;
	pthread_barrier_wait(&workload->barrier);
	if (lap)
		pthread_barrier_wait(&workload->barrier);
}

/* Without CAP_SYS_ADMIN the kernel shows every frame as 0. */
void workload_read_frames(struct workload *workload)
{
	size_t pages = workload->arena.size / PATTERN_PAGE, size = pages * sizeof(__u64);
	off_t offset = (uintptr_t)workload->arena.memory / PATTERN_PAGE * sizeof(__u64);
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	__u64 *frames = g_new(__u64, pages);
	bool known = fd >= 0 && pread(fd, frames, size, offset) == (ssize_t)size;

	for (size_t i = 0; i < pages; i++) {
		bool present = known && (frames[i] & PAGEMAP_PRESENT);

		frames[i] = present ? (frames[i] & PAGEMAP_FRAME) * PATTERN_PAGE : 0;
	}
	if (fd >= 0)
		close(fd);
	g_free(workload->earlier_frames);
	workload->earlier_frames = workload->frames;
	workload->frames = frames;
}

__u64 workload_physical(const struct workload *workload, __u64 address)
{
	size_t page = (address - (uintptr_t)workload->arena.memory) / PATTERN_PAGE;
	__u64 frame = workload->frames[page];

	if (!frame || !workload->earlier_frames || frame != workload->earlier_frames[page])
		return 0;
	return frame + address % PATTERN_PAGE;
}

int workload_start(struct workload *workload, const struct cpus *cpus,
		   struct addrtrace_error *error)
{
	size_t count = (size_t)cpus_count(cpus) * WORKERS_PER_CPU;
	int cpu = -1;

	*workload = (struct workload){ .cpus = *cpus, .pid = getpid() };
	if (!arena_map(&workload->arena, count))
		return addrtrace_fail(error, errno, "cannot get memory for the test: %m");
	workload->workers = g_new0(struct worker, count);
	pthread_barrier_init(&workload->barrier, NULL, count + 1);
	for (size_t i = 0; i < count; i++) {
		struct worker *worker = &workload->workers[i];

		if (i % WORKERS_PER_CPU == 0)
			cpu = cpus_next(cpus, cpu + 1);
		worker->workload = workload;
		worker->cpu = cpu;
		worker->thread = g_thread_new("pattern", run_worker, worker);
	}
	pthread_barrier_wait(&workload->barrier);
	workload_read_frames(workload);
	return 0;
}

void workload_stop(struct workload *workload)
{
	workload_run(workload, NULL);
	for (size_t i = 0; i < workload->arena.threads; i++)
		g_thread_join(workload->workers[i].thread);
	pthread_barrier_destroy(&workload->barrier);
	arena_unmap(&workload->arena);
	g_free(workload->workers);
	g_free(workload->frames);
	g_free(workload->earlier_frames);
}
