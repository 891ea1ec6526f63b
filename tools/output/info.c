// SPDX-License-Identifier: GPL-2.0
#include "base/clocks.h"
#include "base/enums.h"
#include "base/text.h"
#include "base/topology.h"
#include "output/info.h"

static double duration_of(const struct addrtrace_summary *summary)
{
	return (double)(summary->end_time - summary->start_time) / NS_PER_SECOND;
}

char *info_date(const struct addrtrace_machine *machine)
{
	g_autoptr(GDateTime)
		date = g_date_time_new_from_unix_utc(machine->clocks.realtime / NS_PER_SECOND);

	return g_date_time_format_iso8601(date);
}

static G_GNUC_PRINTF(3, 4) void print_fact(FILE *out, const char *label, const char *format, ...)
{
	g_autofree char *text = NULL, *safe = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	safe = text_printable(text);
	if (*safe)
		fprintf(out, "%-10s %s\n", label, safe);
}

static void print_machine(FILE *out, const struct addrtrace_machine *machine)
{
	g_autofree char *date = info_date(machine);
	size_t nr_nodes = topology_nr_nodes(machine);

	print_fact(out, "Recorded", "%s by %s", date, machine->recorder);
	print_fact(out, "Command", "%s", machine->command);
	print_fact(out, "Host", "%s, Linux %s", machine->host, machine->kernel);
	print_fact(out, "Processor", "%s", machine->cpu_model);
	for (size_t node = 0; node < nr_nodes; node++) {
		struct cpus cpus = topology_cpus(machine, node);
		__u64 bytes = topology_bytes(machine, node);
		g_autofree char *size = g_strdup_printf("%.1f GiB", bytes / (double)(1 << 30));
		g_autofree char *label = g_strdup_printf("Node %zu", node);
		g_autofree char *list = cpus_format(&cpus);

		if (*list || bytes)
			print_fact(out, label, "%s%s%s%s", *list ? "CPUs " : "no CPUs", list,
				   bytes ? ", " : "", bytes ? size : "");
	}
}

static void print_settings(FILE *out, const struct input *input,
			   const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;
	g_autofree char *flags = names_of_bits(addrtrace_flag_name, start->flags, ", ");
	g_autofree char *fields = names_of_bits(addrtrace_field_name, input_fields(input), ", ");

	print_fact(out, "Event", "%s, by %s", name_of(addrtrace_event_name, start->event),
		   name_of(addrtrace_backend_name, start->backend));
	if (start->event == ADDRTRACE_EVENT_RAW)
		print_fact(out, "Code", "%#x", start->raw_event);
	print_fact(out, "Target", "%s", name_of(addrtrace_target_name, start->target));
	print_fact(out, "Options", "%s", flags);
	if (start->min_latency)
		print_fact(out, "Latency", "at least %u cycles", start->min_latency);
	if (stream->range.type)
		print_fact(out, "Range", "0x%llx-%#.0llx", stream->range.from, stream->range.to);
	print_fact(out, "Budget", "%u%% of each CPU's time", start->max_overhead);
	print_fact(out, "Fields", "%s", fields);
	print_fact(out, "Duration", "%.3f s", duration_of(input->summary));
	if (stream->end.type)
		print_fact(out, "End", "%s", name_of(addrtrace_end_name, stream->end.end));
}

static void print_size(FILE *out, const struct input *input)
{
	const struct addrtrace_summary *summary = input->summary;
	__u64 samples = input_samples(input);

	if (summary->version)
		print_fact(out, "File", "format version %u, %llu bytes", summary->version,
			   summary->nr_bytes);
	else
		print_fact(out, "Files", "saved by cat, so without names or mappings; %llu bytes",
			   summary->nr_bytes);
	if (samples)
		print_fact(out, "Samples", "%llu, at %.2f bytes each", samples,
			   (double)summary->nr_bytes / samples);
	if (summary->version)
		print_fact(out, "Sideband", "%llu entries, %llu lost", summary->nr_sideband,
			   summary->lost_sideband);
	if (summary->has_heap)
		print_fact(out, "Heap", "%llu allocations and frees logged, %llu lost",
			   summary->heap_logged, summary->heap_lost);
}

static void print_phrases(FILE *out, const char *label, const GPtrArray *phrases)
{
	for (guint i = 0; i < phrases->len; i++)
		print_fact(out, i ? "" : label, "%s", (const char *)phrases->pdata[i]);
}

static void print_gaps(FILE *out, const struct input *input)
{
	struct coverage coverage = input_coverage(input);
	g_autoptr(GPtrArray) gaps = coverage_gaps(&coverage);
	g_autoptr(GPtrArray) thinning = coverage_thinning(&coverage);

	print_phrases(out, "Gaps", gaps);
	print_phrases(out, "Thinned", thinning);
}

static void print_weights(FILE *out, const struct addrtrace_start *start,
			  const struct weighing *weighing)
{
	if (weighing->least == weighing->most)
		fprintf(out, "  %llu", weighing->most ?: start->weight);
	else
		fprintf(out, "  %llu to %llu", weighing->least, weighing->most);
	fprintf(out, " %s", name_of(addrtrace_unit_name, start->unit));
	if (weighing->detail_samples)
		fprintf(out, "; %llu are detail samples", weighing->detail_samples);
}

static void print_books(FILE *out, struct addrtrace_books books)
{
	fprintf(out, " %11llu %11llu %11llu %8llu %9llu", books.taken, books.written,
		books.filtered, books.invalid, books.lost);
}

static void print_streams(FILE *out, const struct input *input, const struct weighing *weighings)
{
	fprintf(out, "\n%4s %11s %11s %11s %8s %9s %10s  %s\n", "CPU", "taken", "written",
		"filtered", "invalid", "lost", "throttled", "a sample stands for");
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];

		fprintf(out, "%4u", stream->start.cpu);
		print_books(out, stream_books(stream));
		fprintf(out, " %8.3f s", (double)stream->seen.throttled_ns / NS_PER_SECOND);
		if (stream->start.type)
			print_weights(out, &stream->start, &weighings[stream->start.cpu]);
		fprintf(out, "%s\n",
			stream->has_totals ? "" : "  (cut off: counted from what is left)");
	}
	fprintf(out, "%4s", "all");
	print_books(out, input_coverage(input).books);
	fputc('\n', out);
}

void info_print(FILE *out, const struct input *input, const struct weighing *weighings)
{
	const struct addrtrace_stream *first = input_settings(input);

	if (input->summary->machine)
		print_machine(out, input->summary->machine);
	if (first)
		print_settings(out, input, first);
	print_size(out, input);
	print_gaps(out, input);
	print_streams(out, input, weighings);
}
