/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads whose every access is known. Each has memory of its own, so that an address tells which
 * thread and which of three one-instruction loops must have made it.
 */
#ifndef ADDRTRACE_PATTERN_H
#define ADDRTRACE_PATTERN_H

#include <glib.h>
#include <stdatomic.h>

#include "cpus.h"

/* They take turns, so that a sample can be charged to the wrong one. */
#define WORKERS_PER_CPU 2
#define PATTERN_PAGE	4096
#define COLD_PAGES	128
#define WORKER_PAGES	(COLD_PAGES + 2)

enum pattern {
	PATTERN_HOT, /* loads of one word */
	PATTERN_COLD, /* loads of more lines than one set of any L1 cache holds */
	PATTERN_STORE, /* stores to one word */
	PATTERN_COUNT
};

struct worker {
	int cpu;
	char *memory;
	GThread *thread;
	atomic_uint tid;
	atomic_uint rounds; /* of all three patterns */
	atomic_bool done; /* set it to make the thread end */
	__u64 frames[WORKER_PAGES]; /* physical addresses, or 0 */
	__u64 seen[PATTERN_COUNT];
};

struct loop {
	__u64 access; /* the first instruction */
	__u64 end;
};

struct crew {
	struct loop loops[PATTERN_COUNT];
	__u32 pid;
	char *memory;
	size_t count;
	struct worker *workers;
};

void crew_prepare(struct crew *crew, const struct cpus *cpus);
void crew_start(struct crew *crew);
/* Afterwards, frames holds 0 for each page that the kernel has moved meanwhile. */
void crew_stop(struct crew *crew);
void crew_release(struct crew *crew);

/* NULL if no worker touches exactly this address. */
struct worker *crew_find(const struct crew *crew, __u64 address, enum pattern *pattern);
/* 0 if it is not known. */
__u64 worker_physical(const struct worker *worker, __u64 address);

#endif
