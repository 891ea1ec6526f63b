// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <linux/addrtrace.h>

#include "names.h"

#define NAMER(function, ...)                                              \
	const char *function(unsigned int value)                          \
	{                                                                 \
		static const char *const names[] = { __VA_ARGS__ };       \
                                                                          \
		return value < G_N_ELEMENTS(names) ? names[value] : NULL; \
	}

/* Each in the order of its enum or its bits. */
NAMER(event_name, "mem", "loads", "stores", "l1-miss", "l2-hit", "l2-miss", "l3-miss", "tlb-miss",
      "raw")
NAMER(level_name, "unknown", "l1", "lfb", "l2", "l3", "peer", "l4", "dram", "pmem", "cxl", "io",
      "uncached", "l1-miss", "l2-miss", "l3-miss")
NAMER(op_name, "unknown", "load", "store", "rmw")
NAMER(backend_name, "none", "ibs", "pebs")
NAMER(unit_name, "ops", "events", "tracked-loads", "cycles")
NAMER(target_name, "none", "all", "process", "command", "cgroup")
NAMER(end_name, "none", "stopped", "owner-gone", "unit-lost", "shutdown")
NAMER(sideband_name, "none", "comm", "exec", "fork", "exit", "mmap", "lost")
NAMER(field_name, "op", "size", "load-level", "store-level", "latency", "tlb", "page-size",
      "remote", "hitm", "locked", "paddr", "exact-time", "exact-ip")
NAMER(flag_name, "kernel", "phys", "raw", "paused")
NAMER(halted_name, "paused", "throttled", "offline", "suspended", "unavailable", "ended")
NAMER(lost_name, "ring-full", "hardware-full", "perf")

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
