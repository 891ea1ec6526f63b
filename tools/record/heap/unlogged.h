/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the programs that ran without a log, and says why. */
#ifndef ADDRTRACE_UNLOGGED_H
#define ADDRTRACE_UNLOGGED_H

#include <glib.h>
#include <stdbool.h>

#include <addrtrace/trace.h>

#include "base/heap-log.h"

struct unlogged {
	GHashTable *programs; /* the latest of each pid */
};

void unlogged_init(struct unlogged *unlogged);
/* Takes an exec. If @has_log is false, the hello may still be on its way. */
void unlogged_exec(struct unlogged *unlogged, const struct addrtrace_sideband *entry, bool has_log);
/* Likewise takes the fork of a process that has a log. */
void unlogged_fork(struct unlogged *unlogged, const struct addrtrace_sideband *entry, bool has_log);
/* Takes a mapping: the first after an exec is the program's file. */
void unlogged_locate(struct unlogged *unlogged, const struct addrtrace_sideband *entry);
/* The process has said why it logs nothing; or with HEAP_NO_OBSTACLE, that it does. */
void unlogged_explain(struct unlogged *unlogged, __u32 pid, enum heap_obstacle obstacle);
/* The process has ended, so it need not be remembered if it had a log. */
void unlogged_forget(struct unlogged *unlogged, __u32 pid);
/*
 * Frees the rest, and returns a line with cause and remedy, or NULL if all had a log. It opens a
 * file whose path the command controls, so call it with the caller's rights.
 */
char *unlogged_finish(struct unlogged *unlogged);

#endif
