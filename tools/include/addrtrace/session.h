/* SPDX-License-Identifier: GPL-2.0 */
/* Controlling the machine's one sampling session, and consuming its records as they come. */
#ifndef ADDRTRACE_SESSION_H
#define ADDRTRACE_SESSION_H

#include <linux/addrtrace.h>
#include <stddef.h>

#include "error.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A connection to the module, for one thread at a time. */
struct addrtrace_session;

/* Use netlink: a session that it starts outlives the connection. By ioctl it ends with it. */
#define ADDRTRACE_OPEN_NETLINK 0x1
/* Fail with -ENODEV if the module is not loaded, where otherwise root would load it. */
#define ADDRTRACE_OPEN_NO_LOAD 0x2

int addrtrace_session_open(struct addrtrace_session **session, unsigned int flags,
			   struct addrtrace_error *error);
void addrtrace_session_close(struct addrtrace_session *session);

int addrtrace_session_start(struct addrtrace_session *session,
			    const struct addrtrace_config *config, struct addrtrace_error *error);
/* These act on the current session, whoever started it. */
int addrtrace_session_pause(struct addrtrace_session *session, struct addrtrace_error *error);
int addrtrace_session_resume(struct addrtrace_session *session, struct addrtrace_error *error);
int addrtrace_session_stop(struct addrtrace_session *session, struct addrtrace_error *error);
int addrtrace_session_status(struct addrtrace_session *session, struct addrtrace_status *status,
			     struct addrtrace_error *error);
/* Gives an array with an entry for each CPU of the session. Release it with free(). */
int addrtrace_session_cpus(struct addrtrace_session *session, struct addrtrace_cpu_status **cpus,
			   size_t *count, struct addrtrace_error *error);

/* What the hardware can do. The caller sets what the ioctl of that name takes. Not by netlink. */
int addrtrace_session_probe(struct addrtrace_session *session, struct addrtrace_probe *probe,
			    struct addrtrace_error *error);
int addrtrace_session_describe(struct addrtrace_session *session,
			       struct addrtrace_description *description,
			       struct addrtrace_error *error);
/* See ADDRTRACE_IOC_WATCH_REMAPS. */
int addrtrace_session_watch_remaps(struct addrtrace_session *session, __u32 *event_id,
				   struct addrtrace_error *error);

/* The streams of some CPUs, for one thread at a time. Each holds a descriptor for each CPU. */
struct addrtrace_streams;

/*
 * Gets the next @count records of @cpu, of any type, in place in the module's ring: they are
 * gone when it returns. Returns 0, or a negative errno for addrtrace_streams_read() to pass on.
 */
typedef int addrtrace_consumer(void *context, unsigned int cpu,
			       const union addrtrace_record *records, size_t count);

/*
 * Joins the session, which must have been started. @cpus is a bitmap like addrtrace_config.cpus,
 * or NULL for all. CPUs that the session does not cover are left out.
 */
int addrtrace_streams_open(struct addrtrace_streams **streams, const __u64 *cpus,
			   struct addrtrace_error *error);
void addrtrace_streams_close(struct addrtrace_streams *streams);

/*
 * Waits up to @timeout_ms, or without limit if that is -1, and hands @consume the records of the
 * streams that are due. With 0 it hands over what every stream holds, however little. Returns the
 * number of streams that have more to come, so 0 after the last record, or a negative errno.
 */
int addrtrace_streams_read(struct addrtrace_streams *streams, int timeout_ms,
			   addrtrace_consumer *consume, void *context,
			   struct addrtrace_error *error);
/* For an event loop: readable when a stream is due. */
int addrtrace_streams_fd(const struct addrtrace_streams *streams);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
