// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: sharers KIND STORES
 *
 * Two tasks, on CPUs 0 and 1, each store to their own word of one cache line.
 *
 *	turns		Threads. They pass "calm" back and forth ten times, with four times as many
 *			stores as they then make at once to "fought".
 *	one-cpu		Threads, both on CPU 0.
 *	sysv, file, memfd
 *			Processes, which each map the memory for themselves, at different addresses.
 *	anonymous	Processes, which inherit a shared mapping.
 *	private, copied	Processes with copies of their own: of a file, and of inherited memory.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define TASKS	   2
#define TURNS	   10
#define ROUNDS	   100
#define CALM_RATIO 4
#define LINE_BYTES 64
#define PAGE_BYTES 4096L
#define PROT	   (PROT_READ | PROT_WRITE)
/* The line is the first of the second page. */
#define AREA_BYTES (2 * PAGE_BYTES)

static long calm[LINE_BYTES / sizeof(long)] __attribute__((aligned(LINE_BYTES)));
static long fought[LINE_BYTES / sizeof(long)] __attribute__((aligned(LINE_BYTES)));

static pthread_barrier_t *barrier;
static const char *kind;
static long stores;

static int is(const char *name)
{
	return !strcmp(kind, name);
}

static int is_known_kind(void)
{
	return is("turns") || is("one-cpu") || is("sysv") || is("file") || is("memfd") ||
	       is("anonymous") || is("private") || is("copied");
}

static char *must_map(void *address)
{
	if (address == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map memory");
	return address;
}

static void take_cpu(int task)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(is("one-cpu") ? 0 : task, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(EXIT_FAILURE, "cannot choose a CPU");
}

static __attribute__((noipa)) void store(long *word, long count)
{
	while (count--)
		__atomic_store_n(word, count, __ATOMIC_RELAXED);
}

/* The barriers keep the two tasks in step, even where a busy host runs only one CPU at a time. */
static void store_together(long *word)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(barrier);
		store(word, stores / ROUNDS);
	}
}

static void *run_thread(void *second)
{
	int task = !!second;

	take_cpu(task);
	for (int turn = 0; turn < TURNS; turn++) {
		if (is("turns") && turn % TASKS == task)
			store(&calm[task], stores * TASKS * CALM_RATIO / TURNS);
		pthread_barrier_wait(barrier);
	}
	store_together(&fought[task]);
	return NULL;
}

static int run_threads(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_thread, fought))
		errx(EXIT_FAILURE, "cannot start a thread");
	run_thread(NULL);
	return pthread_join(thread, NULL);
}

/* Returns a segment's id or a descriptor. */
static int create_object(void)
{
	int id;

	if (is("sysv"))
		return shmget(IPC_PRIVATE, AREA_BYTES, 0600);
	id = is("memfd") ? memfd_create("sharers", 0) : open("sharers.map", O_RDWR | O_CREAT, 0600);
	if (id < 0 || ftruncate(id, AREA_BYTES))
		err(EXIT_FAILURE, "cannot create the file");
	return id;
}

/* The second task maps a file from the line's page on. Returns the line. */
static char *attach(int id, int task)
{
	long skipped = task * PAGE_BYTES;
	char *place = must_map(mmap(NULL, TASKS * AREA_BYTES, PROT_NONE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
		      task * AREA_BYTES;
	int flags = MAP_FIXED | (is("private") ? MAP_PRIVATE : MAP_SHARED);

	if (is("sysv"))
		must_map(shmat(id, place, SHM_REMAP));
	else
		must_map(mmap(place + skipped, AREA_BYTES - skipped, PROT, flags, id, skipped));
	return place + PAGE_BYTES;
}

static int run_processes(void)
{
	int flags = MAP_ANONYMOUS | (is("copied") ? MAP_PRIVATE : MAP_SHARED);
	char *line = must_map(mmap(NULL, AREA_BYTES, PROT, flags, -1, 0)) + PAGE_BYTES;
	int id = create_object(), status, task;
	pid_t child = fork();

	if (child < 0)
		err(EXIT_FAILURE, "cannot fork");
	task = !child;
	take_cpu(task);
	if (!is("anonymous") && !is("copied"))
		line = attach(id, task);
	store_together((long *)line + task);
	if (!child)
		return EXIT_SUCCESS;
	if (is("sysv"))
		shmctl(id, IPC_RMID, NULL);
	return wait(&status) < 0 || status;
}

int main(int argc, char **argv)
{
	pthread_barrierattr_t attributes;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: sharers KIND STORES");
	kind = argv[1];
	if (!is_known_kind())
		errx(EXIT_FAILURE, "no such kind: %s", kind);
	stores = strtol(argv[2], NULL, 0);
	barrier = (void *)must_map(mmap(NULL, PAGE_BYTES, PROT, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	pthread_barrierattr_init(&attributes);
	pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(barrier, &attributes, TASKS);
	return is("turns") || is("one-cpu") ? run_threads() : run_processes();
}
