/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps what names will need later: JIT symbols in the trace, and binaries in the store. While the
 * session runs it only opens files, and reads the JIT maps of processes that end. All of that is
 * done in a thread of its own, which has the caller's rights, and on which nothing waits for long:
 * a traced process can make any path lead to a file system that never answers.
 */
#ifndef ADDRTRACE_KEEPER_H
#define ADDRTRACE_KEEPER_H

#include <addrtrace/writer.h>

#include "record/binaries.h"

struct keeper_setup {
	const char *store; /* NULL for none */
	__u64 store_size;
	struct rights rights;
};

/* What could not be kept. A code of 0 means that all is well. */
struct keeper_problems {
	struct addrtrace_error jit;
	struct addrtrace_error store;
};

struct keeper;

/* The calling thread's blocked signals stay blocked in the keeper's. */
int keeper_start(struct keeper **keeper, const struct keeper_setup *setup,
		 struct addrtrace_writer *writer, struct addrtrace_error *error);
/* Takes any sideband entry, and never waits. */
void keeper_note(struct keeper *keeper, const struct addrtrace_sideband *entry);
/* Call it after the last entry. The keeper is then done with the writer, and starts to copy. */
void keeper_end_trace(struct keeper *keeper);
/* Readable once the copies are made. Only then may the keeper be finished, which frees it. */
int keeper_fd(const struct keeper *keeper);
void keeper_finish(struct keeper *keeper, struct keeper_problems *problems);

#endif
