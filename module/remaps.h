/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_REMAPS_H
#define ADDRTRACE_REMAPS_H

#include "target.h"

/* Says whose calls are reported, or NULL. The old target is in use for an RCU grace period more. */
void remaps_follow(struct target *target);

#endif
