// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <string.h>

#include "base/clocks.h"
#include "base/sysfs.h"

/* /proc gives the offsets for this process's children, which unshare() can set apart from it. */
static __s64 read_namespace_offset(void)
{
	g_autofree char *own = g_file_read_link("/proc/self/ns/time", NULL);
	g_autofree char *theirs = g_file_read_link("/proc/self/ns/time_for_children", NULL);
	g_autofree char *offsets = file_text("/proc/self/timens_offsets");
	char *at = offsets + strcspn(offsets, " ");
	__s64 seconds = g_ascii_strtoll(at, &at, 10);

	if (g_strcmp0(own, theirs))
		return 0;
	return seconds * NS_PER_SECOND + g_ascii_strtoll(at, NULL, 10);
}

/* What a time namespace adds to the monotonic clocks. The kernel's records are without it. */
static __s64 namespace_offset(void)
{
	static __s64 offset;
	static gsize known;

	if (g_once_init_enter(&known)) {
		offset = read_namespace_offset();
		g_once_init_leave(&known, 1);
	}
	return offset;
}

__u64 clock_ns(clockid_t clock)
{
	__s64 offset = clock == CLOCK_MONOTONIC_RAW ? namespace_offset() : 0;
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now) - offset;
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
