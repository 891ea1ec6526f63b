// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <linux/addrtrace.h>

#include "lib/names.h"

#define PICK(names, value) pick(names, G_N_ELEMENTS(names), value)

/* Each list is in the order of its enum, or of its bits. */
static const char *pick(const char *const *names, size_t count, unsigned int value)
{
	return value < count ? names[value] : NULL;
}

const char *event_name(unsigned int value)
{
	static const char *const names[] = { "mem",	"loads",   "stores",   "l1-miss", "l2-hit",
					     "l2-miss", "l3-miss", "tlb-miss", "raw",	  "full" };

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == ADDRTRACE_EVENT_COUNT);
	return PICK(names, value);
}

const char *level_name(unsigned int value)
{
	static const char *const names[] = { "unknown", "l1",	   "lfb",     "l2",
					     "l3",	"peer",	   "l4",      "dram",
					     "pmem",	"cxl",	   "io",      "uncached",
					     "l1-miss", "l2-miss", "l3-miss", "node-l3" };

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == ADDRTRACE_LEVEL_COUNT);
	return PICK(names, value);
}

const char *op_name(unsigned int value)
{
	static const char *const names[] = { "unknown", "load", "store", "rmw" };

	return PICK(names, value);
}

const char *backend_name(unsigned int value)
{
	static const char *const names[] = { "none", "ibs", "pebs" };

	return PICK(names, value);
}

const char *unit_name(unsigned int value)
{
	static const char *const names[] = { "ops", "events", "tracked-loads", "cycles",
					     "weighed-loads" };

	return PICK(names, value);
}

const char *target_name(unsigned int value)
{
	static const char *const names[] = { "none", "all", "process", "command", "cgroup" };

	return PICK(names, value);
}

const char *end_name(unsigned int value)
{
	static const char *const names[] = { "none", "stopped", "owner-gone", "unit-lost",
					     "shutdown" };

	return PICK(names, value);
}

const char *sideband_name(unsigned int value)
{
	static const char *const names[] = {
		"none", "comm",	 "exec",  "fork",     "exit",	   "mmap",
		"lost", "unmap", "remap", "remapped", "no-remaps",
	};

	return PICK(names, value);
}

const char *field_name(unsigned int value)
{
	static const char *const names[] = { "op",	 "size",   "load-level", "store-level",
					     "latency",	 "tlb",	   "page-size",	 "remote",
					     "hitm",	 "locked", "paddr",	 "exact-time",
					     "exact-ip", "detail" };

	return PICK(names, value);
}

const char *flag_name(unsigned int value)
{
	static const char *const names[] = { "kernel", "phys", "raw", "paused" };

	return PICK(names, value);
}

const char *halted_name(unsigned int value)
{
	static const char *const names[] = { "paused",	  "throttled",	 "offline",
					     "suspended", "unavailable", "ended" };

	return PICK(names, value);
}

const char *lost_name(unsigned int value)
{
	static const char *const names[] = { "ring-full", "hardware-full", "perf" };

	return PICK(names, value);
}

const char *thinning_name(unsigned int value)
{
	static const char *const names[] = { "budget", "ring" };

	return PICK(names, value);
}

const char *name_of(namer *names, unsigned int value)
{
	return names(value) ?: "unknown";
}

char *names_of_bits(namer *names, unsigned int bits, const char *separator)
{
	GString *text = g_string_new(NULL);

	for (; bits; bits &= bits - 1)
		g_string_append_printf(text, "%s%s", text->len ? separator : "",
				       name_of(names, __builtin_ctz(bits)));
	return g_string_free(text, FALSE);
}
