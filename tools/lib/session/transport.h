/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways to the module, behind session.c. */
#ifndef ADDRTRACE_TRANSPORT_H
#define ADDRTRACE_TRANSPORT_H

#include <glib.h>

#include <addrtrace/session.h>

struct addrtrace_session {
	const struct transport *transport;
	int fd; /* the control device, or -1 */
	struct nl_sock *socket; /* or NULL */
	int family;
};

struct transport {
	int (*open)(struct addrtrace_session *session, struct addrtrace_error *error);
	void (*close)(struct addrtrace_session *session);
	int (*start)(struct addrtrace_session *session, const struct addrtrace_config *config,
		     struct addrtrace_error *error);
	/* Pause, resume or stop. */
	int (*change)(struct addrtrace_session *session, enum addrtrace_cmd command,
		      struct addrtrace_error *error);
	int (*status)(struct addrtrace_session *session, struct addrtrace_status *status,
		      struct addrtrace_error *error);
	/* Appends a struct addrtrace_cpu_status for each CPU. */
	int (*cpus)(struct addrtrace_session *session, GArray *cpus, struct addrtrace_error *error);
};

extern const struct transport ioctl_transport;
extern const struct transport netlink_transport;

/* Passes on the module's own words, or the usual meaning of @code if @message is empty. */
int fail_refused(struct addrtrace_error *error, int code, unsigned int attribute,
		 const char *message);
int fail_other_version(struct addrtrace_error *error);

#endif
