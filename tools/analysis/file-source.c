// SPDX-License-Identifier: GPL-2.0
#include "analysis/source.h"
#include "names/names.h"

static int read_sideband(void *trace, struct names *names, struct addrtrace_error *error)
{
	return names_read(names, trace, error);
}

static __u64 size(const void *trace)
{
	return addrtrace_trace_summary(trace)->nr_records;
}

static void start(void *trace, const struct addrtrace_pass *pass)
{
	addrtrace_trace_start_pass(trace, pass, NULL);
}

static void *reader_new(void *trace)
{
	return addrtrace_reader_new(trace);
}

static void reader_free(void *reader)
{
	addrtrace_reader_free(reader);
}

static const struct addrtrace_run *next(void *reader)
{
	return addrtrace_reader_next(reader);
}

const struct source_type file_source = {
	.rereads = true,
	.read_sideband = read_sideband,
	.size = size,
	.start = start,
	.reader_new = reader_new,
	.reader_free = reader_free,
	.next = next,
};
