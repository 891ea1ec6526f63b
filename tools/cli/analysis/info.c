// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "cli/analysis/traces.h"
#include "cli/commands.h"
#include "output/info.h"

static bool as_json;

static int run_info(int argc, char **argv)
{
	struct driver driver;
	struct input input;
	struct view *view;

	open_input(&input, argc, argv);
	open_driver(&driver, &input, true);
	view = view_new(&weighing_view, &driver, (struct view_options){});
	run_views(&driver, &view, 1);
	if (as_json)
		json_print(info_json(&input, weighings_of(view)));
	else
		info_print(stdout, &input, weighings_of(view));
	view_free(view);
	close_driver(&driver);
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
	.options = { options, thread_options },
	.run = run_info,
};
