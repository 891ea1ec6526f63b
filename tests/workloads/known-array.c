// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: known-array ROUNDS [COLD_KIB]
 *
 * Prints the bounds of two arrays, and then touches nothing else: it loads from random places in
 * "cold", which by default no cache holds, and stores to "hot", which fits in L1.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COLD_WORDS (1 << 21)
#define HOT_WORDS  (1 << 9)
#define PAGE_WORDS (1 << 9)

static volatile uint64_t cold[COLD_WORDS];
static volatile uint64_t hot[HOT_WORDS];

static __attribute__((noinline)) void touch_arrays(unsigned long rounds, uint64_t words)
{
	uint64_t state = 1;

	while (rounds--) {
		state = state * 6364136223846793005ULL + 1442695040888963407ULL;
		hot[rounds % HOT_WORDS] = cold[(state >> 32) * words >> 32];
	}
}

int main(int argc, char **argv)
{
	size_t words = argc == 3 ? strtoul(argv[2], NULL, 0) * 1024 / sizeof(*cold) : COLD_WORDS;

	if (argc < 2 || argc > 3 || !words || words > COLD_WORDS) {
		fputs("Usage: known-array ROUNDS [COLD_KIB]\n", stderr);
		return EXIT_FAILURE;
	}
	printf("%p %p %p %p\n", cold, cold + words, hot, hot + HOT_WORDS);
	/* A page never written would be the shared page of zeros, and always in cache. */
	for (size_t i = 0; i < words; i += PAGE_WORDS)
		cold[i] = i;
	touch_arrays(strtoul(argv[1], NULL, 0), words);
	return EXIT_SUCCESS;
}
