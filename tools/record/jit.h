/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A JIT compiler lists its code in /tmp/perf-PID.map, in its own mount and pid namespaces. The
 * traced user can put anything there.
 */
#ifndef ADDRTRACE_JIT_H
#define ADDRTRACE_JIT_H

#include <glib.h>

#include <addrtrace/trace.h>

struct jit_map;

/*
 * For the process of @entry, which has or inherits generated code. @number is its name in /proc.
 * @born is on the records' clock, and 0 if it was there before the recording, which began at
 * @began on CLOCK_REALTIME. A map takes two descriptors.
 */
struct jit_map *jit_map_new(const struct addrtrace_sideband *entry, __u32 number, __u64 born,
			    __u64 began);
void jit_map_free(struct jit_map *map);

/*
 * Gives sideband entries, and takes their unpacked size from @room. A map is given whole or not at
 * all, as a part could hide that an address was used again. It is no failure if there is none.
 */
int jit_map_read(struct jit_map *map, __u64 *room, GPtrArray **entries,
		 struct addrtrace_error *error);

#endif
