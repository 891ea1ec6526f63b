// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <unistd.h>

#include "selftest/crew.h"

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
	struct crew *crew = worker->crew;
	size_t thread = worker - crew->workers;

	cpus_run_on_one(worker->cpu);
	worker->tid = gettid();
	arena_lay_out(&crew->arena, thread);
	for (;;) {
		/* One wait ends a lap, and the other begins the next. */
		pthread_barrier_wait(&crew->barrier);
		pthread_barrier_wait(&crew->barrier);
		if (!crew->lap)
			return NULL;
		if (lap_employs(crew->lap, thread))
			run_lap(&crew->arena, thread, crew->lap);
	}
}

void crew_run(struct crew *crew, const struct lap *lap)
{
	crew->lap = lap;
	pthread_barrier_wait(&crew->barrier);
	if (lap)
		pthread_barrier_wait(&crew->barrier);
}

/* Without CAP_SYS_ADMIN the kernel shows every frame as 0. */
void crew_read_frames(struct crew *crew)
{
	size_t pages = crew->arena.size / PATTERN_PAGE, size = pages * sizeof(__u64);
	off_t offset = (uintptr_t)crew->arena.memory / PATTERN_PAGE * sizeof(__u64);
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	__u64 *frames = g_new(__u64, pages);
	bool known = fd >= 0 && pread(fd, frames, size, offset) == (ssize_t)size;

	for (size_t i = 0; i < pages; i++) {
		bool present = known && (frames[i] & PAGEMAP_PRESENT);

		frames[i] = present ? (frames[i] & PAGEMAP_FRAME) * PATTERN_PAGE : 0;
	}
	if (fd >= 0)
		close(fd);
	g_free(crew->earlier_frames);
	crew->earlier_frames = crew->frames;
	crew->frames = frames;
}

__u64 crew_physical(const struct crew *crew, __u64 address)
{
	size_t page = (address - (uintptr_t)crew->arena.memory) / PATTERN_PAGE;
	__u64 frame = crew->frames[page];

	if (!frame || !crew->earlier_frames || frame != crew->earlier_frames[page])
		return 0;
	return frame + address % PATTERN_PAGE;
}

void crew_start(struct crew *crew, const struct cpus *cpus)
{
	size_t count = (size_t)cpus_count(cpus) * WORKERS_PER_CPU;
	int cpu = -1;

	*crew = (struct crew){ .cpus = *cpus, .pid = getpid() };
	crew->workers = g_new0(struct worker, count);
	arena_map(&crew->arena, count);
	pthread_barrier_init(&crew->barrier, NULL, count + 1);
	for (size_t i = 0; i < count; i++) {
		struct worker *worker = &crew->workers[i];

		if (i % WORKERS_PER_CPU == 0)
			cpu = cpus_next(cpus, cpu + 1);
		worker->crew = crew;
		worker->cpu = cpu;
		worker->thread = g_thread_new("pattern", run_worker, worker);
	}
	pthread_barrier_wait(&crew->barrier);
	crew_read_frames(crew);
}

void crew_stop(struct crew *crew)
{
	crew_run(crew, NULL);
	for (size_t i = 0; i < crew->arena.threads; i++)
		g_thread_join(crew->workers[i].thread);
	pthread_barrier_destroy(&crew->barrier);
	arena_unmap(&crew->arena);
	g_free(crew->workers);
	g_free(crew->frames);
	g_free(crew->earlier_frames);
}
