// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/books.h"
#include "analysis/input.h"
#include "lib/names.h"

#define PROGRESS_DELAY	  (500 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
#define CLEAR_LINE	  "\r\033[K"
#define SEE_LIST	  ", or see what each event fills in 'addrtrace list'"
#define RECORD_LOADS	  "record with the default event" SEE_LIST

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

static void note_interrupt(int signal G_GNUC_UNUSED)
{
}

/*
 * In "addrtrace record -o - | addrtrace dump -", Ctrl-C reaches both. It is meant for the recorder,
 * and everything recorded would go with us; so only a second one ends the wait.
 */
static void open_patiently(struct input *input, const char *const *paths, size_t count)
{
	struct sigaction once = { .sa_handler = note_interrupt,
				  .sa_flags = SA_RESETHAND | SA_RESTART };
	struct addrtrace_error error;
	struct sigaction before;
	struct stat status;
	bool piped = !strcmp(*paths, "-") && !fstat(STDIN_FILENO, &status) &&
		     S_ISFIFO(status.st_mode);

	sigaction(SIGINT, piped ? &once : NULL, &before);
	if (addrtrace_trace_open(&input->trace, paths, count, &error))
		die_error(&error);
	sigaction(SIGINT, &before, NULL);
}

static __u32 stream_fields(const struct addrtrace_stream *stream)
{
	const struct addrtrace_start *start = &stream->start;

	return start->fields & ~(start->flags & ADDRTRACE_FLAG_PHYS ? 0 : ADDRTRACE_FIELD_PADDR);
}

/* Of a stream that is cut off, all that is known before a pass is that it may have some. */
static __u64 expected_samples(const struct addrtrace_stream *stream)
{
	if (!filter_keeps_cpu(stream->start.cpu))
		return 0;
	return stream->has_totals ? stream->books.written : 1;
}

/* A hybrid's cores differ in what they fill, and a filter would drop all of one kind's samples. */
static void require_of_each_cpu(const struct input *input, __u32 field, const char *what,
				const char *option)
{
	g_autofree char *list = NULL;
	struct cpus lacking = {};

	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];

		if (stream->start.weight && expected_samples(stream) &&
		    !(stream_fields(stream) & field))
			cpus_add(&lacking, stream->start.cpu);
	}
	list = cpus_format(&lacking);
	if (*list)
		die("%s needs %s, and %s has none from CPU %s: choose the others with --cpu",
		    option, what, input->name, list);
}

static void check_filters(const struct input *input)
{
	const struct addrtrace_stream *stream = input_settings(input);
	__u32 fields = filter_fields(stream && stream->start.event == ADDRTRACE_EVENT_STORES);

	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
		if (!(fields & needs[i].fields))
			continue;
		input_require(input, needs[i].fields, needs[i].option);
		require_of_each_cpu(input, needs[i].fields, needs[i].what, needs[i].option);
	}
}

void input_open(struct input *input, int argc, char **argv)
{
	static const char *const fallback[] = { DEFAULT_TRACE };
	const char *const *paths = argc ? (const char *const *)argv : fallback;

	*input = (struct input){ .name = strcmp(*paths, "-") ? *paths : "standard input" };
	if (!argc && access(DEFAULT_TRACE, F_OK))
		die("there is no " DEFAULT_TRACE " here: name a trace, or - for standard input");
	open_patiently(input, paths, MAX(argc, 1));
	input->summary = addrtrace_trace_summary(input->trace);
	check_filters(input);
	input->weighers = g_new0(struct addrtrace_weigher, ADDRTRACE_MAX_CPUS);
	input->histories = g_new0(struct history, ADDRTRACE_MAX_CPUS);
	input->by_detail = filter_needs_detail();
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

		samples[kind] += expected_samples(&streams[i]);
		if (samples[kind] > samples[most])
			most = kind;
	}
	*unlike = (struct cpus){};
	for (size_t i = 0; i < count; i++) {
		if (expected_samples(&streams[i]) && estimate_of(input, &streams[i]) != most)
			cpus_add(unlike, streams[i].start.cpu);
	}
	return most;
}

static void rewind_cpus(struct input *input)
{
	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];
		struct addrtrace_weigher *weigher = &input->weighers[stream->start.cpu];
		union addrtrace_record record = { .start = *input_start_of(input, stream) };

		input->histories[stream->start.cpu] = (struct history){};
		*weigher = (struct addrtrace_weigher){};
		addrtrace_weigher_update(weigher, &record);
	}
}

void input_require(const struct input *input, __u32 fields, const char *purpose)
{
	const char *what = name_of(field_name, __builtin_ctz(fields)), *remedy = RECORD_LOADS;

	if (input_fields(input) & fields || !input_settings(input))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
		if (fields & needs[i].fields) {
			what = needs[i].what;
			remedy = needs[i].remedy;
		}
	}
	die("%s needs %s, and %s has none: %s", purpose, what, input->name, remedy);
}

