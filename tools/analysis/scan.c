// SPDX-License-Identifier: GPL-2.0
#include "analysis/scan.h"

#include "cli/rights.h"

static const char *root;

static const char *parse_root(const char *text, void *target)
{
	if (!g_file_test(text, G_FILE_TEST_IS_DIR))
		return "is not a directory";
	return parse_text(text, target);
}

const struct cli_option scan_options[] = {
	{ "root", 0, "DIR", parse_root, &root,
	  "Look for the traced programs and libraries under DIR" },
	{},
};

const struct addrtrace_start *scan_settings(const struct scan *scan)
{
	static const struct addrtrace_start none = { .weight = 1, .unit = ADDRTRACE_UNIT_CYCLES };
	const struct addrtrace_stream *stream = input_settings(&scan->input);

	return stream ? &stream->start : &none;
}

void scan_open(struct scan *scan, int argc, char **argv)
{
	*scan = (struct scan){};
	open_input(&scan->input, argc, argv);
	scan->unweighted = !input_settings(&scan->input);
	scan->estimate = input_estimate(&scan->input, &scan->left_out);
	filter_leave_out(&scan->input.filter, &scan->left_out);
}

static void close_names(struct scan *scan)
{
	g_autoptr(GArray) problems = names_problems(scan->names);

	fflush(stdout);
	for (unsigned int i = 0; i < problems->len; i++) {
		struct names_problem problem = g_array_index(problems, struct names_problem, i);

		cli_warn("%s%s", problem.message, rights_advice(problem.code));
	}
	names_cache_free(scan->cache);
	names_free(scan->names);
}

int scan_close(struct scan *scan)
{
	if (scan->names)
		close_names(scan);
	return close_input(&scan->input);
}

void scan_start(struct scan *scan, enum scan_needs needs)
{
	struct addrtrace_error error;

	scan->has_tasks = needs & SCAN_TASKS;
	if (scan->has_tasks && !scan->names) {
		scan->names = names_new(scan->input.summary, root, NAMES_MAPPINGS);
		if (names_read(scan->names, scan->input.trace, &error))
			die("%s", error.message);
		scan->cache = names_cache_new(scan->names);
	}
	scan->samples = 0;
	scan->detail_samples = 0;
	scan->weight = 0;
	scan->squares = 0;
	scan->position = 0;
	scan->batch.count = 0;
	input_start(&scan->input, ADDRTRACE_ORDER_TIME, ADDRTRACE_OMIT_PADDR);
}

static bool next_batch(struct scan *scan)
{
	scan->position = 0;
	if (input_next(&scan->input, &scan->batch))
		return true;
	scan->batch.count = 0;
	return false;
}

static void take_note(struct scan *scan, __u32 cpu, const union addrtrace_record *record)
{
	input_note(&scan->input, cpu, record);
	if (scan->note)
		scan->note(scan->context, cpu, record);
}

static inline void weigh(const struct scan *scan, struct access *access)
{
	if (G_UNLIKELY(scan->unweighted)) {
		access->weight = 1;
		access->detail_weight = 1;
		return;
	}
	access->weight = input_weight(&scan->input, access->cpu, access->sample);
	access->detail_weight = input_detail_weight(&scan->input, access->cpu, access->sample);
}

static void fill_group(struct scan *scan)
{
	const struct addrtrace_batch batch = scan->batch;
	size_t i = scan->position, end = MIN(i + SCAN_GROUP, batch.count);
	struct access *access = scan->group;
	struct names_cache *cache = scan->has_tasks ? scan->cache : NULL;
	__u64 weight = 0, weightless = 0;
	double squares = 0;

	for (; i < end; i++) {
		const struct addrtrace_sample *sample = &batch.records[i].sample;

		if (G_UNLIKELY(sample->type != ADDRTRACE_RECORD_SAMPLE)) {
			take_note(scan, batch.cpus[i], &batch.records[i]);
			continue;
		}
		access->sample = sample;
		if (cache) {
			struct task task = names_task(cache, sample);

			access->thread = task.thread;
			access->layout = task.layout;
		}
		access->cpu = batch.cpus[i];
		weigh(scan, access);
		weightless += !access->weight;
		squares += square_of(access->weight);
		weight += access++->weight;
	}
	scan->position = i;
	scan->group_end = access;
	scan->samples += access - scan->group;
	scan->detail_samples += weightless;
	scan->weight += weight;
	if (scan->weight > G_MAXINT64)
		die("%s is damaged: its weights add up to over 2^63; choose a part with --time",
		    scan->input.name);
	scan->squares += squares;
}

bool scan_next(struct scan *scan)
{
	if (scan->position == scan->batch.count && !next_batch(scan))
		return false;
	fill_group(scan);
	return true;
}

char *scan_left_out(const struct scan *scan)
{
	static const char *const reasons[ESTIMATE_KINDS] = {
		[ESTIMATE_ACCESSES] = "whose samples stand for an unknown part of the accesses",
		[ESTIMATE_LOWER_BOUND] = "whose true counts cannot be added to a lower bound",
		[ESTIMATE_NONE] = "whose counts cannot be added to samples of time",
	};
	g_autofree char *list = cpus_format(&scan->left_out);

	if (!*list)
		return NULL;
	return g_strdup_printf("CPU %s, %s; see them with --cpu %s", list, reasons[scan->estimate],
			       list);
}

char *scan_sideband_problem(const struct scan *scan)
{
	if (!scan->has_tasks)
		return NULL;
	if (!scan->input.summary->version)
		return g_strdup(
			"Files saved by cat hold no mappings or names; 'addrtrace record' records them.");
	if (scan->input.summary->lost_sideband)
		return g_strdup_printf(
			"%llu notes of mappings and tasks were lost, so some names may be missing or wrong.",
			scan->input.summary->lost_sideband);
	if (scan->input.summary->version == 1 || !names_follow_remaps(scan->names))
		return g_strdup(
			"This recording did not follow munmap and mremap, so memory that realloc moved may have no name or a wrong one.");
	return NULL;
}
