/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPUs have been offline and are back? */
#ifndef ADDRTRACE_HOTPLUG_H
#define ADDRTRACE_HOTPLUG_H

#include "base/cpus.h"

struct hotplug {
	int fd; /* readable when there may be news */
	__s64 slept_ns;
};

/* Returns 0 or a negative errno. */
int hotplug_open(struct hotplug *hotplug);
/* Those since the last call. */
void hotplug_returned(struct hotplug *hotplug, struct cpus *cpus);
void hotplug_close(struct hotplug *hotplug);

#endif
