// SPDX-License-Identifier: GPL-2.0
#include "record/heap/tsc.h"

#include <glib.h>
#include <math.h>

#include "base/clocks.h"
#include "base/heap-log.h"
#include "base/sysfs.h"

#define ATTEMPTS 8
/* Long enough for a first rate to be within a part in a hundred, also in an emulator. */
#define FIRST_INTERVAL_US 1000
#define MAX_ERROR	  0.1

bool tsc_is_usable(void)
{
	g_autofree char *text = file_text(SYSFS_CLOCKSOURCES);
	g_auto(GStrv) sources = g_strsplit(text, " ", 0);

	return !*text || g_strv_contains((const char *const *)sources, "tsc");
}

static __u64 ordered_ticks(void)
{
	__u64 ticks;

	__builtin_ia32_lfence();
	ticks = heap_time();
	__builtin_ia32_lfence();
	return ticks;
}

/* The attempt that took the least time was not interrupted. */
static struct tsc_instant read_both(void)
{
	struct tsc_instant best = {};
	__u64 least = G_MAXUINT64;

	for (int i = 0; i < ATTEMPTS; i++) {
		__u64 before = ordered_ticks();
		__u64 ns = clock_ns(CLOCK_MONOTONIC_RAW);
		__u64 took = ordered_ticks() - before;

		if (took < least)
			best = (struct tsc_instant){ before + took / 2, ns };
		least = MIN(least, took);
	}
	return best;
}

static void set_now(struct tsc *tsc, struct tsc_instant now)
{
	tsc->now = now;
	tsc->ticks_per_ns = (double)(now.ticks - tsc->first.ticks) / (now.ns - tsc->first.ns);
}

void tsc_init(struct tsc *tsc)
{
	tsc->first = read_both();
	g_usleep(FIRST_INTERVAL_US);
	set_now(tsc, read_both());
}

bool tsc_update(struct tsc *tsc)
{
	struct tsc_instant now = read_both();
	double error = (__s64)(now.ticks - tsc_ticks(tsc, now.ns)) / tsc->ticks_per_ns;

	if (fabs(error) > NS_PER_MS + MAX_ERROR * (now.ns - tsc->now.ns)) {
		tsc_init(tsc);
		return false;
	}
	set_now(tsc, now);
	return true;
}

__u64 tsc_ticks(const struct tsc *tsc, __u64 ns)
{
	return tsc->now.ticks + llround((__s64)(ns - tsc->now.ns) * tsc->ticks_per_ns);
}

__u64 tsc_ns(const struct tsc *tsc, __u64 ticks)
{
	return tsc->now.ns + llround((__s64)(ticks - tsc->now.ticks) / tsc->ticks_per_ns);
}
