// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include <addrtrace/enums.h>
#include <addrtrace/trace.h>

#define PICK(names, value) pick(names, G_N_ELEMENTS(names), value)

/* Each list is in the order of its enum, or of its bits. */
static const char *pick(const char *const *names, size_t count, unsigned int value)
{
	return value < count ? names[value] : NULL;
}

const char *addrtrace_event_name(unsigned int value)
{
	static const char *const names[] = { "mem",	"loads",   "stores",   "l1-miss", "l2-hit",
					     "l2-miss", "l3-miss", "tlb-miss", "raw",	  "full" };

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == ADDRTRACE_EVENT_COUNT);
	return PICK(names, value);
}

const char *addrtrace_level_name(unsigned int value)
{
	static const char *const names[] = { "unknown", "l1",	   "lfb",     "l2",
					     "l3",	"peer",	   "l4",      "dram",
					     "pmem",	"cxl",	   "io",      "uncached",
					     "l1-miss", "l2-miss", "l3-miss", "node-l3" };

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == ADDRTRACE_LEVEL_COUNT);
	return PICK(names, value);
}

const char *addrtrace_op_name(unsigned int value)
{
	static const char *const names[] = { "unknown", "load", "store", "rmw" };

	return PICK(names, value);
}

const char *addrtrace_backend_name(unsigned int value)
{
	static const char *const names[] = { "none", "ibs", "pebs" };

	return PICK(names, value);
}

const char *addrtrace_unit_name(unsigned int value)
{
	static const char *const names[] = { "ops", "events", "tracked-loads", "cycles",
					     "weighed-loads" };

	return PICK(names, value);
}

const char *addrtrace_target_name(unsigned int value)
{
	static const char *const names[] = { "none", "all", "process", "command", "cgroup" };

	return PICK(names, value);
}

const char *addrtrace_end_name(unsigned int value)
{
	static const char *const names[] = { "none", "stopped", "owner-gone", "unit-lost",
					     "shutdown" };

	return PICK(names, value);
}

const char *addrtrace_sideband_name(unsigned int value)
{
	static const char *const names[] = {
		"none",	     "comm",   "exec",		"fork",	       "exit",
		"mmap",	     "lost",   "unmap",		"remap",       "remapped",
		"no-remaps", "site",   "site-label",	"site-totals", "heap",
		"unused",    "kernel", "kernel-symbol", "jit-symbol",
	};

	return PICK(names, value);
}

const char *addrtrace_problem_name(unsigned int value)
{
	static const char *const names[] = {
		"damaged",    "cut-off",      "trailing-data", "unreadable", "no-start",
		"bad-weight", "out-of-order", "unbalanced",    "miscounted", "more",
	};

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == ADDRTRACE_PROBLEM_MORE + 1);
	return PICK(names, value);
}

const char *addrtrace_field_name(unsigned int value)
{
	static const char *const names[] = { "op",	 "size",   "load-level", "store-level",
					     "latency",	 "tlb",	   "page-size",	 "remote",
					     "hitm",	 "locked", "paddr",	 "exact-time",
					     "exact-ip", "detail" };

	return PICK(names, value);
}

const char *addrtrace_flag_name(unsigned int value)
{
	static const char *const names[] = { "kernel", "phys", "raw", "paused" };

	return PICK(names, value);
}

const char *addrtrace_halted_name(unsigned int value)
{
	static const char *const names[] = { "paused",	  "throttled",	 "offline",
					     "suspended", "unavailable", "ended" };

	return PICK(names, value);
}

const char *addrtrace_lost_name(unsigned int value)
{
	static const char *const names[] = { "ring-full", "hardware-full", "perf" };

	return PICK(names, value);
}

const char *addrtrace_thinning_name(unsigned int value)
{
	static const char *const names[] = { "budget", "ring" };

	return PICK(names, value);
}