void input_start(struct input *input, struct trace_pass pass)
{
	bool watched = isatty(STDERR_FILENO);
	struct stat status;

	/* What goes down a pipe may come out on the same terminal, from a pager. */
	if (input->streaming &&
	    (fstat(STDOUT_FILENO, &status) || S_ISFIFO(status.st_mode) || isatty(STDOUT_FILENO)))
		watched = false;
	input->interruptions = (struct interruptions){};
	rewind_cpus(input);
	filter_take_undecided();
	input->nr_read = 0;
	input->any_sample = false;
	input->next_progress = watched ? g_get_monotonic_time() + PROGRESS_DELAY : 0;
	if (filter_has_range())
		pass.omit = MIN(pass.omit, OMIT_PADDR);
	trace_start_pass(input->trace, pass);
}

static void show_progress(struct input *input)
{
	gint64 now = g_get_monotonic_time();

	if (now < input->next_progress)
		return;
	fprintf(stderr, CLEAR_LINE "Reading the trace: %.0f%%",
		100.0 * input->nr_read / input->summary->nr_records);
	input->progress_shown = true;
	input->next_progress = now + PROGRESS_INTERVAL;
}

static void hide_progress(struct input *input)
{
	if (input->progress_shown)
		fputs(CLEAR_LINE, stderr);
	input->progress_shown = false;
}

bool input_next(struct input *input, struct addrtrace_batch *batch)
{
	do {
		if (!addrtrace_trace_next(input->trace, batch)) {
			hide_progress(input);
			return false;
		}
		input->nr_read += batch->count;
		if (input->next_progress)
			show_progress(input);
		filter_batch(input->summary, input->weighers, batch);
	} while (!batch->count);
	for (size_t i = 0; i < batch->count && !input->any_sample; i++)
		input->any_sample = batch->records[i].type == ADDRTRACE_RECORD_SAMPLE;
	return true;
}

static void note_loss(struct input *input, __u32 cpu, const struct addrtrace_lost *lost)
{
	struct history *history = &input->histories[cpu];

	history->lost |= lost->causes;
	if (!(lost->causes & ADDRTRACE_LOST_RING_FULL))
		history->lost_to_unit += lost->count;
	if (lost->causes & ~ADDRTRACE_LOST_RING_FULL)
		input->interruptions.stalls++;
}

static void note_state(struct input *input, __u32 cpu, const struct addrtrace_state *state)
{
	struct history *history = &input->histories[cpu];

	if (history->halted_since && state->time > history->halted_since)
		history->halted_ns += state->time - history->halted_since;
	history->halted_since = state->halted == ADDRTRACE_HALTED_THROTTLED ? state->time : 0;
	if (state->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		cpus_add(&input->interruptions.unavailable, cpu);
}

void input_note(struct input *input, __u32 cpu, const union addrtrace_record *record)
{
	addrtrace_weigher_update(&input->weighers[cpu], record);
	if (record->type == ADDRTRACE_RECORD_WEIGHT)
		input->histories[cpu].thinned |= record->weight.causes;
	else if (record->type == ADDRTRACE_RECORD_LOST)
		note_loss(input, cpu, &record->lost);
	else if (record->type == ADDRTRACE_RECORD_STATE)
		note_state(input, cpu, &record->state);
}

struct addrtrace_books stream_books(const struct addrtrace_stream *stream)
{
	struct addrtrace_books seen = { .taken = stream->seen.samples + stream->seen.lost,
					.written = stream->seen.samples,
					.lost = stream->seen.lost };

	return stream->has_totals ? stream->books : seen;
}

struct addrtrace_books input_books(const struct input *input)
{
	struct addrtrace_books sum = {};

	for (size_t i = 0; i < input->summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &input->summary->streams[i];
		struct addrtrace_books books = stream_books(stream);

		if (filter_keeps_cpu(stream->start.cpu))
			books_add(&sum, &books);
	}
	return sum;
}

__u64 input_samples(const struct input *input)
{
	__u64 samples = 0;

	for (size_t i = 0; i < input->summary->nr_streams; i++)
		samples += input->summary->streams[i].seen.samples;
	return samples;
}

static void explain_silence(const struct input *input, bool damaged)
{
	if (input_samples(input))
		cli_warn("none of the %llu samples in %s passes the filters", input_samples(input),
			 input->name);
	else if (damaged)
		cli_warn("%s holds no samples that can be read", input->name);
	else
		cli_warn(
			"%s holds no samples: record for longer, with a shorter period (-c), or with a commoner event (-e)",
			input->name);
}

int input_close(struct input *input)
{
	__u64 undecided = filter_take_undecided();
	const char *problem;
	size_t count;

	hide_progress(input);
	/* So that these come last where both go to one place. A failure stays for main() to see. */
	fflush(stdout);
	for (count = 0; (problem = addrtrace_trace_problem(input->trace, count)); count++)
		cli_warn("%s", problem);
	if (undecided)
		cli_warn(
			"%llu samples were left out because the hardware said too little of them for --op or --level; 'addrtrace report --by level' shows what it said",
			undecided);
	if (!input->any_sample)
		explain_silence(input, count);
	g_free(input->weighers);
	g_free(input->histories);
	addrtrace_trace_close(input->trace);
	return count ? EXIT_DAMAGED : EXIT_SUCCESS;
}
