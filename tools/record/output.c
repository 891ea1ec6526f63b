// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "record/output.h"

static bool is_stdout(const struct stat *file)
{
	struct stat out;

	return !S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &out) &&
	       out.st_dev == file->st_dev && out.st_ino == file->st_ino;
}

static int use_stdout(struct output *output, struct addrtrace_error *error)
{
	struct stat file;

	output->name = "standard output";
	output->fd = STDOUT_FILENO;
	output->is_stdout = true;
	return fstat(STDOUT_FILENO, &file) ? addrtrace_fail(error, errno, "%m") : 0;
}

static int open_draft(struct output *output, struct addrtrace_error *error)
{
	g_autofree char *name = place_temporary_name();

	output->fd = place_create(&output->place, name);
	if (output->fd < 0)
		return addrtrace_fail(error, errno, "%m");
	output->draft = g_steal_pointer(&name);
	return 0;
}

/*
 * An earlier file is opened although it is only replaced, so that one which may not be written is
 * kept. It stays open until the tool exits. Freeing a large old trace takes seconds, and that then
 * happens after the recording, not at its start.
 */
int output_open(struct output *output, const char *path, struct addrtrace_error *error)
{
	struct place *place = &output->place;
	int err;

	*output = (struct output){ .name = path, .fd = -1 };
	if (!strcmp(path, "-"))
		return use_stdout(output, error);
	err = place_find(place, path, error);
	if (err)
		return err;
	if (place->file < 0)
		return open_draft(output, error);
	if (is_stdout(&place->status))
		return use_stdout(output, error);
	output->fd = place_open(place);
	if (output->fd < 0)
		return addrtrace_fail(error, errno, "%m");
	return S_ISREG(place->status.st_mode) && !place->inherited ? open_draft(output, error) : 0;
}

int output_commit(struct output *output)
{
	g_autofree char *draft = g_steal_pointer(&output->draft);
	const struct place *place = &output->place;
	int err, directory_length;

	if (!draft || !renameat(place->directory, draft, place->directory, place->name))
		return 0;
	err = -errno;
	directory_length = strlen(place->path) - strlen(place->name);
	output->name = g_strdup_printf("%.*s%s", directory_length, place->path, draft);
	return err;
}

void output_discard(struct output *output)
{
	if (output->draft)
		unlinkat(output->place.directory, output->draft, 0);
	g_clear_pointer(&output->draft, g_free);
}

bool output_is_full(const struct output *output)
{
	return !poll(&(struct pollfd){ output->fd, POLLOUT }, 1, 0);
}

/* Whoever reads a pipe should see its end now, even if the command runs on. */
bool output_close(const struct output *output)
{
	if (output->is_stdout)
		return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
	return !close(output->fd);
}
