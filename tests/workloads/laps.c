// SPDX-License-Identifier: GPL-2.0
/*
 * Loops that repeat exactly, for a sampler to fall into step with. Each line of the input is one:
 *
 *	LINES LOADS LAPS YIELDS PADDING
 *
 * A lap loads LOADS times from each of LINES cache lines, and touches no other memory. If YIELDS is
 * 1, it ends with sched_yield(). Each load takes three instructions, and twice PADDING more.
 * The lines of the Nth loop, counted from 0, begin at 0x20000000000 + N * 4096.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define BASE	  0x20000000000UL
#define LINE_SIZE 64
#define MAX_LINES 64
#define LOOP_SIZE (MAX_LINES * LINE_SIZE)

struct loop {
	long lines, loads, laps, yields, padding;
};

static inline __attribute__((always_inline)) void load(const char *line, long loads, long padding)
{
	if (!padding)
		asm volatile("1: cmpb $0, (%1); dec %0; jnz 1b" : "+r"(loads) : "r"(line) : "cc");
	else
		asm volatile("1: cmpb $0, (%1); mov %2, %%rax; 2: dec %%rax; jnz 2b; dec %0; jnz 1b"
			     : "+r"(loads)
			     : "r"(line), "r"(padding)
			     : "rax", "cc");
}

static inline __attribute__((always_inline)) void give_way(void)
{
	long number = SYS_sched_yield;

	asm volatile("syscall" : "+a"(number) : : "rcx", "r11");
}

static __attribute__((noinline)) void run(const char *lines, long count, long loads, long laps,
					  long yields, long padding)
{
	while (laps--) {
		for (const char *line = lines; line < lines + count * LINE_SIZE; line += LINE_SIZE)
			load(line, loads, padding);
		if (yields)
			give_way();
	}
}

int main(void)
{
	char *lines = (char *)BASE;
	struct loop loop;

	while (scanf("%ld %ld %ld %ld %ld", &loop.lines, &loop.loads, &loop.laps, &loop.yields,
		     &loop.padding) == 5) {
		if (loop.lines > MAX_LINES || loop.loads < 1)
			errx(EXIT_FAILURE, "a loop has at most %d lines, and a load", MAX_LINES);
		if (mmap(lines, LOOP_SIZE, PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
			 0) == MAP_FAILED)
			err(EXIT_FAILURE, "mmap");
		run(lines, loop.lines, loop.loads, loop.laps, loop.yields, loop.padding);
		lines += LOOP_SIZE;
	}
	return feof(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
