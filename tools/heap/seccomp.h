/* SPDX-License-Identifier: GPL-2.0 */
/* A seccomp filter that the recorder does not have too may kill a process for opening a socket. */
#ifndef ADDRTRACE_SECCOMP_H
#define ADDRTRACE_SECCOMP_H

#include "heap/preload.h"

/* Whether the calling thread may have such a filter. The first call must be at the start. */
bool seccomp_is_stricter(const struct heap_invitation *recorder);

#endif
