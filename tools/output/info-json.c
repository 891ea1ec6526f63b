// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "base/topology.h"
#include "output/info.h"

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
	g_autofree char *date = info_date(machine);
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
	json_t *object = json_pack("{ss}", "backend",
				   name_of(addrtrace_backend_name, start->backend));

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

static json_t *json_stream(const struct input *input, const struct addrtrace_stream *stream,
			   const struct weighing *weighing)
{
	const struct addrtrace_start *start = &stream->start;
	struct addrtrace_books books = stream_books(stream);
	json_t *object = json_pack("{si sb}", "cpu", start->cpu, "complete", stream->has_totals);
	struct coverage coverage = {};

	coverage_add(&coverage, start->cpu, &input->notes[start->cpu], &books);
	json_with_books(object, &books);
	json_set_count(object, "samples", stream->seen.samples);
	json_set_count(object, "detail_samples", weighing->detail_samples);
	json_set_count(object, "thinned_samples", coverage.thinned_samples);
	json_object_set_new(object, "weights", json_weighing(weighing));
	json_set_count(object, "throttled_ns", stream->seen.throttled_ns);
	json_set_count(object, "halted_ns", coverage.halted_ns);
	json_set_count(object, "stopped_ns", stream->seen.stopped_ns);
	json_object_set_new(object, "unavailable",
			    json_boolean(input->notes[start->cpu].unavailable));
	if (start->type) {
		json_set_count(object, "period", start->period);
		json_set_count(object, "weight", start->weight);
		json_set_text(object, "unit", name_of(addrtrace_unit_name, start->unit));
		json_object_set_new(object, "fields",
				    json_bit_names(addrtrace_field_name, start->fields));
	}
	if (stream->end.type)
		json_set_text(object, "end", name_of(addrtrace_end_name, stream->end.end));
	return object;
}

static json_t *json_heap(const struct addrtrace_summary *summary)
{
	json_t *object = json_object();

	json_set_count(object, "logged", summary->heap_logged);
	json_set_count(object, "lost", summary->heap_lost);
	return object;
}

json_t *info_json(const struct input *input, const struct weighing *weighings)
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
	for (size_t i = 0; i < summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &summary->streams[i];

		json_array_append_new(cpus,
				      json_stream(input, stream, &weighings[stream->start.cpu]));
	}
	json_object_set_new(root, "heap", summary->has_heap ? json_heap(summary) : json_null());
	json_object_set_new(root, "problems", json_problems(input->trace));
	json_object_set_new(root, "machine",
			    summary->machine ? json_machine(summary) : json_null());
	json_object_set_new(root, "settings", first ? json_settings(first) : json_null());
	json_object_set_new(root, "cpus", cpus);
	return root;
}
