/* SPDX-License-Identifier: GPL-2.0 */
/* Probes that report the target's calls of munmap() and mremap(). */
#ifndef ADDRTRACE_REMAPS_H
#define ADDRTRACE_REMAPS_H

#include "sampling/target.h"

/* Under the session's lock. Each does nothing if it has been done. */
int at_remaps_watch(struct target *target, u32 *event_id);
void at_remaps_unwatch(void);

#endif
