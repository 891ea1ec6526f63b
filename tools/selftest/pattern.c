// SPDX-License-Identifier: GPL-2.0
#include <emmintrin.h>
#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

#include "selftest/pattern.h"

#define LINE_SIZE 64

/* A thread's own pages. */
#define COLD_PAGES	128
#define HOT_PAGE	COLD_PAGES
#define LOAD_WALK_PAGE	(HOT_PAGE + 1)
#define STORE_WALK_PAGE (LOAD_WALK_PAGE + WALK_BYTES / PATTERN_PAGE)
#define OWN_PAGES	(STORE_WALK_PAGE + WALK_BYTES / PATTERN_PAGE)
#define OWN_SIZE	((size_t)OWN_PAGES * PATTERN_PAGE)

/*
 * The flushed lines lie one to a page, so that they also miss the TLB and conflict in the caches.
 * To save memory, threads share those pages. Each has two lines, since prefetchers fetch pairs.
 */
#define SHARED_PAGES	 2048
#define SHARED_SIZE	 ((size_t)SHARED_PAGES * PATTERN_PAGE)
#define SLOT_SIZE	 (2 * LINE_SIZE)
#define THREADS_PER_PAGE (PATTERN_PAGE / SLOT_SIZE)

/* These steps visit each of a power of two of pages, in an order that no prefetcher can extend. */
#define STEP_FACTOR 29
#define STEP_OFFSET 11

#define CHASE	   "mov (%%rax), %%rax\n"
#define CHASE_SIZE 3

#define SCATTER_ON "imul %[factor], %%rdx, %%rdx; add %[step], %%rdx; and %[cold], %%rdx\n"

/* Some 24 cycles between accesses, so that each has retired long before the next one. */
#define WALK_ON ".rept 8; imul $1, %%rdx, %%rdx; .endr; inc %%rdx; and %[walk], %%rdx\n"

/*
 * The loops are in assembly, so that they make no other access and their addresses are known. Old
 * cores report the instruction after an access, so the nop keeps an earlier access out of a loop.
 */
#define RUN_LOOP(body, pointer, count)                                                            \
	({                                                                                        \
		struct loop loop;                                                                 \
		__u64 offset = 0;                                                                 \
		asm volatile("nop; 1:" body "dec %[left]; jnz 1b\n"                               \
			     "2: lea 1b(%%rip), %[access]; lea 2b(%%rip), %[end]\n"               \
			     : "+a"(pointer), "+d"(offset), [left] "+r"(count),                   \
			       [access] "=&r"(loop.access), [end] "=&r"(loop.end)                 \
			     : [walk] "i"(WALK_BYTES - 1), [loads] "i"(SPLIT_LOADS),              \
			       [factor] "i"(STEP_FACTOR), [step] "i"(STEP_OFFSET * PATTERN_PAGE), \
			       [cold] "i"(COLD_PAGES * PATTERN_PAGE - 1)                          \
			     : "memory", "cc");                                                   \
		loop;                                                                             \
	})

static struct loop chase(char *pointer, __u64 count)
{
	return RUN_LOOP(CHASE, pointer, count);
}

static struct loop chase_unrolled(char *pointer, __u64 count)
{
	return RUN_LOOP(".rept %c[loads]\n" CHASE ".endr\n", pointer, count);
}

static struct loop walk_loading(char *pointer, __u64 count)
{
	return RUN_LOOP("movzbl (%%rax, %%rdx), %k[end]\n" WALK_ON, pointer, count);
}

static struct loop walk_storing(char *pointer, __u64 count)
{
	return RUN_LOOP("mov %%dl, (%%rax, %%rdx)\n" WALK_ON, pointer, count);
}

static struct loop store(char *pointer, __u64 count)
{
	return RUN_LOOP("mov %%rdx, (%%rax)\n", pointer, count);
}

static struct loop scatter(char *pointer, __u64 count)
{
	return RUN_LOOP("mov %%rdx, (%%rax, %%rdx)\n" SCATTER_ON, pointer, count);
}

static const struct shape {
	const char *name;
	/* There must be just one copy of each loop, so the compiler may not follow this. */
	struct loop (*volatile run)(char *pointer, __u64 count);
	size_t page, line; /* of the first access */
	size_t count, stride; /* of the addresses */
	bool is_chain; /* each word points to the next */
} shapes[PATTERN_COUNT] = {
	[PATTERN_HOT] = { "hot loads", chase, HOT_PAGE, 21, 1, LINE_SIZE, true },
	[PATTERN_COLD] = { "cold loads", chase, 0, 5, COLD_PAGES, PATTERN_PAGE, true },
	[PATTERN_FLUSHED] = { "flushed loads", chase, 0, 0, SHARED_PAGES, PATTERN_PAGE, true },
	[PATTERN_SPLIT] = { "unrolled loads", chase_unrolled, HOT_PAGE, 28, SPLIT_LOADS, LINE_SIZE,
			    true },
	[PATTERN_LOAD_WALK] = { "walking loads", walk_loading, LOAD_WALK_PAGE, 0, WALK_BYTES, 1 },
	[PATTERN_HOT_STORE] = { "hot stores", store, HOT_PAGE, 42, 1, LINE_SIZE },
	[PATTERN_COLD_STORE] = { "cold stores", scatter, 0, 55, COLD_PAGES, PATTERN_PAGE },
	[PATTERN_STORE_WALK] = { "walking stores", walk_storing, STORE_WALK_PAGE, 0, WALK_BYTES,
				 1 },
};

