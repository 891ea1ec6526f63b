// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "lib/file/reader.h"

#define MAX_PROBLEMS 20
#define STRING_BLOCK 4096

void trace_complain(struct addrtrace_trace *trace, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (trace->problems->len >= MAX_PROBLEMS) {
		text = g_strdup("there are more problems than these");
	} else {
		va_start(arguments, format);
		text = g_strdup_vprintf(format, arguments);
		va_end(arguments);
	}
	if (g_ptr_array_find_with_equal_func(trace->problems, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(trace->problems, text);
}

const char *addrtrace_trace_problem(const struct addrtrace_trace *trace, size_t index)
{
	return index < trace->problems->len ? trace->problems->pdata[index] : NULL;
}

static bool recognise(const void *first, size_t size)
{
	return recorded_recognise(first, size) || saved_recognise(first, size);
}

static int identify(struct addrtrace_trace *trace, size_t index, bool *recorded,
		    struct addrtrace_error *error)
{
	const struct source *source = &trace->sources.list[index];
	char first[sizeof(__u64)];
	size_t size = MIN(sizeof(first), source->size);

	if (!source_read(&trace->sources, index, 0, first, size))
		return addrtrace_fail(error, errno, "cannot read %s: %m", source->name);
	/* cat leaves an empty file for a CPU that the session did not cover. */
	if (size && !recognise(first, size))
		return addrtrace_fail(
			error, EINVAL,
			"%s is not a trace: neither 'addrtrace record' wrote it, nor cat from /dev/addrtrace/cpuN",
			source->name);
	*recorded = recorded_recognise(first, size);
	if (*recorded && trace->sources.count > 1)
		return addrtrace_fail(
			error, EINVAL,
			"%s is a whole recording, so name it alone: only files that cat saved can be merged",
			source->name);
	return 0;
}

static int index_sources(struct addrtrace_trace *trace, struct addrtrace_error *error)
{
	bool recorded = false;

	for (size_t i = 0; i < trace->sources.count; i++) {
		int err = identify(trace, i, &recorded, error);

		if (err)
			return err;
		trace->summary.nr_bytes += trace->sources.list[i].size;
	}
	if (!trace->summary.nr_bytes)
		return addrtrace_fail(error, ENODATA, "%s is empty%s", trace->sources.list->name,
				      trace->sources.count > 1 ? ", and so are the others" : "");
	return recorded ? recorded_open(trace, error) : saved_open(trace, error);
}

int addrtrace_trace_open(struct addrtrace_trace **result, const char *const *paths, size_t nr_paths,
			 struct addrtrace_error *error)
{
	struct addrtrace_trace *trace = g_new0(struct addrtrace_trace, 1);
	int err;

	trace->problems = g_ptr_array_new_with_free_func(g_free);
	trace->lanes = g_ptr_array_new_with_free_func(g_free);
	trace->strings = g_string_chunk_new(STRING_BLOCK);
	index_init(&trace->index);
	sideband_init(&trace->sideband);
	err = sources_open(&trace->sources, paths, nr_paths, recognise, error);
	if (!err)
		err = index_sources(trace, error);
	if (err) {
		addrtrace_trace_close(trace);
		return err;
	}
	lanes_survey(trace);
	*result = trace;
	return 0;
}

void addrtrace_trace_close(struct addrtrace_trace *trace)
{
	if (!trace)
		return;
	g_ptr_array_unref(trace->lanes);
	g_free(trace->streams);
	g_free(trace->merge.windows);
	g_free(trace->merge.heap);
	g_free(trace->machine.cpu_nodes);
	g_free(trace->machine.memory);
	g_free(trace->codec);
	g_clear_pointer(&trace->unpacker, unpacker_free);
	sideband_clear(&trace->sideband);
	g_string_chunk_free(trace->strings);
	g_ptr_array_unref(trace->problems);
	index_clear(&trace->index);
	sources_close(&trace->sources);
	g_free(trace);
}

const struct addrtrace_summary *addrtrace_trace_summary(const struct addrtrace_trace *trace)
{
	return &trace->summary;
}
