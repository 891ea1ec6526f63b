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

/* Fills in the table, the first time. */
void next_find_all(void);
/* When this library first ran in this process. The recorder leaves out its samples from then on. */
__u64 next_first_ran(void);

/* If no library had the function at the start, this is NULL and nothing can reach ours. */
#define NEXT(name) ((typeof(name) *)next_functions[NEXT_##name].function)

/* Whether the function comes with the allocator, and so need not call malloc() or free(). */
#define NEXT_IS_ALLOCATOR(name) \
	(next_functions[NEXT_##name].object == next_functions[NEXT_malloc].object)

#endif
