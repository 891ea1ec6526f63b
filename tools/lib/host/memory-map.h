/* SPDX-License-Identifier: GPL-2.0 */
/* Which NUMA node each physical address belongs to, as arrays of struct addrtrace_memory. */
#ifndef ADDRTRACE_MEMORY_MAP_H
#define ADDRTRACE_MEMORY_MAP_H

#include <glib.h>

#include <addrtrace/trace.h>

#include "base/cpus.h"

/* In order of address, without overlap. Empty if the kernel lists no blocks of memory. */
GArray *memory_map_read(const struct cpus *nodes);
/* Turns the @blocks that sysfs lists into such a map. @zones is the text of /proc/zoneinfo. */
void memory_map_join(GArray *blocks, const char *zones);

#endif
