/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_CLOCKS_H
#define ADDRTRACE_CLOCKS_H

#include <time.h>

#include <addrtrace/trace.h>

#define NS_PER_MS     1000000ULL
#define NS_PER_SECOND 1000000000ULL

static inline __u64 timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* CLOCK_MONOTONIC_RAW reads as it does in records, whatever the time namespace. */
__u64 clock_ns(clockid_t clock);
/* For poll(): the milliseconds until CLOCK_MONOTONIC reads @deadline, or 0 if it has. */
int ms_until(__u64 deadline);
void clocks_read(struct addrtrace_clocks *clocks);

#endif
