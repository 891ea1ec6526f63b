// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/analysis/results.h"
#include "cli/commands.h"
#include "cli/analysis/traces.h"
#include "output/export/export.h"

static const struct export_format *format;
static const char *output = "-";
static bool physical;
static bool with_names;

static const char *format_name(unsigned int index)
{
	return export_format_at(index) ? export_format_at(index)->name : NULL;
}

static const char *parse_format(const char *text, void *target)
{
	unsigned int index;
	const char *problem = parse_choice(text, format_name, &index);

	if (!problem)
		*(const struct export_format **)target = export_format_at(index);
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
	if (with_names && !format->names_threads)
		die_usage("--names adds columns to csv and jsonl, and %s has no room for them",
			  format->name);
	if (format->binary && !strcmp(output, "-") && isatty(STDOUT_FILENO))
		die_usage("%s is a binary format: give -o FILE, or redirect it", format->name);
}

static void write_export(struct input *input)
{
	struct driver driver;
	struct exporter export = { format, input, physical, with_names ? &driver : NULL };
	g_autoptr(GPtrArray) caveats = NULL;
	struct addrtrace_error error;

	if (with_names)
		open_driver(&driver, input, true);
	if (export_prepare(&export, &error))
		die_error(&error);
	export.sink = results_open(output);
	if (export.sink->fd == STDOUT_FILENO)
		stream_to_stdout(input);
	format->write(&export);
	results_close(export.sink, output);
	caveats = export_caveats(&export);
	for (guint i = 0; i < caveats->len; i++)
		cli_warn("%s", (const char *)caveats->pdata[i]);
	export_clear(&export);
	if (with_names)
		close_driver(&driver);
}

static int run_export(int argc, char **argv)
{
	struct input input;

	check_options();
	results_protect_traces(output, argc, argv);
	open_input(&input, argc, argv);
	if (physical)
		require_fields(&input, ADDRTRACE_FIELD_PADDR, "--phys");
	write_export(&input);
	return close_input(&input);
}

static const struct cli_option options[] = {
	{ "format", 'f', "FORMAT", parse_format, &format,
	  "What to write; by default the extension of FILE", format_name },
	{ "output", 'o', "FILE", parse_text, &output, "Write here, not to standard output" },
	{ "phys", 0, NULL, parse_flag, &physical, "Give a simulator physical addresses" },
	{ "names", 0, NULL, parse_flag, &with_names,
	  "Add each sample's function, source, binary, object, site, type and field" },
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
	.options = { options, root_options, filter_options },
	.run = run_export,
};
