/* SPDX-License-Identifier: GPL-2.0 */
/* The allocator that the program would have called without this library. */
#ifndef ADDRTRACE_NEXT_H
#define ADDRTRACE_NEXT_H

#include "heap/symbols.h"

/* clang-format off */
#define FOR_EACH_FUNCTION(X) \
	X(malloc) X(free) X(calloc) X(realloc) X(dlclose) \
	X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) \
	X(free_sized) X(free_aligned_sized) \
	X(mallocx) X(rallocx) X(xallocx) X(dallocx) X(sdallocx) \
	X(_Znwm) X(_ZnwmRKSt9nothrow_t) \
	X(_Znam) X(_ZnamRKSt9nothrow_t) \
	X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
	X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) \
	X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) \
	X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) \
	X(_ZdlPvSt11align_val_t) X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPvSt11align_val_t) X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#define FUNCTION_NUMBER(name) NEXT_##name,
enum next_function {
	FOR_EACH_FUNCTION(FUNCTION_NUMBER)
	NR_FUNCTIONS
};
/* clang-format on */

#pragma GCC visibility push(hidden)
extern struct definition next_functions[NR_FUNCTIONS];
#pragma GCC visibility pop

/* Fills in the table, the first time. What is loaded later is for NEXT_FOR_CALLER(). */
void next_find_all(void);

/* For a function that the C library has. */
#define NEXT(name) ((__typeof__(&(name)))next_functions[NEXT_##name].function)

/* For any other. It is NULL if there is none. */
#define NEXT_FOR_CALLER(name) \
	(NEXT(name) ?: (__typeof__(&(name)))symbol_for_caller(#name, __builtin_return_address(0)))

/* Whether the function comes with the allocator, and so need not call malloc() or free(). */
#define NEXT_IS_ALLOCATOR(name) \
	(next_functions[NEXT_##name].object == next_functions[NEXT_malloc].object)

#endif
