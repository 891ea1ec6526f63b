// SPDX-License-Identifier: GPL-2.0
#include "heap/region.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Programs and their libraries lie above 0x550000000000 or below 4 GiB. This is only a hint. */
#define FIRST_PLACE 0x3ad700000000ULL
#define PLACE_SIZE  (1ULL << 32)
#define FIRST_SIZE  (256 << 10)
#define MAX_YIELDS  10000

/* These are system calls, because tcmalloc has an mmap() and an mremap() of its own. */
bool region_map(struct region *region, enum region_place place, int fd, size_t limit)
{
	long base = syscall(SYS_mmap, FIRST_PLACE + place * PLACE_SIZE, (size_t)FIRST_SIZE,
			    PROT_READ | PROT_WRITE,
			    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0L);

	if (base == -1)
		return false;
	*region = (struct region){ (void *)base, FIRST_SIZE, limit };
	madvise(region->base, region->size, MADV_DONTDUMP);
	return true;
}

static bool double_size(struct region *region)
{
	size_t size = region->size * 2 < region->limit ? region->size * 2 : region->limit;

	if (syscall(SYS_mremap, region->base, region->size, size, 0) == -1)
		return false;
	store_release(&region->size, size);
	return true;
}

/* The wait for another thread has an end, since a signal handler may have interrupted that one. */
bool region_reach(struct region *region, size_t size)
{
	for (int yields = 0; size > load_acquire(&region->size); yields++) {
		bool grown = true;

		if (size > region->limit || yields == MAX_YIELDS)
			return false;
		if (__atomic_test_and_set(&region->growing, __ATOMIC_ACQUIRE)) {
			sched_yield();
			continue;
		}
		while (grown && size > region->size)
			grown = double_size(region);
		__atomic_clear(&region->growing, __ATOMIC_RELEASE);
		if (!grown)
			return false;
	}
	return true;
}
