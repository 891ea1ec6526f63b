/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's perf event that counts nothing, and reports what tasks map, fork and exec there. The
 * module's event for munmap() and mremap() writes to the same ring.
 */
#ifndef ADDRTRACE_PERF_RING_H
#define ADDRTRACE_PERF_RING_H

#include <glib.h>

#include <addrtrace/trace.h>

struct perf_ring {
	int fd;
	struct perf_event_mmap_page *page; /* NULL while closed */
	int remaps; /* the module's event, or -1 */
	__u64 lost; /* records, as far as entries have told of them */
};

/* @cgroup is a descriptor, or -1 for every task. Returns 0 or a negative errno. */
int perf_ring_open(struct perf_ring *ring, int cpu, int cgroup);
/* Likewise. The ring works without it. */
int perf_ring_add_remaps(struct perf_ring *ring, int cpu, int cgroup, __u32 event_id);
void perf_ring_close(struct perf_ring *ring);
/* Appends a struct addrtrace_sideband, with a name to g_free(), for each record up to @until. */
void perf_ring_take(struct perf_ring *ring, __u64 until, GArray *entries);

#endif
