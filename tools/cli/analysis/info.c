// SPDX-License-Identifier: GPL-2.0
/* addrtrace info: what a trace says of itself, after a check of all of it. */
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "base/topology.h"
#include "cli/commands.h"
#include "cli/traces.h"
#include "lib/host/machine.h"

static bool as_json;

/* What one CPU's samples weighed. Only the last two are of its detail samples. */
static struct weighing {
	__u64 records; /* of type WEIGHT */
	__u64 least;
	__u64 most;
	__u64 sum;
	__u64 detail_samples;
	__u64 detail_sum;
} weighings[ADDRTRACE_MAX_CPUS];

static double duration_of(const struct addrtrace_summary *summary)
{
	return (double)(summary->end_time - summary->start_time) / NS_PER_SECOND;
}

static char *start_date(const struct addrtrace_machine *machine)
{
	g_autoptr(GDateTime)
		date = g_date_time_new_from_unix_utc(machine->clocks.realtime / NS_PER_SECOND);

	return g_date_time_format_iso8601(date);
}

static G_GNUC_PRINTF(2, 3) void print_fact(const char *label, const char *format, ...)
{
	g_autofree char *text = NULL, *safe = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	safe = text_printable(text);
	if (*safe)
		printf("%-10s %s\n", label, safe);
}

static void print_machine(const struct addrtrace_machine *machine)
{
	g_autofree char *date = start_date(machine);
	size_t nr_nodes = topology_nr_nodes(machine);

	print_fact("Recorded", "%s by %s", date, machine->recorder);
	print_fact("Command", "%s", machine->command);
	print_fact("Host", "%s, Linux %s", machine->host, machine->kernel);
	print_fact("Processor", "%s", machine->cpu_model);
	for (size_t node = 0; node < nr_nodes; node++) {
		struct cpus cpus = topology_cpus(machine, node);
		__u64 bytes = topology_bytes(machine, node);
		g_autofree char *size = g_strdup_printf("%.1f GiB", bytes / (double)(1 << 30));
		g_autofree char *label = g_strdup_printf("Node %zu", node);
		g_autofree char *list = cpus_format(&cpus);

		if (*list || bytes)
			print_fact(label, "%s%s%s%s", *list ? "CPUs " : "no CPUs", list,
				   bytes ? ", " : "", bytes ? size : "");
	}
}

static void print_settings(const struct input *input, const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;
	g_autofree char *flags = names_of_bits(flag_name, start->flags, ", ");
	g_autofree char *fields = names_of_bits(field_name, input_fields(input), ", ");

	print_fact("Event", "%s, by %s", name_of(event_name, start->event),
		   name_of(backend_name, start->backend));
	if (start->event == ADDRTRACE_EVENT_RAW)
		print_fact("Code", "%#x", start->raw_event);
	print_fact("Target", "%s", name_of(target_name, start->target));
	print_fact("Options", "%s", flags);
	if (start->min_latency)
		print_fact("Latency", "at least %u cycles", start->min_latency);
	if (stream->range.type)
		print_fact("Range", "0x%llx-%#.0llx", stream->range.from, stream->range.to);
	print_fact("Budget", "%u%% of each CPU's time", start->max_overhead);
	print_fact("Fields", "%s", fields);
	print_fact("Duration", "%.3f s", duration_of(input->summary));
	if (stream->end.type)
		print_fact("End", "%s", name_of(end_name, stream->end.end));
}

static void print_size(const struct input *input)
{
	const struct addrtrace_summary *summary = input->summary;
	__u64 samples = input_samples(input);

	if (summary->version)
		print_fact("File", "format version %u, %llu bytes", summary->version,
			   summary->nr_bytes);
	else
		print_fact("Files", "saved by cat, so without names or mappings; %llu bytes",
			   summary->nr_bytes);
	if (samples)
		print_fact("Samples", "%llu, at %.2f bytes each", samples,
			   (double)summary->nr_bytes / samples);
	if (summary->version)
		print_fact("Sideband", "%llu entries, %llu lost", summary->nr_sideband,
			   summary->lost_sideband);
}

static void print_phrases(const char *label, const GPtrArray *phrases)
{
	for (guint i = 0; i < phrases->len; i++)
		print_fact(i ? "" : label, "%s", (const char *)phrases->pdata[i]);
}

static void print_gaps(const struct input *input)
{
	struct coverage coverage = input_coverage(input);
	g_autoptr(GPtrArray) gaps = coverage_gaps(&coverage);
	g_autoptr(GPtrArray) thinning = coverage_thinning(&coverage);

	print_phrases("Gaps", gaps);
	print_phrases("Thinned", thinning);
}

