// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: accesses PATTERN COUNT
 *
 * Access patterns whose traces are known in advance. Array N is at 0x1N000000000, so that a test
 * can tell from an address's first digits whose it is. A COUNT of 0 means for ever.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_ADDRESS (1UL << 40)
#define ARRAY_SPACING (1UL << 36)

#define KIB	    1024UL
#define MIB	    (1024 * KIB)
#define LINE	    64
#define PAGE	    (4 * KIB)
#define COPY_BYTES  400000
#define SLICE_LOOPS 16
#define THREADS	    3

enum array {
	ARRAY_L1,
	ARRAY_L2,
	ARRAY_L3,
	ARRAY_DRAM,
	ARRAY_SOURCE,
	ARRAY_COPY,
	ARRAY_LOOP,
	ARRAY_PARENT,
	ARRAY_CHILD,
	ARRAY_SHARED,
};

typedef volatile unsigned char byte;

static unsigned long count;

/* Its pages are its own from the start: one never written would be the shared page of zeros. */
static byte *map(enum array array, size_t size, int advice)
{
	void *start = mmap((void *)(FIRST_ADDRESS + array * ARRAY_SPACING), size,
			   PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (start == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	/* A kernel without huge pages refuses the advice, and needs none. */
	madvise(start, size, advice);
	if (madvise(start, size, MADV_POPULATE_WRITE))
		err(EXIT_FAILURE, "madvise");
	return start;
}

/* Each round loads from each level of the emulated caches. Only memory's array misses the TLB. */
static void levels(void)
{
	byte *dram = map(ARRAY_DRAM, 8 * MIB, MADV_NOHUGEPAGE);
	byte *l1 = map(ARRAY_L1, PAGE, MADV_NOHUGEPAGE);
	byte *l2 = map(ARRAY_L2, 64 * KIB, MADV_NOHUGEPAGE);
	byte *l3 = map(ARRAY_L3, 2 * MIB, MADV_HUGEPAGE);

	for (unsigned long i = 0; i < count; i++) {
		unsigned char sum = l1[i % LINE] + l2[i * LINE % (64 * KIB)] +
				    l3[i * LINE % (1 * MIB)] + dram[i * (PAGE + LINE) % (8 * MIB)];

		l1[LINE] = sum;
	}
}

/* COUNT is the number of accesses to each byte. */
static void copy(void)
{
	byte *source = map(ARRAY_SOURCE, COPY_BYTES, MADV_NOHUGEPAGE);
	byte *target = map(ARRAY_COPY, COPY_BYTES, MADV_NOHUGEPAGE);

	for (unsigned long round = 0; round < count; round++)
		for (size_t i = 0; i < COPY_BYTES; i++)
			source[i] = i;
	for (unsigned long round = 0; round < count; round++)
		for (size_t i = 0; i < COPY_BYTES; i++)
			target[i] = source[i];
}

/* Sixteen instructions a round: a load from each of the first fourteen bytes, and two to loop. */
static void load_bytes(byte *array, unsigned long rounds)
{
	asm volatile("1: .irp offset, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13\n"
		     "movzbl \\offset(%1), %%eax\n"
		     ".endr\n"
		     "dec %0\n"
		     "jnz 1b"
		     : "+r"(rounds)
		     : "r"(array)
		     : "rax", "cc");
}

static void loop(void)
{
	load_bytes(map(ARRAY_LOOP, PAGE, MADV_NOHUGEPAGE), count);
}

static void no_memory(void)
{
	asm volatile("1: .rept 62\nnop\n.endr\ndec %0\njnz 1b" : "+r"(count) : : "cc");
}

/* COUNT time slices, each far shorter than any period. */
static void take_turns(enum array array)
{
	byte *bytes = map(array, PAGE, MADV_NOHUGEPAGE);

	for (unsigned long i = 0; i < count; i++) {
		load_bytes(bytes, SLICE_LOOPS);
		sched_yield();
	}
}

static void slices(void)
{
	take_turns(ARRAY_PARENT);
}

static pid_t fork_or_die(void)
{
	pid_t child = fork();

	if (child < 0)
		err(EXIT_FAILURE, "fork");
	return child;
}

static void await(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) < 0 || status)
		errx(EXIT_FAILURE, "a child failed");
}

/* Prints the parent's pid and the child's. */
static void alternate(void)
{
	pid_t child = fork_or_die();

	take_turns(child ? ARRAY_PARENT : ARRAY_CHILD);
	if (!child)
		return;
	await(child);
	printf("%d %d\n", getpid(), child);
}

static void *contend(void *shared)
{
	volatile uint64_t *words = shared;

	for (unsigned long i = 0; i < count; i++) {
		__atomic_fetch_add(&words[0], 1, __ATOMIC_RELAXED);
		words[LINE + i % PAGE] = words[LINE + (i + PAGE / 2) % PAGE];
	}
	return NULL;
}

static pthread_t spawn(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, argument))
		errx(EXIT_FAILURE, "cannot start a thread");
	return thread;
}

/* The thread takes over its leader's id. */
static void *contend_and_exec(void *shared)
{
	char rounds[32];

	contend(shared);
	snprintf(rounds, sizeof(rounds), "%lu", count);
	execlp("accesses", "accesses", "loop", rounds, NULL);
	err(EXIT_FAILURE, "exec");
}

/* Threads share some lines. Meanwhile comes a fork, and an exec by a thread of the child. */
static void family(void)
{
	void *shared = (void *)map(ARRAY_SHARED, 64 * KIB, MADV_NOHUGEPAGE);
	pthread_t threads[THREADS];
	pid_t child;

	for (int i = 0; i < THREADS; i++)
		threads[i] = spawn(contend, shared);
	child = fork_or_die();
	contend(shared);
	if (!child)
		pthread_join(spawn(contend_and_exec, shared), NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	await(child);
}

static const struct {
	const char *name;
	void (*run)(void);
} patterns[] = {
	{ "levels", levels },	    { "copy", copy },	  { "loop", loop },
	{ "no-memory", no_memory }, { "slices", slices }, { "alternate", alternate },
	{ "family", family },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (!strcmp(argv[1], patterns[i].name)) {
			count = strtoul(argv[2], NULL, 0) ?: ~0UL;
			patterns[i].run();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "give a pattern from the table in the source, and a count");
}
