// SPDX-License-Identifier: GPL-2.0
/* Usage: patterns stream|random|chase|threads ACCESSES. The benchmark's synthetic workloads. */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WORDS	       ((16UL << 20) / sizeof(uint64_t))
#define WORDS_PER_LINE 8
#define LINES	       (WORDS / WORDS_PER_LINE)
#define THREADS	       4

static volatile uint64_t table[WORDS];
static unsigned long accesses;

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 33;
}

static void stream(void)
{
	for (unsigned long i = 0; i < accesses / 2; i++)
		table[WORDS / 2 + i % (WORDS / 2)] = table[i % (WORDS / 2)] + i;
}

static void *update_at_random(void *seed)
{
	uint64_t state = (uintptr_t)seed;

	for (unsigned long i = accesses / 2; i; i--)
		table[next_random(&state) % WORDS] += i;
	return NULL;
}

static void random_updates(void)
{
	update_at_random(NULL);
}

/* Sattolo's shuffle links every line into one cycle. */
static void chase(void)
{
	uint64_t state = 1, word = 0;

	if (!accesses)
		return;
	for (uint64_t line = 1; line < LINES; line++) {
		uint64_t other = next_random(&state) % line * WORDS_PER_LINE;

		table[line * WORDS_PER_LINE] = table[other];
		table[other] = line * WORDS_PER_LINE;
	}
	for (unsigned long i = accesses; i; i--)
		word = table[word];
}

static void threads(void)
{
	pthread_t ids[THREADS];

	accesses /= THREADS;
	for (uintptr_t i = 0; i < THREADS; i++)
		if (pthread_create(&ids[i], NULL, update_at_random, (void *)(i << 40)))
			errx(EXIT_FAILURE, "cannot start a thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} patterns[] = {
		{ "stream", stream },
		{ "random", random_updates },
		{ "chase", chase },
		{ "threads", threads },
	};

	for (size_t i = 0; argc == 3 && i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (!strcmp(argv[1], patterns[i].name)) {
			accesses = strtoul(argv[2], NULL, 0);
			patterns[i].run();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "usage: patterns stream|random|chase|threads ACCESSES");
}
