/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the functions that this library stands in front of. dlsym() cannot: it allocates when a
 * symbol is missing, and resets what dlerror() would say. There must be only one thread.
 */
#ifndef ADDRTRACE_SYMBOLS_H
#define ADDRTRACE_SYMBOLS_H

#include "heap/preload.h"

struct definition {
	void *function; /* NULL if there is none */
	const void *object; /* the same for all functions of one library */
	bool overridden; /* the program has one of its own, which comes before ours */
};

/* False while a program that refers to _r_debug has yet to get its copy. The rest need true. */
bool symbols_are_ready(void);

/* The first in the libraries that were loaded after this one. */
struct definition symbol_next(const char *name);

/* If no later library has @name, hides this library's from all further lookups and returns true. */
bool symbol_withdraw_if_last(const char *name);
/* Makes null again the weak references that have found such a function already. */
void symbols_unbind_withdrawn(void);

#endif
