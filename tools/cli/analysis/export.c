// SPDX-License-Identifier: GPL-2.0
/* addrtrace export: a trace in another program's format. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/traces.h"
#include "output/export/export.h"

struct format {
	const char *name;
	void (*write)(struct exporter *export);
	char *(*put_reference)(char *at, const struct reference *reference);
	bool binary;
	bool holds_gaps; /* of every kind */
};

static const struct format formats[] = {
	{ "csv", export_csv },
	{ "jsonl", export_jsonl },
	{ "raw", export_raw, .binary = true, .holds_gaps = true },
	{ "perf", export_perf, .binary = true },
	{ "dinero", export_accesses, put_dinero },
	{ "ramulator", export_accesses, put_ramulator },
	{ "ramulator2", export_accesses, put_ramulator2 },
	{ "dramsim3", export_accesses, put_dramsim3 },
	{ "lackey", export_accesses, put_lackey },
};

static const struct format *format;
static const char *output = "-";
static bool physical;

static const char *format_name(unsigned int index)
{
	return index < G_N_ELEMENTS(formats) ? formats[index].name : NULL;
}

static const char *parse_format(const char *text, void *target)
{
	unsigned int index;
	const char *problem = parse_choice(text, format_name, &index);

	if (!problem)
		*(const struct format **)target = &formats[index];
	return problem;
}

static void check_options(void)
{
	g_autofree char *names = join_choices(format_name, ", ");
	const char *extension = strrchr(output, '.');

	if (!format && (!extension || parse_format(extension + 1, &format)))
		die_usage("choose a --format: %s", names);
	if (physical && !format->put_reference)
		die_usage("--phys chooses a simulator's addresses; %s has both kinds without it",
			  format->name);
	if (format->binary && !strcmp(output, "-") && isatty(STDOUT_FILENO))
		die_usage("%s is a binary format: give -o FILE, or redirect it", format->name);
}

static bool status_of(const char *path, int standard_fd, struct stat *status)
{
	return !(strcmp(path, "-") ? stat(path, status) : fstat(standard_fd, status)) &&
	       S_ISREG(status->st_mode);
}

static void protect_trace(const char *path)
{
	struct stat in, out;

	if (status_of(path, STDIN_FILENO, &in) && status_of(output, STDOUT_FILENO, &out) &&
	    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		die("the output would overwrite the trace %s: choose another name", path);
}

/* The format has no place for them, and the export must not look complete. */
static void mention_gaps(const struct input *input)
{
	struct coverage coverage = input_coverage(input);
	g_autoptr(GPtrArray) gaps = coverage_gaps(&coverage);

	for (guint i = 0; i < gaps->len; i++)
		cli_warn("gap in the recording: %s", (const char *)gaps->pdata[i]);
}

static void mention_weights(const struct input *input)
{
	struct coverage coverage = input_coverage(input);
	g_autofree char *list = NULL;
	struct cpus unlike;

	input_estimate(input, &unlike);
	list = cpus_format(&unlike);
	if (*list)
		cli_warn(
			"the weights of CPU %s count other things than the rest: do not add them, or choose one kind with --cpu",
			list);
	if (format->put_reference && (coverage.thinned_ns || coverage.thinned_samples))
		cli_warn(
			"sampling was thinned at times, and %s has no weights to allow for it: those times have too few lines",
			format->name);
}

static int run_export(int argc, char **argv)
{
	struct exporter export;

	check_options();
	for (int i = 0; i < MAX(argc, 1); i++)
		protect_trace(argc ? argv[i] : DEFAULT_TRACE);
	open_input(&export.input, argc, argv);
	if (physical)
		require_fields(&export.input, ADDRTRACE_FIELD_PADDR, "--phys");
	export.physical = physical;
	export.put_reference = format->put_reference;
	export.sink = sink_open(output);
	if (export.sink->fd == STDOUT_FILENO)
		stream_to_stdout(&export.input);
	format->write(&export);
	sink_close(export.sink);
	if (!format->holds_gaps) {
		mention_gaps(&export.input);
		mention_weights(&export.input);
	}
	return close_input(&export.input);
}

static const struct cli_option options[] = {
	{ "format", 'f', "FORMAT", parse_format, &format,
	  "What to write; by default the extension of FILE", format_name },
	{ "output", 'o', "FILE", parse_text, &output, "Write here, not to standard output" },
	{ "phys", 0, NULL, parse_flag, &physical, "Give a simulator physical addresses" },
	{},
};

const struct command export_command = {
	.name = "export",
	.operands = "[FILE...]",
	.summary = "Convert a trace for a spreadsheet, numpy, perf or a simulator",
	.details =
		"csv and jsonl have a line for each sample. raw is the records as one array. perf is for perf script, perf mem report and perf c2c report. The others are for simulators, which then see the samples, not every access.",
	.example = "addrtrace export --format csv addrtrace.data > samples.csv\n"
		   "addrtrace export --format perf -o perf.data addrtrace.data",
	.options = { options, filter_options },
	.run = run_export,
};
