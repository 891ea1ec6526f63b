/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the names and mappings of a session's target, and of no other process, to its trace.
 * Failures to write are left for the writer's owner to find.
 */
#ifndef ADDRTRACE_SIDEBAND_H
#define ADDRTRACE_SIDEBAND_H

#include <addrtrace/session.h>
#include <addrtrace/writer.h>

struct sideband;

/*
 * Starts a thread that listens; call it before a command is released. If the kernel refuses, this
 * says why and still gives a sideband, which then has only /proc to go by.
 */
int sideband_open(struct sideband **sideband, struct addrtrace_session *session,
		  const struct addrtrace_config *config, __u64 start_time,
		  struct addrtrace_writer *writer, struct addrtrace_error *error);
/* Writes what is left. Returns the number of entries that the kernel dropped. */
__u64 sideband_close(struct sideband *sideband);

#endif
