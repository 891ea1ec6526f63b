/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a recording arrive by a descriptor, so that its file can be completed. */
#ifndef ADDRTRACE_SIGNALS_H
#define ADDRTRACE_SIGNALS_H

#include <stdbool.h>

#include "record/child.h"

/* Call it before any thread is made. Returns the descriptor, or -1 with errno set. */
int signals_catch(void);
/* Waits for a signal, and passes it on to a running @child. Returns whether the trace ends. */
bool signals_take(int fd, const struct child *child);

#endif
