// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "analysis/input.h"
#include "analysis/live.h"
#include "base/enums.h"

#define SEE_LIST     ", or see what each event fills in 'addrtrace list'"
#define RECORD_LOADS "record with the default event" SEE_LIST

struct kept_records {
	union addrtrace_record records[ADDRTRACE_MAX_BATCH];
	__u32 cpus[ADDRTRACE_MAX_BATCH];
};

static const struct {
	__u32 fields;
	const char *what;
	const char *remedy;
	const char *option; /* the filter that looks at it */
} needs[] = {
	{ ADDRTRACE_FIELD_PADDR, "physical addresses", "record with --phys" },
	{ ADDRTRACE_FIELD_STORE_LEVEL, "the cache levels of stores",
	  "record with -e stores" SEE_LIST, "--level" },
	{ ADDRTRACE_FIELD_LOAD_LEVEL, "the cache levels of loads", RECORD_LOADS, "--level" },
	{ ADDRTRACE_FIELD_LATENCY, "latencies", RECORD_LOADS, "--latency" },
	{ ADDRTRACE_FIELD_OP, "loads told from stores", RECORD_LOADS, "--op" },
};

static __u32 stream_fields(const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;

	return start->fields & ~(start->flags & ADDRTRACE_FLAG_PHYS ? 0 : ADDRTRACE_FIELD_PADDR);
}

/* Of a stream that is cut off, all that is known before a pass is that it may have some. */
static __u64 expected_samples(const struct input *input, const struct addrtrace_stream *stream)
{
	if (!filter_keeps_cpu(&input->filter, stream->start.cpu))
		return 0;
	return stream->has_totals ? stream->books.written : 1;
}

/* A hybrid's cores differ in what they fill, and a filter would drop all of one kind's samples. */
static int require_of_each_cpu(const struct input *input, __u32 field, const char *what,
			       const char *option, struct addrtrace_error *error)
{
	g_autofree char *list = NULL;
	struct cpus lacking = {};

	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];

		if (stream->start.weight && expected_samples(input, stream) &&
		    !(stream_fields(stream) & field))
			cpus_add(&lacking, stream->start.cpu);
	}
	list = cpus_format(&lacking);
	if (!*list)
		return 0;
	return addrtrace_fail(
		error, ENODATA,
		"%s needs %s, and %s has none from CPU %s: choose the others with --cpu", option,
		what, input->name, list);
}

static int check_filter(const struct input *input, struct addrtrace_error *error)
{
	const struct addrtrace_stream *stream = input_settings(input);
	__u32 fields = filter_fields(&input->filter,
				     stream && stream->start.event == ADDRTRACE_EVENT_STORES);
	int err = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(needs) && !err; i++) {
		if (fields & needs[i].fields)
			err = input_require(input, needs[i].fields, needs[i].option, error) ?:
				      require_of_each_cpu(input, needs[i].fields, needs[i].what,
							  needs[i].option, error);
	}
	return err;
}

static void input_init(struct input *input, const char *name, const struct filter *filter)
{
	*input = (struct input){
		.name = name,
		.filter = *filter,
		.by_detail = filter_needs_detail(filter),
		.notes = g_new0(struct stream_notes, ADDRTRACE_MAX_CPUS),
	};
}

void input_open_live(struct input *input, struct live *live, const struct filter *filter)
{
	input_init(input, "the session", filter);
	input->source_type = &live_source;
	input->source = live;
	input->summary = live_summary(live);
}

int input_open(struct input *input, const char *const *paths, size_t nr_paths,
	       const struct filter *filter, struct addrtrace_error *error)
{
	struct addrtrace_trace *trace;
	int err = addrtrace_trace_open(&trace, paths, nr_paths, error);

	if (err)
		return err;
	input_init(input, strcmp(*paths, "-") ? *paths : "standard input", filter);
	input->source_type = &file_source;
	input->source = trace;
	input->trace = trace;
	input->summary = addrtrace_trace_summary(trace);
	input->weighers = g_new0(struct addrtrace_weigher, ADDRTRACE_MAX_CPUS);
	input->kept = g_new(struct kept_records, 1);
	err = check_filter(input, error);
	if (err)
		input_close(input);
	return err;
}

