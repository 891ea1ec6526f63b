// SPDX-License-Identifier: GPL-2.0
/*
 * Faults for the reports to find. The tests look up the lines that carry a "planted" comment.
 *
 *	planted hot|miss|false|padded|true [ROUNDS]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROUNDS 4000000
#define THREADS	       2
#define LINE	       64
#define SMALL_WORDS    (2048 / sizeof(long))
#define LARGE_WORDS    ((64 << 20) / sizeof(long))

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
/* Every access in the source is one in the program, and each function keeps its name. */
#define WORD(lvalue) (*(__typeof__(lvalue) volatile *)&(lvalue))
#define KEPT	     __attribute__((noipa))

static long hot_table[SMALL_WORDS] ALIGNED(4096);
static long cold_table[LARGE_WORDS] ALIGNED(4096);
static long counters[LINE / sizeof(long)] ALIGNED(LINE);
static long padded_counters[THREADS][LINE / sizeof(long)] ALIGNED(LINE);
static long total ALIGNED(LINE);

static long rounds = DEFAULT_ROUNDS;
static pthread_barrier_t start_line;

static unsigned long scatter(unsigned long i)
{
	return i * 0x9e3779b97f4a7c15 >> 32;
}

static KEPT void update_tables(void)
{
	for (long i = 0, end = rounds; i < end; i++) {
		WORD(hot_table[scatter(i) % SMALL_WORDS]) += i; /* planted: hot */
		if (i % 7 == 0)
			WORD(cold_table[scatter(i) % (64 * SMALL_WORDS)]);
	}
}

static KEPT void search_tables(void)
{
	/* Untouched memory is all one page of zeroes, which would stay in the cache. */
	for (size_t i = 0; i < LARGE_WORDS; i += 4096 / sizeof(long))
		WORD(cold_table[i]) = 1;
	for (long i = 0, end = rounds; i < end; i++) {
		WORD(hot_table[scatter(i) % SMALL_WORDS]);
		if (i % 3 == 0)
			WORD(cold_table[scatter(i) % LARGE_WORDS]); /* planted: miss */
	}
}

static KEPT void count_side_by_side(long thread, long end)
{
	for (long i = 0; i < end; i++)
		WORD(counters[thread]) += i; /* planted: false */
}

static KEPT void count_apart(long thread, long end)
{
	for (long i = 0; i < end; i++)
		WORD(padded_counters[thread][0]) += i;
}

static KEPT void count_together(long thread, long end)
{
	for (long i = 0; i < end; i++)
		__atomic_fetch_add(&total, thread, __ATOMIC_RELAXED); /* planted: true */
}

static const struct fault {
	const char *name;
	void (*alone)(void);
	void (*in_threads)(long thread, long end);
} faults[] = {
	{ "hot", update_tables, NULL },	       { "miss", search_tables, NULL },
	{ "false", NULL, count_side_by_side }, { "padded", NULL, count_apart },
	{ "true", NULL, count_together },
}, *fault;

static void *run_thread(void *index)
{
	pthread_barrier_wait(&start_line);
	fault->in_threads(*(long *)index, rounds);
	return NULL;
}

static int race(void)
{
	pthread_t threads[THREADS];
	long indices[THREADS];

	pthread_barrier_init(&start_line, NULL, THREADS);
	for (long i = 0; i < THREADS; i++) {
		indices[i] = i;
		if (pthread_create(&threads[i], NULL, run_thread, &indices[i]))
			return EXIT_FAILURE;
	}
	for (long i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(faults) / sizeof(faults[0]); i++)
		if (!strcmp(argv[1], faults[i].name))
			fault = &faults[i];
	if (!fault) {
		fputs("usage: planted hot|miss|false|padded|true [ROUNDS]\n", stderr);
		return EXIT_FAILURE;
	}
	if (argc > 2)
		rounds = strtol(argv[2], NULL, 0);
	if (fault->in_threads)
		return race();
	fault->alone();
	return EXIT_SUCCESS;
}
