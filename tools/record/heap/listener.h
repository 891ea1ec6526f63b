/* SPDX-License-Identifier: GPL-2.0 */
/* The socket at which processes hand in their logs. */
#ifndef ADDRTRACE_LISTENER_H
#define ADDRTRACE_LISTENER_H

#include <glib.h>
#include <stdbool.h>

#include <addrtrace/error.h>

#include "base/heap-log.h"

struct listener {
	struct heap_invitation invitation;
	int socket;
	GArray *silent; /* connections that have yet to say hello */
};

/* @pid is the kernel's word, in this namespace. @log is -1 if none came, and closed on return. */
typedef void hello_handler(void *context, __u32 pid, const struct heap_hello *hello, int log);

int listener_open(struct listener *listener, struct addrtrace_error *error);
void listener_close(struct listener *listener);
/* Hands on the hellos that have come, in the order of their connections. It does not wait. */
void listener_take(struct listener *listener, hello_handler *handle, void *context);

#endif
