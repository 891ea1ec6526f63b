// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

static const char *parse_root(const char *text, void *target)
{
	if (!g_file_test(text, G_FILE_TEST_IS_DIR))
		return "is not a directory";
	return parse_text(text, target);
}

const struct cli_option scan_options[] = {
	{ "root", 0, "DIR", parse_root, &binary_root,
	  "Look for the traced programs and libraries under DIR" },
	{},
};

const struct addrtrace_start *scan_settings(const struct scan *scan)
{
	static const struct addrtrace_start none = { .weight = 1, .unit = ADDRTRACE_UNIT_CYCLES };
	const struct addrtrace_stream *stream = input_settings(&scan->input);

	return stream ? &stream->start : &none;
}

static enum estimate estimate_of(unsigned int unit)
{
	if (unit == ADDRTRACE_UNIT_OPS || unit == ADDRTRACE_UNIT_EVENTS)
		return ESTIMATE_ACCESSES;
	return unit == ADDRTRACE_UNIT_TRACKED_LOADS ? ESTIMATE_LOWER_BOUND : ESTIMATE_NONE;
}

/* The cores of a hybrid differ in weight and in unit; a sum is only as good as its weakest part. */
static void weigh_streams(struct scan *scan)
{
	const struct addrtrace_summary *summary = scan->input.summary;

	for (size_t i = 0; i < summary->nr_streams; i++) {
		const struct addrtrace_start *start = &summary->streams[i].start;
		__u32 cpu = start->cpu % ADDRTRACE_MAX_CPUS;

		if (!start->weight)
			start = scan_settings(scan);
		scan->weights[cpu] = start->weight;
		if (filter_keeps_cpu(cpu))
			scan->estimate = MAX(scan->estimate, estimate_of(start->unit));
	}
	for (size_t cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++)
		if (scan->estimate == ESTIMATE_NONE || !scan->weights[cpu])
			scan->weights[cpu] = 1;
}

void scan_open(struct scan *scan, int argc, char **argv)
{
	*scan = (struct scan){};
	input_open(&scan->input, argc, argv);
	weigh_streams(scan);
}

int scan_close(struct scan *scan)
{
	g_clear_pointer(&scan->tasks, tasks_free);
	return input_close(&scan->input);
}

void scan_start(struct scan *scan, enum scan_depth depth)
{
	g_clear_pointer(&scan->tasks, tasks_free);
	if (depth == SCAN_TASKS) {
		if (!scan->sideband_loaded)
			scan->nr_sideband = addrtrace_trace_sideband(scan->input.trace,
								     &scan->sideband);
		scan->sideband_loaded = true;
		binaries_start(scan->input.summary, scan->sideband, scan->nr_sideband);
		scan->tasks = tasks_new(scan->sideband, scan->nr_sideband);
	}
	scan->samples = 0;
	scan->weight = 0;
	scan->stalls = 0;
	scan->position = 0;
	scan->batch.count = 0;
	input_start(&scan->input, depth == SCAN_TASKS ? ADDRTRACE_ORDER_TIME : ADDRTRACE_ORDER_CPU);
}

bool scan_refill(struct scan *scan)
{
	scan->position = 0;
	if (input_next(&scan->input, &scan->batch))
		return true;
	scan->batch.count = 0;
	/* Threads end, and may be renamed, after their last sample. */
	if (scan->tasks)
		tasks_advance(scan->tasks, G_MAXUINT64);
	return false;
}

void scan_note(struct scan *scan, __u32 cpu, const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_LOST &&
	    record->lost.causes & ~ADDRTRACE_LOST_RING_FULL)
		scan->stalls++;
	if (scan->note)
		scan->note(scan->context, cpu, record);
}

char *scan_sideband_problem(const struct scan *scan)
{
	if (!scan->tasks)
		return NULL;
	if (!scan->input.summary->machine)
		return g_strdup(
			"Files saved by cat hold no mappings or names; 'addrtrace record' records them.");
	if (scan->input.summary->lost_sideband)
		return g_strdup_printf(
			"%llu notes of mappings and tasks were lost, so some names may be missing or wrong.",
			scan->input.summary->lost_sideband);
	return NULL;
}
