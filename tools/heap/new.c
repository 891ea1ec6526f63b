// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operator new and operator delete, by their mangled names. Those of the C++ runtime end in
 * malloc() and free(), or in the program's own operators, so they are only passed on. Those of
 * jemalloc and tcmalloc do the work themselves, and are logged here.
 */
#include "heap/calls.h"

/*
 * Each operator has two parts, so that the usual one is a jump without a frame. The second is
 * jumped to as well, and so sees the program's return address. It also takes a call that comes
 * before the table of functions is filled in, since all then seem to be the allocator's.
 */
#define IS_PASSED_ON(name) likely(!NEXT_IS_ALLOCATOR(name))

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own. */
#define DEFINE_NEW(name, parameters, arguments)                                           \
	EXPORT void *(name)parameters;                                                    \
	static __attribute__((noinline)) void *other##name parameters                     \
	{                                                                                 \
		struct thread *thread = this_thread();                                    \
		if (!NEXT_IS_ALLOCATOR(name))                                             \
			return NEXT(name) arguments;                                      \
		return ALLOCATE(thread, NEXT(name) arguments, size);                      \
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
		if (NEXT_IS_ALLOCATOR(name))                                       \
			log_free(thread, block, 0);                                \
		NEXT(name) arguments;                                              \
	}                                                                          \
	void name parameters                                                       \
	{                                                                          \
		IS_PASSED_ON(name) ? NEXT(name) arguments : other##name arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NEW(_Znwm, (size_t size), (size))
DEFINE_NEW(_ZnwmRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
DEFINE_NEW(_ZnwmSt11align_val_t, (size_t size, size_t align), (size, align))
DEFINE_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align, void *tag),
	   (size, align, tag))
DEFINE_NEW(_Znam, (size_t size), (size))
DEFINE_NEW(_ZnamRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
DEFINE_NEW(_ZnamSt11align_val_t, (size_t size, size_t align), (size, align))
DEFINE_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align, void *tag),
	   (size, align, tag))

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
