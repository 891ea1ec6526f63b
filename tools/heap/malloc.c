// SPDX-License-Identifier: GPL-2.0
/* The allocator's entries in C: the standard ones, glibc's and jemalloc's. */
#include <malloc.h>
#include <stdlib.h>

#include "heap/calls.h"

static COLD void log_not_resized(struct thread *thread, const void *block)
{
	if (!log_enter(thread, NULL))
		return;
	log_long(thread, HEAP_NOT_RESIZED, block, 0, HEAP_SITE_UNKNOWN);
	log_leave(thread);
}

/* The old block is logged as freed beforehand, since another thread may be given it at once. */
#define RESIZE(thread, call, old, size)                                           \
	(!(thread) ? (call) :                                                     \
		     (log_free(thread, old, HEAP_RESIZING), expect_block(thread), \
		      log_resized(thread, call, old, size)))

/* NULL for a size of 0 means that the block was freed. */
static inline __attribute__((always_inline)) void *log_resized(struct thread *thread, void *block,
							       const void *old, size_t size)
{
	if (unlikely(!block) && old && size)
		log_not_resized(thread, old);
	return log_block(thread, block, size);
}

EXPORT void *malloc(size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(malloc)(size), size);
}

EXPORT void free(void *block)
{
	log_free(this_thread(), block, 0);
	NEXT(free)(block);
}

EXPORT void *calloc(size_t count, size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(calloc)(count, size), count * size);
}

EXPORT void *realloc(void *old, size_t size)
{
	struct thread *thread = this_thread();

	return RESIZE(thread, NEXT(realloc)(old, size), old, size);
}

/*
 * glibc's would call realloc(), and so free the block twice in the log. Other allocators' do not.
 */
EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (!__builtin_mul_overflow(count, size, &bytes))
		return realloc(old, bytes);
	errno = ENOMEM;
	return NULL;
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
	struct thread *thread = this_thread();
	int err;

	if (!thread)
		return NEXT(posix_memalign)(block, alignment, size);
	expect_block(thread);
	err = NEXT(posix_memalign)(block, alignment, size);
	if (!err)
		log_block(thread, *block, size);
	return err;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(aligned_alloc)(alignment, size), size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(memalign)(alignment, size), size);
}

EXPORT void *valloc(size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(valloc)(size), size);
}

EXPORT void *pvalloc(size_t size)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(pvalloc)(size), (size + PAGE_BYTES - 1) & -PAGE_BYTES);
}

EXPORT void free_sized(void *block, size_t size)
{
	log_free(this_thread(), block, 0);
	NEXT(free_sized)(block, size);
}

EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size)
{
	log_free(this_thread(), block, 0);
	NEXT(free_aligned_sized)(block, alignment, size);
}

EXPORT void dallocx(void *block, int flags)
{
	log_free(this_thread(), block, 0);
	NEXT(dallocx)(block, flags);
}

EXPORT void sdallocx(void *block, size_t size, int flags)
{
	log_free(this_thread(), block, 0);
	NEXT(sdallocx)(block, size, flags);
}

EXPORT void *mallocx(size_t size, int flags)
{
	struct thread *thread = this_thread();

	return ALLOCATE(thread, NEXT(mallocx)(size, flags), size);
}

EXPORT void *rallocx(void *old, size_t size, int flags)
{
	struct thread *thread = this_thread();

	return RESIZE(thread, NEXT(rallocx)(old, size, flags), old, size);
}

/* It resizes in place, and returns the size that the block has afterwards. */
EXPORT size_t xallocx(void *block, size_t size, size_t extra, int flags)
{
	struct thread *thread = this_thread();
	size_t usable;

	log_free(thread, block, HEAP_RESIZING);
	usable = NEXT(xallocx)(block, size, extra, flags);
	if (thread) {
		expect_block(thread);
		log_resized(thread, usable < size ? NULL : block, block,
			    usable < size || usable - size > extra ? size + extra : usable);
	}
	return usable;
}
