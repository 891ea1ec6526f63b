// SPDX-License-Identifier: GPL-2.0
#include "analysis/report.h"

#include <stdio.h>

#include "base/text.h"

static char *describe_estimate(const struct scan *scan, const struct coverage *coverage)
{
	bool gaps = coverage_misses_accesses(coverage) ||
		    addrtrace_trace_problem(scan->input.trace, 0);

	if (scan->estimate == ESTIMATE_NONE)
		return g_strdup("none, since the period counts time and not accesses");
	return g_strdup_printf("%s %s %s%s%s",
			       scan->estimate == ESTIMATE_LOWER_BOUND ? "at least" : "about",
			       rounded_words(scan->weight).text,
			       event_words(scan_settings(scan)).text,
			       filter_active(&scan->input.filter) ? " that pass the filters" : "",
			       gaps ? ", not counting the gaps below" : "");
}

static void print_phrases(const char *label, const GPtrArray *phrases)
{
	for (guint i = 0; i < phrases->len; i++)
		printf("%-9s %s\n", i ? "" : label, (const char *)phrases->pdata[i]);
}

static void print_gaps(const struct scan *scan, const struct coverage *coverage)
{
	g_autoptr(GPtrArray) thinning = coverage_thinning(coverage);
	g_autoptr(GPtrArray) gaps = coverage_gaps(coverage);
	const char *problem;

	for (size_t i = 0; (problem = addrtrace_trace_problem(scan->input.trace, i)); i++)
		g_ptr_array_add(gaps, text_printable(problem));
	if (!gaps->len)
		g_ptr_array_add(gaps,
				g_strdup(thinning->len ? "none" : "nothing lost or throttled"));
	print_phrases("Gaps:", gaps);
	print_phrases("Thinned:", thinning);
}

static void print_samples(const struct scan *scan, const struct coverage *coverage)
{
	const struct addrtrace_start *settings = scan_settings(scan);

	printf("Samples:  %s of event %s (%s), in a run of %s", count_words(scan->samples).text,
	       name_of(addrtrace_event_name, settings->event),
	       name_of(addrtrace_backend_name, settings->backend),
	       time_words(coverage->duration).text);
	if (scan->detail_samples)
		printf("; the levels of loads are from %s of them",
		       count_words(scan->detail_samples).text);
	putchar('\n');
}

static json_t *json_cpus(const struct cpus *cpus)
{
	json_t *array = json_array();

	for_each_cpu(cpu, cpus)
		json_array_append_new(array, json_integer(cpu));
	return array;
}

static json_t *head_members(const struct report *report, const struct coverage *coverage,
			    const char *estimate)
{
	const struct scan *scan = &report->scan;
	json_t *head = json_object();

	json_set_text(head, "by", report->key);
	json_set_text(head, "event", name_of(addrtrace_event_name, scan_settings(scan)->event));
	json_set_count(head, "samples", scan->samples);
	json_set_count(head, "detail_samples", scan->detail_samples);
	json_object_set_new(head, "estimate", json_estimate(scan, scan->weight));
	json_set_text(head, "estimate_means", estimate);
	json_set_count(head, "duration_ns", coverage->duration);
	json_set_count(head, "lost", coverage->books.lost);
	json_object_set_new(head, "lost_percent",
			    json_real(coverage_percent(coverage, coverage->books.lost)));
	json_set_count(head, "thinned_samples", coverage->thinned_samples);
	json_set_count(head, "stalls", coverage->stalls);
	json_object_set_new(head, "throttled_percent",
			    json_real(percent(coverage->throttled_ns, coverage->duration)));
	json_object_set_new(head, "halted_percent",
			    json_real(percent(coverage->halted_ns, coverage->duration)));
	json_set_count(head, "paused_ns", coverage->paused_ns);
	json_object_set_new(head, "left_out_cpus", json_cpus(&scan->left_out));
	json_object_set_new(head, "unavailable_cpus", json_cpus(&coverage->unavailable));
	json_object_set_new(head, "ended_early",
			    json_boolean(coverage->end == ADDRTRACE_END_UNIT_LOST));
	json_object_set_new(head, "problems", json_problems(scan->input.trace));
	return head;
}

void report_begin(struct report *report)
{
	const struct scan *scan = &report->scan;
	struct coverage coverage = input_coverage(&scan->input);
	g_autofree char *left_out = scan_left_out(scan);
	g_autofree char *estimate = describe_estimate(scan, &coverage);
	g_autofree char *problem = scan_sideband_problem(scan);

	if (problem)
		report_note(report, "%s", problem);
	if (report->json) {
		print_members(head_members(report, &coverage, estimate), true);
	} else if (scan->samples) {
		print_samples(scan, &coverage);
		printf("Estimate: %s\n", estimate);
		if (left_out)
			printf("Left out: %s\n", left_out);
		print_gaps(scan, &coverage);
	} else if (left_out) {
		cli_warn("left out: %s", left_out);
	}
}

void report_section(struct report *report, struct sheet *sheet, const char *name, const char *title,
		    const struct column *columns)
{
	if (report->json) {
		sheet_open_json(sheet, name);
		return;
	}
	if (report->scan.samples)
		printf("\n%s%s", title ?: "", title ? "\n" : "");
	sheet_open_table(sheet, columns, title ? "  " : "");
	sheet->shows_doubt = &report->shows_doubt;
}

void report_note(struct report *report, const char *format, ...)
{
	g_autofree char *note = NULL;
	va_list arguments;

	va_start(arguments, format);
	note = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	/* Of a trace without samples, input_close() says all there is to say. */
	if (report->scan.samples)
		json_array_append_new(report->notes, text_json(note));
}

void report_rows_total(struct report *report, size_t total, const char *things)
{
	if (report->json)
		print_members(json_pack("{sI}", "rows_total", (json_int_t)total), false);
	else if (report->top && total > report->top)
		printf("The first %s of %s %s; --top N shows more.\n",
		       count_words(report->top).text, count_words(total).text, things);
}

void report_end(struct report *report)
{
	g_autoptr(GArray) problems = report->scan.names ? names_problems(report->scan.names) : NULL;
	size_t index;
	json_t *note;

	if (report->json) {
		for (unsigned int i = 0; problems && i < problems->len; i++)
			json_array_append_new(report->notes,
					      text_json(g_array_index(problems,
								      struct names_problem, i)
								.message));
		print_members(json_pack("{sO}", "notes", report->notes), false);
		puts("\n}");
		return;
	}
	if (report->shows_doubt)
		report_note(
			report,
			"+/- is a share's 95%% margin, in points. ~ marks a figure with a wide margin.");
	json_array_foreach(report->notes, index, note)
		printf("%s%s\n", index ? "" : "\n", json_string_value(note));
}
