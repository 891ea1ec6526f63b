/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that take a session's records from the rings to a trace file. */
#ifndef ADDRTRACE_DRAIN_H
#define ADDRTRACE_DRAIN_H

#include <glib.h>

#include <addrtrace/writer.h>

#include "base/books.h"
#include "base/coverage.h"
#include "record/heap/join.h"

struct drain_limits {
	__u64 samples; /* 0 for none */
	__u64 bytes;
};

struct drain;

/* Divides @cpus among readers: few CPUs to each, all of one node. Returns struct cpus for each. */
GArray *drain_plan(const struct cpus *cpus, const struct addrtrace_machine *machine);

/* The calling thread's blocked signals stay blocked in the readers. @join may be NULL. */
int drain_start(struct drain **drain, const struct cpus *cpus,
		const struct addrtrace_machine *machine, struct addrtrace_writer *writer,
		struct drain_limits limits, struct join *join, struct addrtrace_error *error);
/* Readable once the session has ended or should: a limit is reached, or writing has failed. */
int drain_fd(const struct drain *drain);
/* The size of the file a moment ago. Unlike the writer, this never waits for a write. */
__u64 drain_bytes(const struct drain *drain);
/* Waits for the last record, so stop the session and the sideband first. Frees the drain. */
int drain_finish(struct drain *drain, struct coverage *coverage, struct addrtrace_error *error);

#endif
