/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a pool or an arena name what it hands out, for "addrtrace record --heap". There is nothing
 * to link with, and the calls do nothing in a program that is not being recorded.
 */
#ifndef ADDRTRACE_POOL_H
#define ADDRTRACE_POOL_H

#include <stddef.h>

#if defined(__x86_64__) && defined(__LP64__) && defined(__linux__)

/* It is inlined so that the pool is the site's first frame. */
static inline __attribute__((always_inline)) void addrtrace_pool_call(const void *start,
								      size_t size,
								      const char *label)
{
	void (*hook)(const void *start, size_t size, const char *label);

	/* In code that is not position-independent, a compiler would take a weak symbol for 0. */
	__asm__(".weak addrtrace_pool_hook\n\t"
		"{movq addrtrace_pool_hook@GOTPCREL(%%rip), %0"
		"|mov %0, [rip + addrtrace_pool_hook@GOTPCREL]}"
		: "=r"(hook));
	if (hook) {
		hook(start, size, label);
		__asm__ volatile(""); /* A tail call would take the pool's frame away. */
	}
}

#else
#define addrtrace_pool_call(start, size, label) ((void)(start), (void)(size), (void)(label))
#endif

/*
 * Makes a range an object of its own, until another is named over it, it is unnamed, or the heap
 * block that it lies in is freed. The first 63 bytes of @label are copied.
 */
static inline __attribute__((always_inline)) void addrtrace_name_range(const void *start,
								       size_t size,
								       const char *label)
{
	addrtrace_pool_call(start, size, label);
}

/* Ends every named range that overlaps this one. Call it before memory is unmapped, too. */
static inline __attribute__((always_inline)) void addrtrace_unname_range(const void *start,
									 size_t size)
{
	addrtrace_pool_call(start, size, NULL);
}

#endif
