// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a loop from memory that it has generated and listed in /tmp/perf-PID.map, and another from
 * text that it has moved to anonymous memory, as for huge pages. It ends when stdin does.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE  4096
#define LOADS 2000000

static volatile long word;

__attribute__((noinline, aligned(PAGE))) static void moved_loop(void)
{
	for (long i = 0; i < LOADS; i++)
		(void)word;
}

static void *executable_copy(const void *code, size_t size)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED || mprotect(memcpy(page, code, size), PAGE, PROT_READ | PROT_EXEC))
		err(1, "no executable memory");
	return page;
}

static void run_generated(void)
{
	/* 1: mov (%rdi), %rax; dec %rsi; jnz 1b; ret */
	static const uint8_t loop[] = { 0x48, 0x8b, 0x07, 0x48, 0xff, 0xce, 0x75, 0xf8, 0xc3 };
	void *code = executable_copy(loop, sizeof(loop));
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map || fprintf(map, "%p %zx generated loop\n", code, sizeof(loop)) < 0 || fclose(map))
		err(1, "%s", path);
	((void (*)(const volatile long *, long))code)(&word, LOADS);
}

int main(void)
{
	void *text = (void *)moved_loop;

	if (mremap(executable_copy(text, PAGE), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, text) ==
	    MAP_FAILED)
		err(1, "mremap");
	moved_loop();
	run_generated();
	while (getchar() != EOF)
		;
	return 0;
}
