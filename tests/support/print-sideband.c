// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: print-sideband TRACE
 *
 * Prints a line for each entry: type, pid, tid, build id or "-", and name.
 */
#include <err.h>
#include <stdio.h>

#include "base/enums.h"
#include <addrtrace/trace.h>

int main(int argc, const char **argv)
{
	const struct addrtrace_sideband *entry;
	struct addrtrace_trace *trace;
	struct addrtrace_error error;

	if (addrtrace_trace_open(&trace, argv + 1, argc - 1, &error))
		errx(1, "%s", error.message);
	for (size_t left = addrtrace_trace_sideband(trace, &entry); left; left--, entry++) {
		printf("%s %u %u %s", name_of(addrtrace_sideband_name, entry->type), entry->pid,
		       entry->tid, entry->build_id_size ? "" : "-");
		for (__u32 i = 0; i < entry->build_id_size; i++)
			printf("%02x", entry->build_id[i]);
		printf(" %s\n", entry->name ?: "");
	}
	addrtrace_trace_close(trace);
	return 0;
}
