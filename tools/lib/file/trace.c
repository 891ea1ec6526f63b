// SPDX-License-Identifier: GPL-2.0
/* Opens and closes a trace, starts its passes, and keeps its problems. */
#include <errno.h>
#include <string.h>

#include "lib/file/trace.h"
#include "lib/options.h"

#define MAX_PROBLEMS 20

static gboolean has_message(const void *problem, const void *message)
{
	return !strcmp(((const struct addrtrace_problem *)problem)->message, message);
}

static void problem_free(void *problem)
{
	g_free((void *)((struct addrtrace_problem *)problem)->message);
	g_free(problem);
}

static void add_problem(GPtrArray *problems, enum addrtrace_problem_code code, int cpu,
			const char *message)
{
	struct addrtrace_problem *problem = g_new(struct addrtrace_problem, 1);

	*problem = (struct addrtrace_problem){ code, cpu, g_strdup(message) };
	g_ptr_array_add(problems, problem);
}

void trace_complain(struct addrtrace_trace *trace, enum addrtrace_problem_code code, int cpu,
		    const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list arguments;

	if (trace->problems->len == MAX_PROBLEMS)
		add_problem(trace->problems, ADDRTRACE_PROBLEM_MORE, NO_CPU,
			    "there are more problems than these");
	if (trace->problems->len > MAX_PROBLEMS)
		return;
	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!g_ptr_array_find_with_equal_func(trace->problems, message, has_message, NULL))
		add_problem(trace->problems, code, cpu, message);
}

const struct addrtrace_problem *addrtrace_trace_problem_at(const struct addrtrace_trace *trace,
							   size_t index)
{
	return index < trace->problems->len ? trace->problems->pdata[index] : NULL;
}

const char *addrtrace_trace_problem(const struct addrtrace_trace *trace, size_t index)
{
	const struct addrtrace_problem *problem = addrtrace_trace_problem_at(trace, index);

	return problem ? problem->message : NULL;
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

	trace->problems = g_ptr_array_new_with_free_func(problem_free);
	trace->streams = g_ptr_array_new();
	trace->sideband = sideband_new();
	trace->embedded = g_ptr_array_new_with_free_func(g_free);
	err = sources_open(&trace->sources, paths, nr_paths, recognise, error);
	if (!err)
		err = index_sources(trace, error);
	if (err) {
		addrtrace_trace_close(trace);
		return err;
	}
	index_finish(trace);
	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_TIME);
	*result = trace;
	return 0;
}

static void end_pass(struct addrtrace_trace *trace)
{
	g_clear_pointer(&trace->merge, merge_free);
	g_clear_pointer(&trace->schedule, schedule_free);
}

int addrtrace_trace_start_pass(struct addrtrace_trace *trace, const struct addrtrace_pass *options,
			       struct addrtrace_error *error)
{
	struct addrtrace_pass pass;
	int err = options_copy(&pass, sizeof(pass), options, options->size, error);

	if (err)
		return err;
	if (pass.order > ADDRTRACE_ORDER_CPU || pass.omit > ADDRTRACE_OMIT_ADDRESSES)
		return addrtrace_fail(
			error, EINVAL,
			"a pass cannot have order %u and omit %u: take them from <addrtrace/trace.h>",
			pass.order, pass.omit);
	end_pass(trace);
	trace->pass = pass;
	trace->schedule = schedule_new();
	for (size_t i = 0; i < trace->summary.nr_streams; i++)
		audit_begin(stream_at(trace, i));
	sideband_rewind(trace->sideband);
	return 0;
}

void addrtrace_trace_rewind(struct addrtrace_trace *trace, enum addrtrace_order order)
{
	addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.order = order), NULL);
}

void addrtrace_trace_close(struct addrtrace_trace *trace)
{
	if (!trace)
		return;
	end_pass(trace);
	index_free(trace);
	machine_copy_clear(&trace->machine);
	decoder_clear(&trace->decoder);
	sideband_free(trace->sideband);
	g_ptr_array_unref(trace->embedded);
	g_ptr_array_unref(trace->problems);
	sources_close(&trace->sources);
	g_free(trace);
}

const struct addrtrace_summary *addrtrace_trace_summary(const struct addrtrace_trace *trace)
{
	return &trace->summary;
}