const char *pattern_name(unsigned int pattern)
{
	return pattern < PATTERN_COUNT ? shapes[pattern].name : NULL;
}

static char *shared_pages(const struct arena *arena)
{
	return arena->memory + arena->threads * OWN_SIZE;
}

static char *first_word(const struct arena *arena, size_t thread, enum pattern pattern)
{
	if (pattern == PATTERN_FLUSHED)
		return shared_pages(arena) + thread / THREADS_PER_PAGE * SHARED_SIZE +
		       thread % THREADS_PER_PAGE * SLOT_SIZE;
	return arena->memory + thread * OWN_SIZE + shapes[pattern].page * PATTERN_PAGE +
	       shapes[pattern].line * LINE_SIZE;
}

/* A chain's words differ within their lines, so that an address in the wrong page is noticed. */
static size_t offset_of(const struct shape *shape, size_t index)
{
	return index * shape->stride + (shape->is_chain ? index % 7 * sizeof(void *) : 0);
}

/* A flush may be sampled as an access, so it names a byte that is in no chain. */
static void flush(char *first, const struct shape *shape)
{
	char *end = first + shape->count * shape->stride;

	for (char *line = first; line < end; line += shape->stride)
		_mm_clflush(line + LINE_SIZE - 1);
	_mm_mfence();
}

void pattern_run(const struct arena *arena, size_t thread, enum pattern pattern, __u64 accesses)
{
	const struct shape *shape = &shapes[pattern];
	char *first = first_word(arena, thread, pattern);

	if (pattern != PATTERN_FLUSHED) {
		shape->run(first, pattern == PATTERN_SPLIT ? accesses / SPLIT_LOADS : accesses);
		return;
	}
	for (__u64 done = 0; done < accesses; done += shape->count) {
		flush(first, shape);
		shape->run(first, shape->count);
	}
}

static void link_chain(char *first, enum pattern pattern)
{
	const struct shape *shape = &shapes[pattern];

	for (size_t i = 0; i < shape->count; i++) {
		size_t next = pattern == PATTERN_SPLIT ? i + 1 : i * STEP_FACTOR + STEP_OFFSET;

		*(char **)(first + offset_of(shape, i)) = first +
							  offset_of(shape, next % shape->count);
	}
	/* From here on the lines are clean, and no cache can hold them modified. */
	flush(first, shape);
}

void arena_lay_out(const struct arena *arena, size_t thread)
{
	for (size_t page = 0; page < OWN_PAGES; page++)
		arena->memory[thread * OWN_SIZE + page * PATTERN_PAGE] = 1;
	for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
		if (shapes[pattern].is_chain)
			link_chain(first_word(arena, thread, pattern), pattern);
	}
}

bool arena_map(struct arena *arena, size_t threads)
{
	size_t groups = (threads + THREADS_PER_PAGE - 1) / THREADS_PER_PAGE;

	arena->threads = threads;
	arena->size = threads * OWN_SIZE + groups * SHARED_SIZE;
	arena->memory = mmap(NULL, arena->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			     -1, 0);
	if (arena->memory == MAP_FAILED)
		return false;
	madvise(arena->memory, arena->size, MADV_NOHUGEPAGE);
	for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
		char *word = (char *)&word;

		arena->loops[pattern] = shapes[pattern].run(word, 1);
	}
	return true;
}

void arena_unmap(struct arena *arena)
{
	munmap(arena->memory, arena->size);
}

static size_t thread_at(const struct arena *arena, __u64 address)
{
	__u64 shared = address - (uintptr_t)shared_pages(arena);

	if (address < (uintptr_t)shared_pages(arena))
		return (address - (uintptr_t)arena->memory) / OWN_SIZE;
	return shared / SHARED_SIZE * THREADS_PER_PAGE + shared % PATTERN_PAGE / SLOT_SIZE;
}

bool arena_find(const struct arena *arena, __u64 address, struct access *access)
{
	size_t thread = thread_at(arena, address);

	for (int pattern = 0; thread < arena->threads && pattern < PATTERN_COUNT; pattern++) {
		const struct shape *shape = &shapes[pattern];
		__u64 offset = address - (uintptr_t)first_word(arena, thread, pattern);
		size_t index = offset / shape->stride;

		if (index >= shape->count || offset != offset_of(shape, index))
			continue;
		*access = (struct access){ thread, pattern, index, arena->loops[pattern].access };
		if (pattern == PATTERN_SPLIT)
			access->ip += index * CHASE_SIZE;
		return true;
	}
	return false;
}
