/* SPDX-License-Identifier: GPL-2.0 */
/* perf has no record for mremap(), so it is told of the result as if that had just been mapped. */
#ifndef ADDRTRACE_EXPORT_REMAPS_H
#define ADDRTRACE_EXPORT_REMAPS_H

#include "names/names.h"

/* Loads the sideband, or returns NULL if it has no REMAPPED entry. Rewind the trace after. */
struct names_cache *remaps_open(struct addrtrace_trace *trace);
void remaps_close(struct names_cache *cache);
/* An MMAP entry for what lies at @address, up to the end of the REMAPPED @entry at most. */
struct addrtrace_sideband remaps_describe(struct names_cache *cache,
					  const struct addrtrace_sideband *entry, __u64 address);

#endif
