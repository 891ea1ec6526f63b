/* SPDX-License-Identifier: GPL-2.0 */
/* Relates the TSC, which times allocations, to the records' clock. */
#ifndef ADDRTRACE_TSC_H
#define ADDRTRACE_TSC_H

#include <linux/types.h>
#include <stdbool.h>

struct tsc_instant {
	__u64 ticks;
	__u64 ns;
};

struct tsc {
	struct tsc_instant first;
	struct tsc_instant now; /* as of tsc_update() */
	double ticks_per_ns;
};

/* False if the kernel has found that the CPUs' counters disagree. */
bool tsc_is_usable(void);
void tsc_init(struct tsc *tsc);
/* Returns false if one clock has jumped against the other, as it does when the machine sleeps. */
bool tsc_update(struct tsc *tsc);
__u64 tsc_ticks(const struct tsc *tsc, __u64 ns);
__u64 tsc_ns(const struct tsc *tsc, __u64 ticks);

#endif
