/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins each sample to the heap block that lay at its address at its time. The logs are far larger
 * than the samples, so this is done while recording, and only its result is written.
 *
 * Records are held back twice. A sample is looked up once no earlier one can still be in the
 * hardware, because a heap can only be moved forwards. It is handed on once the sideband has passed
 * it, because only that tells of an exec into a program without a log.
 */
#ifndef ADDRTRACE_JOIN_H
#define ADDRTRACE_JOIN_H

#include <addrtrace/session.h>
#include <addrtrace/trace.h>

struct join_setup {
	bool only_command; /* every exec in the sideband is of the command or a descendant */
	void (*write)(void *context, const struct addrtrace_sideband *entry);
	void *context;
};

struct join_outcome {
	__u64 logged; /* allocations and frees */
	__u64 lost;
	__u64 nr_abandoned; /* processes whose logs were given up */
	char *refusal; /* why some program has no sites, or NULL; free it with g_free() */
};

struct join;

int join_new(struct join **join, const struct join_setup *setup, struct addrtrace_error *error);
/* The value of HEAP_VARIABLE, for the command's environment. */
const char *join_invitation(const struct join *join);

/* As the handlers in struct addrtrace_watch. Unlike the rest, they may be called on any thread. */
void join_note(struct join *join, const struct addrtrace_sideband *entry);
void join_progress(struct join *join, __u64 time);

/* A consumer whose context is the join. It copies the records. */
addrtrace_consumer join_hold;
/* How soon join_release() should be called again, whether or not records have come. */
int join_interval_ms(const struct join *join);
/*
 * Hands on what is ready, and returns as @consume does. Every ring must have been read since
 * @read_at, on the records' clock. If that is G_MAXUINT64, all records and sideband have come.
 */
int join_release(struct join *join, __u64 read_at, addrtrace_consumer *consume, void *context);
/*
 * Writes the sites' totals and the books, and frees the join. If it was never used, pass NULL.
 * Otherwise call it with the caller's rights, since it may open a program's file.
 */
void join_finish(struct join *join, struct join_outcome *outcome);

#endif
