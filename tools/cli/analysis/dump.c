// SPDX-License-Identifier: GPL-2.0
#include "cli/analysis/results.h"
#include "cli/commands.h"
#include "cli/analysis/traces.h"
#include "output/dump.h"

static bool with_sideband;

static int run_dump(int argc, char **argv)
{
	struct sink *sink = results_open("-");
	struct input input;

	open_input(&input, argc, argv);
	stream_to_stdout(&input);
	dump_write(&input, sink, with_sideband);
	results_close(sink, "-");
	return close_input(&input);
}

static const struct cli_option options[] = {
	{ "sideband", 0, NULL, parse_flag, &with_sideband,
	  "Also show thread names, forks, exits and mappings" },
	{},
};

const struct command dump_command = {
	.name = "dump",
	.operands = "[FILE...]",
	.summary = "Print a trace's samples in time order",
	.details =
		"Reads one recorded file, " DEFAULT_TRACE
		" by default, or any number of files that cat saved; - is standard input. Each sample is a line, with - for an absent field. Every other line begins with #: weights, losses, pauses, throttling and totals.\n"
		"The exit status is 3 if part of the trace is damaged or cut off; the rest is still printed.",
	.example = "addrtrace dump --op store --level l1-miss --time 1s-2s addrtrace.data",
	.options = { options, filter_options },
	.run = run_dump,
};
