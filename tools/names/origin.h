/* SPDX-License-Identifier: GPL-2.0 */
/* Where in its author's code a program allocated a block, and what the code says of its type. */
#ifndef ADDRTRACE_ORIGIN_H
#define ADDRTRACE_ORIGIN_H

#include "names/flow/flow.h"
#include "names/sites.h"

struct origin {
	char *name; /* as in "std::vector at world.cpp:21" */
	char *site; /* "PATH:LINE", or NULL if the user's own line is not known */
	struct type *element; /* if the library that allocated it was told so; else NULL */
	bool is_hash_table; /* Rust's: the elements are followed by a byte for each */
};

/* The strings are the caller's. Neither function may run on two threads at once. */
struct origin origin_of(struct flows *flows, const struct site *site);

/*
 * Appends what the code takes the block for, as struct hints. Returns false if it came from
 * a wrapper, which may have handed out only a part.
 */
bool origin_hints(struct flows *flows, const struct site *site, GArray *hints);

/* In the C library, this is known only if that has DWARF. */
bool is_allocator_code(struct code code);
bool is_c_library(const struct binary *binary);

#endif
