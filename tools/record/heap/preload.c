// SPDX-License-Identifier: GPL-2.0
#include "record/heap/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap-log.h"

#define LIBRARY "heap-x86_64.so"
/*
 * ld.so complains on stderr of a library that is not for its word size. It fills this in itself, so
 * a 32-bit program gets heap-i686.so, which is empty.
 */
#define ANY_LIBRARY "heap-${PLATFORM}.so"

/* From the directory of the tool: in the build tree, and when it is installed. */
static char *find_directory(void)
{
	static const char *const places[] = { "heap", "../heap", "../lib/addrtrace" };
	g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *home = tool ? g_path_get_dirname(tool) : NULL;

	for (size_t i = 0; home && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *directory = g_canonicalize_filename(places[i], home);
		g_autofree char *path = g_build_filename(directory, LIBRARY, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&directory);
	}
	return NULL;
}

static char *put_first(const char *name, const char *value)
{
	const char *old = getenv(name) ?: "";

	return g_strconcat(name, "=", value, *old ? ":" : "", old, NULL);
}

int preload_set_up(struct child_setup *command, const char *invitation,
		   struct addrtrace_error *error)
{
	g_autofree char *directory = find_directory(), *library = NULL;

	if (!directory)
		return addrtrace_fail(
			error, ENOENT,
			"--heap needs ../lib/addrtrace/" LIBRARY
			", counted from the tool's directory: install addrtrace again");
	if (strpbrk(directory, " :$"))
		return addrtrace_fail(
			error, EINVAL,
			"nothing can be preloaded from %s: install addrtrace in a path without spaces, colons or dollar signs",
			directory);
	library = g_build_filename(directory, ANY_LIBRARY, NULL);
	command->preload = g_build_filename(directory, LIBRARY, NULL);
	command->variables = g_new0(char *, 3);
	command->variables[0] = put_first("LD_PRELOAD", library);
	command->variables[1] = g_strconcat(HEAP_VARIABLE "=", invitation, NULL);
	return 0;
}
