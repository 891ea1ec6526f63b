// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/analysis/results.h"
#include "cli/analysis/traces.h"
#include "cli/commands.h"
#include "output/heatmap/png.h"
#include "output/heatmap/render.h"

enum colouring {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

static const char *output;
static unsigned int colouring;
static __u32 width, height;

static const char *colouring_name(unsigned int index)
{
	static const char *const names[] = { "auto", "always", "never" };

	return index < G_N_ELEMENTS(names) ? names[index] : NULL;
}

static const char *parse_colouring(const char *text, void *target)
{
	return parse_choice(text, colouring_name, target);
}

static const char *parse_characters(const char *text, void *target)
{
	const char *fault = parse_positive32(text, target);

	if (!fault && *(__u32 *)target > MAP_MAX_COLUMNS)
		return complaint("the most is %d", MAP_MAX_COLUMNS);
	return fault;
}

static const struct cli_option options[] = {
	{ "output", 'o', "FILE", parse_text, &output, "Write a picture, FILE.svg or FILE.png" },
	{ "color", 0, "WHEN", parse_colouring, &colouring, "Colour the map, or keep to ASCII",
	  colouring_name },
	{ "width", 0, "N", parse_characters, &width, "Fill N columns, not the terminal's" },
	{ "height", 0, "N", parse_characters, &height, "Fill N lines, not the terminal's" },
	{},
};

static bool wants_colour(void)
{
	if (colouring != COLOUR_AUTO)
		return colouring == COLOUR_ALWAYS;
	return isatty(STDOUT_FILENO) && !(getenv("NO_COLOR") ?: "")[0] &&
	       g_strcmp0(getenv("TERM"), "dumb");
}

static struct terminal chosen_terminal(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct terminal){ width ?: size.ws_col, height ?: size.ws_row, wants_colour() };
}

static bool has_suffix(const char *path, const char *suffix)
{
	g_autofree char *lower = g_ascii_strdown(path, -1);

	return g_str_has_suffix(lower, suffix);
}

static void check_picture(void)
{
	struct addrtrace_error error;

	if (width || height)
		die_usage("--width and --height size the terminal's map, and do not go with -o");
	if (!has_suffix(output, ".svg") && !has_suffix(output, ".png"))
		die_usage("-o %s: the name must end in .svg or .png", output);
	if (has_suffix(output, ".png") && png_check(&error))
		die_error(&error);
	results_check(output);
}

static void save_picture(const struct map *map)
{
	g_autoptr(GBytes) svg = svg_draw(map);
	g_autoptr(GBytes) picture = NULL;
	struct addrtrace_error error;
	struct sink *sink;

	picture = has_suffix(output, ".png") ? png_from_svg(svg, &error) : g_bytes_ref(svg);
	if (!picture)
		die_error(&error);
	sink = results_open(output);
	sink_write(sink, g_bytes_get_data(picture, NULL), g_bytes_get_size(picture));
	results_close(sink, output);
}

/* Returns false if there was nothing to draw. */
static bool draw(struct driver *driver)
{
	struct terminal terminal = chosen_terminal();
	struct map *map = map_new(driver, output ? svg_shape : terminal_shape, &terminal);
	struct view *view = &map->view;
	bool drawn;

	run_views(driver, &view, 1);
	drawn = map->cells;
	if (drawn && output)
		save_picture(map);
	else if (drawn)
		terminal_draw(stdout, map, &terminal);
	view_free(view);
	return drawn;
}

static void close_and_warn(struct driver *driver, bool drawn)
{
	g_autofree char *problem = drawn ? driver_sideband_problem(driver) : NULL;
	g_autofree char *left_out = driver_left_out(driver);
	bool only_detail = !drawn && driver->totals.samples;

	close_driver(driver);
	if (problem)
		cli_warn("%s", problem);
	if (left_out)
		cli_warn("left out: %s", left_out);
	if (only_detail)
		cli_warn("there are only detail samples, which are not drawn: record for longer");
}

static int run_heatmap(int argc, char **argv)
{
	struct driver driver;
	struct input input;
	bool drawn;
	int status;

	if (output)
		check_picture();
	open_input(&input, argc, argv);
	open_driver(&driver, &input, false);
	drawn = draw(&driver);
	close_and_warn(&driver, drawn);
	status = close_input(&input);
	if (!drawn && output)
		die("%s was not written", output);
	return status;
}

const struct command heatmap_command = {
	.name = "heatmap",
	.operands = "[FILE...]",
	.summary = "Draw a trace's addresses against time",
	.details =
		"Each mapping or large variable is a band, high addresses at the top, with its size and its share of the accesses. Unsampled gaps are folded away. Times of loss, throttling and pause are marked, and the working set is drawn beneath. Zoom in with --time and --range.",
	.example = "addrtrace heatmap\n"
		   "addrtrace heatmap --op store -o stores.png",
	.options = { options, root_options, thread_options, filter_options },
	.run = run_heatmap,
};
