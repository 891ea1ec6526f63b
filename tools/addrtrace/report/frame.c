// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <stdio.h>

#include "text.h"

/* Below this, estimates are more than about 5% too high. */
#define SHORT_IBS_PERIOD 16384

/* How much of the whole run went unsampled. */
struct coverage {
	struct addrtrace_books books;
	__u64 duration;
	__u64 throttled_ns; /* on the CPU that had most of it */
	__u64 paused_ns; /* on every CPU */
	bool cut_short;
};

static struct coverage coverage_of(const struct scan *scan)
{
	const struct addrtrace_summary *summary = scan->input.summary;
	struct coverage coverage = {
		.books = input_books(&scan->input),
		.duration = summary->end_time - MIN(summary->start_time, summary->end_time),
	};

	coverage.paused_ns = coverage.duration;
	for (size_t i = 0; i < summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &summary->streams[i];

		if (!filter_keeps_cpu(stream->start.cpu))
			continue;
		coverage.throttled_ns = MAX(coverage.throttled_ns, stream->seen.throttled_ns);
		coverage.paused_ns = MIN(coverage.paused_ns, stream->seen.stopped_ns);
		coverage.cut_short |= stream->end.end == ADDRTRACE_END_UNIT_LOST;
	}
	return coverage;
}

static double lost_percent(const struct coverage *coverage)
{
	return percent(coverage->books.lost, coverage->books.lost + coverage->books.written);
}

/* IBS goes on counting through the last few hundred ops of its interrupt. */
static bool runs_high(const struct addrtrace_start *settings)
{
	return settings->backend == ADDRTRACE_BACKEND_IBS && settings->period < SHORT_IBS_PERIOD;
}

static char *describe_estimate(const struct scan *scan, const struct coverage *coverage)
{
	bool gaps = coverage->books.lost || coverage->throttled_ns || scan->stalls;
	const char *qualifier = runs_high(scan_settings(scan)) ? "at most" : "about";

	if (scan->estimate == ESTIMATE_NONE)
		return g_strdup("none, since the period counts time and not accesses");
	return g_strdup_printf("%s %s %s%s%s",
			       scan->estimate == ESTIMATE_LOWER_BOUND ? "at least" : qualifier,
			       rounded_words(scan->weight).text,
			       event_words(scan_settings(scan)).text,
			       filter_active() ? " that pass the filters" : "",
			       gaps ? ", not counting the gaps below" : "");
}

static void print_gaps(const struct scan *scan, const struct coverage *coverage)
{
	g_autoptr(GString) gaps = g_string_new(NULL);
	const char *const separator = "\n          ";

	if (coverage->books.lost)
		g_string_append_printf(gaps, "%s%s sample%s lost (%.1f%%); raise --buffer",
				       separator, count_words(coverage->books.lost).text,
				       plural(coverage->books.lost), lost_percent(coverage));
	if (scan->stalls)
		g_string_append_printf(gaps, "%sthe hardware stood still %s time%s", separator,
				       count_words(scan->stalls).text, plural(scan->stalls));
	if (coverage->throttled_ns)
		g_string_append_printf(
			gaps,
			"%sthrottled for %.1f%% of the run (worst CPU); raise -c or --max-overhead",
			separator, percent(coverage->throttled_ns, coverage->duration));
	if (coverage->paused_ns)
		g_string_append_printf(gaps, "%spaused for %s", separator,
				       time_words(coverage->paused_ns).text);
	if (coverage->cut_short)
		g_string_append_printf(gaps, "%sended early: another user took the PMU", separator);
	printf("Gaps:     %s\n",
	       gaps->len ? gaps->str + strlen(separator) : "nothing lost or throttled");
}

static json_t *head_members(const struct report *report, const struct coverage *coverage,
			    const char *estimate)
{
	const struct scan *scan = &report->scan;
	json_t *head = json_object();

	json_set_text(head, "by", report->key);
	json_set_text(head, "event", name_of(event_name, scan_settings(scan)->event));
	json_set_count(head, "samples", scan->samples);
	json_object_set_new(head, "estimate", json_estimate(scan, scan->weight));
	json_set_text(head, "estimate_means", estimate);
	json_set_count(head, "duration_ns", coverage->duration);
	json_set_count(head, "lost", coverage->books.lost);
	json_object_set_new(head, "lost_percent", json_real(lost_percent(coverage)));
	json_set_count(head, "stalls", scan->stalls);
	json_object_set_new(head, "throttled_percent",
			    json_real(percent(coverage->throttled_ns, coverage->duration)));
	json_set_count(head, "paused_ns", coverage->paused_ns);
	return head;
}

void report_begin(struct report *report)
{
	const struct scan *scan = &report->scan;
	const struct addrtrace_start *settings = scan_settings(scan);
	struct coverage coverage = coverage_of(scan);
	g_autofree char *estimate = describe_estimate(scan, &coverage);
	g_autofree char *problem = scan_sideband_problem(scan);

	if (scan->estimate != ESTIMATE_NONE && runs_high(settings))
		report_note(
			report,
			"With -c below %d, estimates run high, though shares do not: IBS counts its own interrupts.",
			SHORT_IBS_PERIOD);
	if (problem)
		report_note(report, "%s", problem);
	if (report->json) {
		print_members(head_members(report, &coverage, estimate), true);
	} else if (scan->samples) {
		printf("Samples:  %s of event %s (%s), in a run of %s\n",
		       count_words(scan->samples).text, name_of(event_name, settings->event),
		       name_of(backend_name, settings->backend),
		       time_words(coverage.duration).text);
		printf("Estimate: %s\n", estimate);
		print_gaps(scan, &coverage);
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
	const GPtrArray *problems = binary_problems();
	size_t index;
	json_t *note;

	if (report->json) {
		for (unsigned int i = 0; problems && i < problems->len; i++)
			json_array_append_new(report->notes, text_json(problems->pdata[i]));
		print_members(json_pack("{sO}", "notes", report->notes), false);
		puts("\n}");
		return;
	}
	json_array_foreach(report->notes, index, note)
		printf("%s%s\n", index ? "" : "\n", json_string_value(note));
}
