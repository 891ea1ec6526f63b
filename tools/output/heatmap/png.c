// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/heatmap/png.h"

#define CONVERTER "rsvg-convert"

int png_check(struct addrtrace_error *error)
{
	g_autofree char *converter = g_find_program_in_path(CONVERTER);

	if (converter)
		return 0;
	return addrtrace_fail(error, ENOENT,
			      "a PNG needs " CONVERTER
			      ": install it (librsvg2-bin, librsvg2-tools), or write an .svg");
}

static GBytes *convert(int input, int output, struct addrtrace_error *error)
{
	g_autoptr(GMappedFile) png = NULL;
	g_autoptr(GError) failure = NULL;
	int status;
	GPid pid;

	if (g_spawn_async_with_fds(NULL, (char *[]){ CONVERTER, NULL }, NULL,
				   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				   &pid, input, output, -1, &failure) &&
	    waitpid(pid, &status, 0) == pid && g_spawn_check_wait_status(status, &failure))
		png = g_mapped_file_new_from_fd(output, FALSE, &failure);
	if (png)
		return g_mapped_file_get_bytes(png);
	addrtrace_fail(error, EIO, CONVERTER " failed: %s",
		       failure ? failure->message : g_strerror(errno));
	return NULL;
}

GBytes *png_from_svg(GBytes *svg, struct addrtrace_error *error)
{
	int input = memfd_create("svg", MFD_CLOEXEC), output = memfd_create("png", MFD_CLOEXEC);
	size_t size;
	const char *text = g_bytes_get_data(svg, &size);
	GBytes *png = NULL;

	if (input < 0 || output < 0 || pwrite(input, text, size, 0) != (ssize_t)size)
		addrtrace_fail(error, errno, "cannot hand the picture to " CONVERTER ": %m");
	else
		png = convert(input, output, error);
	close(output);
	close(input);
	return png;
}
