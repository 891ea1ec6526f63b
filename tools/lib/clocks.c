// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "clocks.h"

__u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int ms_until(__u64 deadline)
{
	__u64 now = clock_ns(CLOCK_MONOTONIC);

	return deadline > now ? MIN((deadline - now) / NS_PER_MS + 1, G_MAXINT) : 0;
}

void clocks_read(struct addrtrace_clocks *clocks)
{
	clocks->raw = clock_ns(CLOCK_MONOTONIC_RAW);
	clocks->monotonic = clock_ns(CLOCK_MONOTONIC);
	clocks->realtime = clock_ns(CLOCK_REALTIME);
}
