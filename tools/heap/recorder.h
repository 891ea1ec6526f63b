/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's socket. */
#ifndef ADDRTRACE_RECORDER_H
#define ADDRTRACE_RECORDER_H

#include "heap/preload.h"

/* Returns whether there is a recorder that this process may safely speak to. */
bool recorder_is_known(void);
/* Adds the secret to @hello, and sends it with @log unless that is -1. */
bool recorder_greet(struct heap_hello *hello, int log);
bool recorder_has_ended(void);

#endif
