// SPDX-License-Identifier: GPL-2.0
/*
 * Saves a picture. A PNG comes from librsvg's converter: linking a renderer would make every start
 * of the tool, and so of each recording, load dozens of shared libraries.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/destination.h"
#include "analysis/heatmap/map.h"
#include "output/sink.h"

#define CONVERTER "rsvg-convert"

static bool has_suffix(const char *path, const char *suffix)
{
	g_autofree char *lower = g_ascii_strdown(path, -1);

	return g_str_has_suffix(lower, suffix);
}

void picture_check(const char *path)
{
	g_autofree char *converter = g_find_program_in_path(CONVERTER);
	struct place place;

	if (!has_suffix(path, ".svg") && !has_suffix(path, ".png"))
		die_usage("-o %s: the name must end in .svg or .png", path);
	if (has_suffix(path, ".png") && !converter)
		die("a PNG needs " CONVERTER
		    ": install it (librsvg2-bin, librsvg2-tools), or write an .svg");
	place = destination_find(path);
	if (faccessat(place.directory, place.file < 0 ? "." : place.name, W_OK, 0) &&
	    !place.inherited)
		destination_refuse(path);
	place_clear(&place);
}

static void save(const char *path, const char *bytes, size_t length)
{
	struct sink *sink = sink_open(path);

	sink_write(sink, bytes, length);
	sink_close(sink);
}

static GMappedFile *convert(const GString *svg)
{
	int input = memfd_create("svg", MFD_CLOEXEC), output = memfd_create("png", MFD_CLOEXEC);
	g_autoptr(GError) error = NULL;
	GMappedFile *png = NULL;
	int status;
	GPid pid;

	if (input < 0 || output < 0 || pwrite(input, svg->str, svg->len, 0) != (ssize_t)svg->len)
		die("cannot hand the picture to " CONVERTER ": %s", g_strerror(errno));
	if (g_spawn_async_with_fds(NULL, (char *[]){ CONVERTER, NULL }, NULL,
				   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				   &pid, input, output, -1, &error) &&
	    waitpid(pid, &status, 0) == pid && g_spawn_check_wait_status(status, &error))
		png = g_mapped_file_new_from_fd(output, FALSE, &error);
	if (!png)
		die(CONVERTER " failed: %s", error ? error->message : g_strerror(errno));
	close(output);
	close(input);
	return png;
}

void picture_save(const char *path, const GString *svg)
{
	g_autoptr(GMappedFile) png = has_suffix(path, ".png") ? convert(svg) : NULL;

	if (png)
		save(path, g_mapped_file_get_contents(png), g_mapped_file_get_length(png));
	else
		save(path, svg->str, svg->len);
}
