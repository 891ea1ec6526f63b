// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operator new and operator delete, by their mangled names. Those of the C++ runtime end in
 * malloc() and free(), or in the program's own operators, so they are only passed on. Those of
 * jemalloc and tcmalloc do the work themselves, and are logged here.
 */
#include <malloc.h>
#include <stdlib.h>

#include "heap/calls.h"

#define PLAIN_ALIGNMENT (2 * sizeof(void *))

/*
 * Each operator has two parts, so that the usual one is a jump without a frame. The second is
 * jumped to as well, and so sees the program's return address.
 */
#define IS_PASSED_ON(name) likely(NEXT(name) && !NEXT_IS_ALLOCATOR(name))

/* No operator is missing unless the program asks first. The plain calls then stand in for it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own. */
#define DEFINE_NEW(name, parameters, arguments, alignment)                                \
	EXPORT void *(name)parameters;                                                    \
	static __attribute__((noinline)) void *other##name parameters                     \
	{                                                                                 \
		struct thread *thread = this_thread();                                    \
		typeof(name) *next = NEXT_FOR_CALLER(name);                               \
		if (!NEXT_IS_ALLOCATOR(name))                                             \
			return next ? next arguments : memalign(alignment, size);         \
		return ALLOCATE(thread, next arguments, size);                            \
	}                                                                                 \
	void *(name)parameters                                                            \
	{                                                                                 \
		return IS_PASSED_ON(name) ? NEXT(name) arguments : other##name arguments; \
	}

#define DEFINE_DELETE(name, parameters, arguments)                                 \
	EXPORT void name parameters;                                               \
	static __attribute__((noinline)) void other##name parameters               \
	{                                                                          \
		struct thread *thread = this_thread();                             \
		typeof(name) *next = NEXT_FOR_CALLER(name);                        \
		if (NEXT_IS_ALLOCATOR(name))                                       \
			log_free(thread, block, 0);                                \
		if (next)                                                          \
			next arguments;                                            \
		else                                                               \
			free(block);                                               \
	}                                                                          \
	void name parameters                                                       \
	{                                                                          \
		IS_PASSED_ON(name) ? NEXT(name) arguments : other##name arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NEW(_Znwm, (size_t size), (size), PLAIN_ALIGNMENT)
DEFINE_NEW(_ZnwmRKSt9nothrow_t, (size_t size, void *tag), (size, tag), PLAIN_ALIGNMENT)
DEFINE_NEW(_ZnwmSt11align_val_t, (size_t size, size_t align), (size, align), align)
DEFINE_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align, void *tag),
	   (size, align, tag), align)
DEFINE_NEW(_Znam, (size_t size), (size), PLAIN_ALIGNMENT)
DEFINE_NEW(_ZnamRKSt9nothrow_t, (size_t size, void *tag), (size, tag), PLAIN_ALIGNMENT)
DEFINE_NEW(_ZnamSt11align_val_t, (size_t size, size_t align), (size, align), align)
DEFINE_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align, void *tag),
	   (size, align, tag), align)

DEFINE_DELETE(_ZdlPv, (void *block), (block))
DEFINE_DELETE(_ZdlPvm, (void *block, size_t size), (block, size))
DEFINE_DELETE(_ZdlPvRKSt9nothrow_t, (void *block, void *tag), (block, tag))
DEFINE_DELETE(_ZdlPvSt11align_val_t, (void *block, size_t align), (block, align))
DEFINE_DELETE(_ZdlPvmSt11align_val_t, (void *block, size_t size, size_t align),
	      (block, size, align))
DEFINE_DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t, (void *block, size_t align, void *tag),
	      (block, align, tag))
DEFINE_DELETE(_ZdaPv, (void *block), (block))
DEFINE_DELETE(_ZdaPvm, (void *block, size_t size), (block, size))
DEFINE_DELETE(_ZdaPvRKSt9nothrow_t, (void *block, void *tag), (block, tag))
DEFINE_DELETE(_ZdaPvSt11align_val_t, (void *block, size_t align), (block, align))
DEFINE_DELETE(_ZdaPvmSt11align_val_t, (void *block, size_t size, size_t align),
	      (block, size, align))
DEFINE_DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t, (void *block, size_t align, void *tag),
	      (block, align, tag))