static void print_weights(const struct addrtrace_start *start)
{
	const struct weighing *weighing = &weighings[start->cpu];

	if (weighing->least == weighing->most)
		printf("  %llu", weighing->most ?: start->weight);
	else
		printf("  %llu to %llu", weighing->least, weighing->most);
	printf(" %s", name_of(unit_name, start->unit));
	if (weighing->detail_samples)
		printf("; %llu are detail samples", weighing->detail_samples);
}

static void print_books(struct addrtrace_books books)
{
	printf(" %11llu %11llu %11llu %8llu %9llu", books.taken, books.written, books.filtered,
	       books.invalid, books.lost);
}

static void print_streams(const struct input *input)
{
	printf("\n%4s %11s %11s %11s %8s %9s %10s  %s\n", "CPU", "taken", "written", "filtered",
	       "invalid", "lost", "throttled", "a sample stands for");
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];

		printf("%4u", stream->start.cpu);
		print_books(stream_books(stream));
		printf(" %8.3f s", (double)stream->seen.throttled_ns / NS_PER_SECOND);
		if (stream->start.type)
			print_weights(&stream->start);
		puts(stream->has_totals ? "" : "  (cut off: counted from what is left)");
	}
	printf("%4s", "all");
	print_books(input_coverage(input).books);
	putchar('\n');
}

static void print_text(const struct input *input)
{
	const struct addrtrace_stream *first = input_settings(input);

	if (input->summary->machine)
		print_machine(input->summary->machine);
	if (first)
		print_settings(input, first);
	print_size(input);
	print_gaps(input);
	print_streams(input);
}

static json_t *json_range(__u64 from, __u64 to)
{
	return json_pack("{so so}", "from", json_address(from), "to", json_address(to));
}

static json_t *json_clocks(const struct addrtrace_clocks *clocks)
{
	return json_pack("{sI sI sI}", "raw_ns", clocks->raw, "monotonic_ns", clocks->monotonic,
			 "realtime_ns", clocks->realtime);
}

static json_t *json_nodes(const struct addrtrace_machine *machine)
{
	size_t nr_nodes = topology_nr_nodes(machine);
	json_t *nodes = json_array();

	for (size_t node = 0; node < nr_nodes; node++) {
		struct cpus cpus = topology_cpus(machine, node);
		g_autofree char *list = cpus_format(&cpus);

		json_array_append_new(nodes, json_pack("{si ss s[]}", "node", (int)node, "cpus",
						       list, "memory"));
	}
	for (size_t i = 0; i < machine->nr_memory; i++) {
		const struct addrtrace_memory *range = &machine->memory[i];

		json_array_append_new(json_object_get(json_array_get(nodes, range->node), "memory"),
				      json_range(range->from, range->to));
	}
	return nodes;
}

static json_t *json_machine(const struct addrtrace_summary *summary)
{
	const struct addrtrace_machine *machine = summary->machine;
	g_autofree char *date = start_date(machine);
	json_t *object = json_object();

	json_set_text(object, "host", machine->host);
	json_set_text(object, "kernel", machine->kernel);
	json_set_text(object, "cpu_model", machine->cpu_model);
	json_set_text(object, "recorder", machine->recorder);
	json_set_text(object, "command", machine->command);
	json_set_text(object, "date", date);
	json_object_set_new(object, "start_clocks", json_clocks(&machine->clocks));
	if (summary->end_clocks.raw)
		json_object_set_new(object, "end_clocks", json_clocks(&summary->end_clocks));
	if (machine->kernel_text)
		json_object_set_new(object, "kernel_text", json_address(machine->kernel_text));
	json_set_count(object, "buffer_size", machine->buffer_size);
	json_object_set_new(object, "nodes", json_nodes(machine));
	return object;
}

static json_t *json_settings(const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;
	const struct addrtrace_range *range = &stream->range;
	const struct addrtrace_config config = {
		.event = start->event,
		.raw_event = start->raw_event,
		.min_latency = start->min_latency,
		.target = start->target,
		.flags = start->flags,
		.max_overhead = start->max_overhead,
	};
	json_t *object = json_pack("{ss}", "backend", name_of(backend_name, start->backend));

	json_with_settings(object, &config);
	json_object_set_new(object, "range",
			    range->type ? json_range(range->from, range->to) : json_null());
	return object;
}

static json_t *json_weighing(const struct weighing *weighing)
{
	json_t *object = json_object();

	json_set_count(object, "records", weighing->records);
	json_set_count(object, "least", weighing->least);
	json_set_count(object, "most", weighing->most);
	json_set_count(object, "sum", weighing->sum);
	json_set_count(object, "detail_sum", weighing->detail_sum);
	return object;
}

