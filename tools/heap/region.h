/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory that grows in place, far from where the kernel puts the program's own mappings. It is
 * mapped only as far as it is used, because the program may lower its RLIMIT_AS or call mlockall().
 */
#ifndef ADDRTRACE_REGION_H
#define ADDRTRACE_REGION_H

#include "heap/preload.h"

enum region_place {
	REGION_LOG,
	REGION_STACKS,
};

struct region {
	void *base;
	size_t size;
	size_t limit;
	bool growing;
};

/* Shares the file @fd, or is private if that is -1. */
bool region_map(struct region *region, enum region_place place, int fd, size_t limit);
/* Returns whether the first @size bytes may be used. */
bool region_reach(struct region *region, size_t size);

#endif
