/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the functions that this library stands in front of. dlsym() cannot: it allocates when a
 * symbol is missing, resets what dlerror() would say, and does not see into plugins.
 */
#ifndef ADDRTRACE_SYMBOLS_H
#define ADDRTRACE_SYMBOLS_H

#include "heap/preload.h"

struct definition {
	void *function; /* NULL if there is none */
	const void *object; /* the same for all functions of one library */
	bool overridden; /* the program has one of its own, which comes before ours */
};

/* The first in the libraries that were loaded after this one. There must be only one thread. */
struct definition symbol_next(const char *name);

/* What @caller would have called, if no library had @name at the start. It may be NULL. */
void *symbol_for_caller(const char *name, const void *caller);

/* How many libraries have been unloaded so far. */
__u64 symbols_unloaded(void);
/* Call it when that number has changed. */
void symbols_forget(void);

#endif