static json_t *json_stream(const struct input *input, const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;
	struct addrtrace_books books = stream_books(stream);
	json_t *object = json_pack("{si sb}", "cpu", start->cpu, "complete", stream->has_totals);
	struct coverage coverage = {};

	coverage_add(&coverage, start->cpu, &input->notes[start->cpu], &books);
	json_with_books(object, &books);
	json_set_count(object, "samples", stream->seen.samples);
	json_set_count(object, "detail_samples", weighings[start->cpu].detail_samples);
	json_set_count(object, "thinned_samples", coverage.thinned_samples);
	json_object_set_new(object, "weights", json_weighing(&weighings[start->cpu]));
	json_set_count(object, "throttled_ns", stream->seen.throttled_ns);
	json_set_count(object, "halted_ns", coverage.halted_ns);
	json_set_count(object, "stopped_ns", stream->seen.stopped_ns);
	json_object_set_new(object, "unavailable",
			    json_boolean(input->notes[start->cpu].unavailable));
	if (start->type) {
		json_set_count(object, "period", start->period);
		json_set_count(object, "weight", start->weight);
		json_set_text(object, "unit", name_of(unit_name, start->unit));
		json_object_set_new(object, "fields", json_bit_names(field_name, start->fields));
	}
	if (stream->end.type)
		json_set_text(object, "end", name_of(end_name, stream->end.end));
	return object;
}

static void print_json(const struct input *input)
{
	const struct addrtrace_summary *summary = input->summary;
	const struct addrtrace_stream *first = input_settings(input);
	json_t *root = json_object(), *cpus = json_array();
	struct addrtrace_books books = input_coverage(input).books;

	json_with_books(root, &books);
	json_set_count(root, "samples", input_samples(input));
	json_set_count(root, "start_ns", summary->start_time);
	json_set_count(root, "duration_ns", summary->end_time - summary->start_time);
	json_set_count(root, "bytes", summary->nr_bytes);
	json_set_count(root, "version", summary->version);
	json_set_count(root, "sideband", summary->nr_sideband);
	json_set_count(root, "lost_sideband", summary->lost_sideband);
	for (size_t i = 0; i < summary->nr_streams; i++)
		json_array_append_new(cpus, json_stream(input, &summary->streams[i]));
	json_object_set_new(root, "problems", json_problems(input->trace));
	json_object_set_new(root, "machine",
			    summary->machine ? json_machine(summary) : json_null());
	json_object_set_new(root, "settings", first ? json_settings(first) : json_null());
	json_object_set_new(root, "cpus", cpus);
	json_print(root);
}

static void weigh(struct input *input, __u32 cpu, const union addrtrace_record *record)
{
	struct weighing *weighing = &weighings[cpu];

	if (record->type != ADDRTRACE_RECORD_SAMPLE) {
		weighing->records += record->type == ADDRTRACE_RECORD_WEIGHT;
		input_note(input, cpu, record);
	} else if (record->sample.flags & ADDRTRACE_SAMPLE_DETAIL) {
		weighing->detail_samples++;
		weighing->detail_sum += input_detail_weight(input, cpu, &record->sample);
	} else {
		__u64 weight = input_weight(input, cpu, &record->sample);

		weighing->sum += weight;
		if (G_UNLIKELY(weight != weighing->least)) {
			weighing->least = MIN(weighing->least ?: weight, weight);
			weighing->most = MAX(weighing->most, weight);
		}
	}
}

static int run_info(int argc, char **argv)
{
	struct addrtrace_batch batch;
	struct input input;

	open_input(&input, argc, argv);
	input_start(&input, (struct trace_pass){ ADDRTRACE_ORDER_CPU });
	while (input_next(&input, &batch)) {
		for (size_t i = 0; i < batch.count; i++)
			weigh(&input, batch.cpus[i], &batch.records[i]);
	}
	if (as_json)
		print_json(&input);
	else
		print_text(&input);
	return close_input(&input);
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, parse_flag, &as_json, "Print JSON" },
	{},
};

const struct command info_command = {
	.name = "info",
	.operands = "[FILE...]",
	.summary = "Check a trace, and show its machine, settings and books",
	.details =
		"On each CPU, taken = written + filtered + invalid + lost. Every chunk is read and the samples are counted; the exit status is 3 if anything is damaged, cut off or does not add up.",
	.example = "addrtrace info addrtrace.data",
	.options = { options },
	.run = run_info,
};
