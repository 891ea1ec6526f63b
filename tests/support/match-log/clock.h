/* SPDX-License-Identifier: GPL-2.0 */
/* The log is timed by the TSC, and a trace by CLOCK_MONOTONIC_RAW, which is linear in it. */
#ifndef MATCH_LOG_CLOCK_H
#define MATCH_LOG_CLOCK_H

#include <linux/types.h>

struct instant {
	__u64 tsc;
	__u64 ns;
};

struct instant instant_now(void);

/* @before is from this boot, and earlier than the log. */
void clock_calibrate(struct instant before);
__s64 clock_from_tsc(__u64 tsc);

#endif
