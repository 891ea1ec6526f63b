// SPDX-License-Identifier: GPL-2.0
#include "heap/next.h"

struct definition next_functions[NR_FUNCTIONS];

static const char *const names[] = {
#define FUNCTION(name) (#name),
#include "heap/functions.def"
};

/*
 * All are found at the first call. That comes before the first thread or plugin, as making either
 * allocates.
 */
void next_find_all(void)
{
	static bool found;

	if (load_acquire(&found))
		return;
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		next_functions[i] = symbol_next(names[i]);
	store_release(&found, true);
}
