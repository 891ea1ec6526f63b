/* SPDX-License-Identifier: GPL-2.0 */
/* The stand-ins for the library that the mocks share. A program includes this once. */
#ifndef MOCK_SESSION_H
#define MOCK_SESSION_H

#include <errno.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

#include <addrtrace/session.h>

static struct addrtrace_status status;
static atomic_bool stopped;

void addrtrace_session_close(struct addrtrace_session *session G_GNUC_UNUSED)
{
	stopped = true;
}

int addrtrace_session_status(struct addrtrace_session *session G_GNUC_UNUSED,
			     struct addrtrace_status *result,
			     struct addrtrace_error *error G_GNUC_UNUSED)
{
	*result = status;
	return 0;
}

int addrtrace_session_stop(struct addrtrace_session *session G_GNUC_UNUSED,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	stopped = true;
	return 0;
}

int addrtrace_session_cpus(struct addrtrace_session *session G_GNUC_UNUSED,
			   struct addrtrace_cpu_status **cpus G_GNUC_UNUSED,
			   size_t *count G_GNUC_UNUSED, struct addrtrace_error *error G_GNUC_UNUSED)
{
	return -EOPNOTSUPP;
}

int addrtrace_session_watch_remaps(struct addrtrace_session *session G_GNUC_UNUSED,
				   __u32 *event_id G_GNUC_UNUSED,
				   struct addrtrace_error *error G_GNUC_UNUSED)
{
	return -EOPNOTSUPP;
}

int addrtrace_streams_fd(const struct addrtrace_streams *streams G_GNUC_UNUSED)
{
	return -1;
}

#endif
