/* SPDX-License-Identifier: GPL-2.0 */
/* Probes that report the target's calls of munmap() and mremap(). */
#ifndef ADDRTRACE_REMAPS_H
#define ADDRTRACE_REMAPS_H

#include "sampling/target.h"

/* The probes are in place while any control file watches. Its release ends that. */
int at_remaps_watch(struct file *file, u32 *event_id);
void at_remaps_unwatch(struct file *file);

/* Says whose calls are reported, or NULL. The old target is in use for an RCU grace period more. */
void at_remaps_follow(struct target *target);

#endif