void input_close(struct input *input)
{
	g_free(input->kept);
	g_free(input->weighers);
	g_free(input->notes);
	g_clear_pointer(&input->trace, addrtrace_trace_close);
}

__u32 input_fields(const struct input *input)
{
	__u32 fields = 0;

	for (size_t i = 0; i < input->summary->nr_streams; i++)
		fields |= stream_fields(&input->summary->streams[i]);
	return fields;
}

const struct addrtrace_stream *input_settings(const struct input *input)
{
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		/* The START that a raw export makes up for a lost one has no weight. */
		if (input->summary->streams[i].start.weight)
			return &input->summary->streams[i];
	}
	return NULL;
}

const struct addrtrace_start *input_start_of(const struct input *input,
					     const struct addrtrace_stream *stream)
{
	return &(stream->start.weight ? stream : input_settings(input) ?: stream)->start;
}

static enum estimate estimate_of(const struct input *input, const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = input_start_of(input, stream);

	switch (start->weight ? start->unit : ADDRTRACE_UNIT_CYCLES) {
	case ADDRTRACE_UNIT_OPS:
	case ADDRTRACE_UNIT_EVENTS:
	case ADDRTRACE_UNIT_WEIGHED_LOADS:
		return ESTIMATE_ACCESSES;
	case ADDRTRACE_UNIT_TRACKED_LOADS:
		return ESTIMATE_LOWER_BOUND;
	default:
		return ESTIMATE_NONE;
	}
}

enum estimate input_estimate(const struct input *input, struct cpus *unlike)
{
	const struct addrtrace_stream *streams = input->summary->streams;
	size_t count = input->summary->nr_streams;
	enum estimate most = count ? estimate_of(input, streams) : ESTIMATE_ACCESSES;
	__u64 samples[ESTIMATE_KINDS] = {};

	for (size_t i = 0; i < count; i++) {
		enum estimate kind = estimate_of(input, &streams[i]);

		samples[kind] += expected_samples(input, &streams[i]);
		if (samples[kind] > samples[most])
			most = kind;
	}
	*unlike = (struct cpus){};
	for (size_t i = 0; i < count; i++) {
		if (expected_samples(input, &streams[i]) && estimate_of(input, &streams[i]) != most)
			cpus_add(unlike, streams[i].start.cpu);
	}
	return most;
}

void input_first_weighers(const struct input *input, struct addrtrace_weigher *weighers)
{
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];
		struct addrtrace_weigher *weigher = &weighers[stream->start.cpu];
		union addrtrace_record record = { .start = *input_start_of(input, stream) };

		*weigher = (struct addrtrace_weigher){};
		addrtrace_weigher_update(weigher, &record);
	}
}

int input_require(const struct input *input, __u32 fields, const char *purpose,
		  struct addrtrace_error *error)
{
	const char *what = name_of(addrtrace_field_name, __builtin_ctz(fields)),
		   *remedy = RECORD_LOADS;

	if (input_fields(input) & fields || !input_settings(input))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
		if (fields & needs[i].fields) {
			what = needs[i].what;
			remedy = needs[i].remedy;
		}
	}
	return addrtrace_fail(error, ENODATA, "%s needs %s, and %s has none: %s", purpose, what,
			      input->name, remedy);
}

void input_start_pass(struct input *input, struct addrtrace_pass pass)
{
	if (input->source_type->rereads) {
		for (size_t i = 0; i < input->summary->nr_streams; i++)
			input->notes[input->summary->streams[i].start.cpu] =
				(struct stream_notes){};
		input->undecided = 0;
		input->any_sample = false;
	}
	if (input->filter.vaddr.given)
		pass.omit = MIN(pass.omit, ADDRTRACE_OMIT_PADDR);
	input->source_type->start(input->source, &pass);
}

