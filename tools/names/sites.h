/* SPDX-License-Identifier: GPL-2.0 */
/* The call stacks from which the traced programs allocated, as "record --heap" logs them. */
#ifndef ADDRTRACE_SITES_H
#define ADDRTRACE_SITES_H

#include "names/locate.h"

struct names;

struct site {
	__u32 id; /* as in struct addrtrace_block */
	const char *label; /* of a range that a pool has named; NULL for the allocator's blocks */
	__u64 blocks; /* all that it allocated, sampled or not */
	__u64 bytes;
	size_t nr_frames;
	struct code frames[]; /* the last byte of each call, beginning with that of the allocator */
};

/* NULL if the trace does not describe it. */
const struct site *names_site(const struct names *names, __u64 id);

/* Of struct site, in order of id. It is empty unless allocations were logged. */
const GPtrArray *names_sites(const struct names *names);

#endif
