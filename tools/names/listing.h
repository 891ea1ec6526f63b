/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbols that the sideband lists, because no mapped file holds them: those of the kernel, of each
 * module, and of each process's JIT compiler. Each listing becomes a binary whose image has
 * symbols, at their run-time addresses, and nothing else.
 */
#ifndef ADDRTRACE_LISTING_H
#define ADDRTRACE_LISTING_H

#include "names/tasks.h"

#define KERNEL_BINARY "[kernel]"

struct listings {
	struct tasks *tasks;
	struct mapping *kernel_memory;
	GPtrArray *all;
	GTree *of_kernel; /* by the start of the kernel or the module */
	GArray *modules; /* of struct piece: one for each of their symbols, in order */
};

void listings_init(struct listings *listings, struct tasks *tasks, struct mapping *kernel_memory);
void listings_clear(struct listings *listings);
/* Call it for the entries in time order. It passes over those of other types. */
void listings_add(struct listings *listings, const struct addrtrace_sideband *entry);
/* Call it once, after the last entry. */
void listings_finish(struct listings *listings);

/* Narrows a gap among the kernel's addresses to the module, or the rest, that holds @address. */
struct piece listings_kernel_piece(const struct listings *listings, struct span gap, __u64 address);

#endif