bool input_book_note(struct input *input, __u32 cpu, const union addrtrace_record *record)
{
	if (!filter_keeps_cpu(&input->filter, cpu))
		return false;
	if (!filter_keeps_note(&input->filter, input->summary->start_time, record)) {
		stream_notes_count_loss(&input->notes[cpu], &record->lost);
		return false;
	}
	stream_notes_add(&input->notes[cpu], record);
	return true;
}

static void book_note(void *input, __u32 cpu, const union addrtrace_record *record)
{
	input_book_note(input, cpu, record);
}

void input_start(struct input *input, enum addrtrace_order order, enum addrtrace_omission omit)
{
	input_first_weighers(input, input->weighers);
	input->nr_read = 0;
	input_start_pass(input, *ADDRTRACE_PASS(.order = order, .omit = omit, .note = book_note,
						.context = input));
}

static bool keeps(struct input *input, __u32 cpu, const union addrtrace_record *record)
{
	__u64 start_time = input->summary->start_time;

	if (!filter_keeps_cpu(&input->filter, cpu))
		return false;
	if (record->type == ADDRTRACE_RECORD_SAMPLE)
		input->kept_sample = filter_keeps_sample(&input->filter, start_time,
							 &input->weighers[cpu], &record->sample,
							 &input->undecided);
	else if (addrtrace_is_note(record))
		return filter_keeps_note(&input->filter, start_time, record);
	return input->kept_sample;
}

static void filter_batch(struct input *input, struct addrtrace_batch *batch)
{
	struct kept_records *kept = input->kept;
	size_t count = 0;

	for (size_t i = 0; i < batch->count; i++) {
		if (keeps(input, batch->cpus[i], &batch->records[i])) {
			kept->records[count] = batch->records[i];
			kept->cpus[count++] = batch->cpus[i];
		}
	}
	batch->records = kept->records;
	batch->cpus = kept->cpus;
	batch->count = count;
}

bool input_next(struct input *input, struct addrtrace_batch *batch)
{
	__u64 total = input->summary->nr_records;

	do {
		bool more = addrtrace_trace_next(input->trace, batch);

		input->nr_read = more ? input->nr_read + batch->count : total;
		if (input->progress)
			input->progress(input->nr_read, total);
		if (!more)
			return false;
		if (filter_active(&input->filter))
			filter_batch(input, batch);
	} while (!batch->count);
	for (size_t i = 0; i < batch->count && !input->any_sample; i++)
		input->any_sample = batch->records[i].type == ADDRTRACE_RECORD_SAMPLE;
	return true;
}

void input_note(struct input *input, __u32 cpu, const union addrtrace_record *record)
{
	addrtrace_weigher_update(&input->weighers[cpu], record);
}

struct addrtrace_books stream_books(const struct addrtrace_stream *stream)
{
	struct addrtrace_books seen = { .taken = stream->seen.samples + stream->seen.lost,
					.written = stream->seen.samples,
					.lost = stream->seen.lost };

	return stream->has_totals ? stream->books : seen;
}

struct coverage input_coverage(const struct input *input)
{
	const struct addrtrace_summary *summary = input->summary;
	struct coverage coverage = { summary->end_time -
				     MIN(summary->start_time, summary->end_time) };

	for (size_t i = 0; i < summary->nr_streams; i++) {
		struct addrtrace_books books = stream_books(&summary->streams[i]);
		__u32 cpu = summary->streams[i].start.cpu;

		if (filter_keeps_cpu(&input->filter, cpu))
			coverage_add(&coverage, cpu, &input->notes[cpu], &books);
	}
	return coverage;
}

__u64 input_samples(const struct input *input)
{
	__u64 samples = 0;

	for (size_t i = 0; i < input->summary->nr_streams; i++)
		samples += input->summary->streams[i].seen.samples;
	return samples;
}
