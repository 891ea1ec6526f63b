// SPDX-License-Identifier: GPL-2.0
/*
 * Prints how many instructions the emulator counts for 1000 rounds of a loop of five, each of
 * which takes a page fault in the middle of a block.
 */
#include "../../tools/emulator/channel.h"

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ROUNDS	  1000
#define PAGE_SIZE 4096

static char before[CHANNEL_SIZE], after[CHANNEL_SIZE];

static void ask(char *buffer)
{
	uint32_t status = CHANNEL_LEAF;

	asm volatile("cpuid" : "+a"(status), "+b"(buffer) : : "rcx", "rdx", "memory");
}

static __attribute__((noinline)) long count(size_t rounds)
{
	size_t size = rounds * PAGE_SIZE;
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	madvise(page, size, MADV_NOHUGEPAGE);
	strcpy(before, "counter user_instructions 0");
	strcpy(after, before);
	ask(before);
	asm volatile("1: nop; incb (%0); add %2, %0; dec %1; jnz 1b"
		     : "+r"(page), "+r"(rounds)
		     : "i"(PAGE_SIZE)
		     : "memory");
	ask(after);
	return strtol(after, NULL, 0) - strtol(before, NULL, 0);
}

/* Nothing else may run in user space on CPU 0: start this with "taskset -c 0 chrt -f 1". */
int main(void)
{
	long fewer;

	if (mlock(before, sizeof(before)) || mlock(after, sizeof(after)))
		err(EXIT_FAILURE, "mlock");
	fewer = count(ROUNDS);
	printf("%ld\n", count(2 * ROUNDS) - fewer);
	return EXIT_SUCCESS;
}
