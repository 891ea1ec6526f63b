// SPDX-License-Identifier: GPL-2.0
#include "heap/next.h"

#define FUNCTION_NAME(name) #name,

struct definition next_functions[NR_FUNCTIONS];

/*
 * All are found at the first call. That comes before the first thread or plugin, as making either
 * allocates.
 */
void next_find_all(void)
{
	static const char *const names[] = { FOR_EACH_FUNCTION(FUNCTION_NAME) };
	static bool found;

	if (load_acquire(&found))
		return;
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		next_functions[i] = symbol_next(names[i]);
	store_release(&found, true);
}
