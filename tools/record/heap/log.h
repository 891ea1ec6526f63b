/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a process's log into its heap, with the threads' events in order of time. Each word is read
 * once and then checked, since the process may be rewriting it.
 */
#ifndef ADDRTRACE_HEAP_READER_H
#define ADDRTRACE_HEAP_READER_H

#include "record/heap/heap.h"
#include "record/heap/tsc.h"

/* What all logs of a recording have in common. */
struct log_context {
	struct tsc tsc;
	struct allowance allowance;
	GHashTable *forks; /* of heaps that a child has yet to claim, by token */
	__u64 logged; /* allocations and frees */
	__u64 lost;
};

struct log;

/* Returns NULL unless @fd is a log that can be mapped safely. It stays the caller's. */
struct log *log_open(int fd, __u32 pid, struct log_context *context);
void log_close(struct log *log);
/* The bytes that are waiting, in whole chunks. */
size_t log_backlog(const struct log *log);
/* Finds what has been added or lost. All that came before the latest tsc_update() is then known. */
void log_refresh(struct log *log, struct heap *heap);
/*
 * Moves the heap on to @time. Returns false if the log makes no sense or the allowance has run out,
 * after which it can only be closed.
 */
bool log_read(struct log *log, struct heap *heap, __u64 time);
/* Allocations and frees that have been read. */
__u64 log_count(const struct log *log);

#endif
