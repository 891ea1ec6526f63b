/* SPDX-License-Identifier: GPL-2.0 */
/* The allocator that the program would have called without this library. */
#ifndef ADDRTRACE_NEXT_H
#define ADDRTRACE_NEXT_H

#include "heap/symbols.h"

enum next_function {
#define FUNCTION(name) NEXT_##name,
#include "heap/functions.def"
	NR_FUNCTIONS
};

#pragma GCC visibility push(hidden)
extern struct definition next_functions[NR_FUNCTIONS];
#pragma GCC visibility pop

/* Fills in the table, the first time. What is loaded later is for NEXT_FOR_CALLER(). */
void next_find_all(void);

/* For a function that the C library has. */
#define NEXT(name) ((typeof(name) *)next_functions[NEXT_##name].function)

/* For any other. It is NULL if there is none. */
#define NEXT_FOR_CALLER(name) \
	(NEXT(name) ?: (typeof(name) *)symbol_for_caller(#name, __builtin_return_address(0)))

/* Whether the function comes with the allocator, and so need not call malloc() or free(). */
#define NEXT_IS_ALLOCATOR(name) \
	(next_functions[NEXT_##name].object == next_functions[NEXT_malloc].object)

#endif
