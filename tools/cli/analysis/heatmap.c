// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "analysis/heatmap/map.h"
#include "cli/analysis/results.h"
#include "cli/commands.h"
#include "output/heatmap/png.h"

#define MAX_CHARACTERS 2000

enum colouring {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

static const char *output;
static unsigned int colouring;
static __u32 width, height;
static struct map map;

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

	if (!fault && *(__u32 *)target > MAX_CHARACTERS)
		return complaint("the most is %d", MAX_CHARACTERS);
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

static void save_picture(struct map *map)
{
	g_autoptr(GBytes) svg = g_string_free_to_bytes(map_draw(map));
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

static void show_map(void)
{
	g_autofree char *problem = NULL;

	if (output)
		save_picture(&map);
	else
		map_print(&map, width, height, wants_colour());
	problem = scan_sideband_problem(&map.scan);
	if (problem)
		cli_warn("%s", problem);
}

static void mention_left_out(void)
{
	g_autofree char *left_out = scan_left_out(&map.scan);

	if (left_out)
		cli_warn("left out: %s", left_out);
	if (map.scan.samples && !map.scan.weight)
		cli_warn("there are only detail samples, which are not drawn: record for longer");
}

static int run_heatmap(int argc, char **argv)
{
	bool empty;
	int status;

	if (output)
		check_picture();
	scan_open(&map.scan, argc, argv);
	map_survey(&map);
	empty = !map.scan.weight;
	if (!empty)
		show_map();
	mention_left_out();
	map_clear(&map);
	status = scan_close(&map.scan);
	if (empty && output)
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
	.options = { options, scan_options, filter_options },
	.run = run_heatmap,
};
