// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/destination.h"
#include "record/output.h"
#include "cli/rights.h"

static struct place place;
static char *draft; /* its name in the place's directory, until the commit */

static void undo(void)
{
	if (!draft)
		return;
	rights_lower();
	unlinkat(place.directory, draft, 0);
	rights_restore();
}

static bool is_stdout(const struct stat *file)
{
	struct stat out;

	return !S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &out) &&
	       out.st_dev == file->st_dev && out.st_ino == file->st_ino;
}

static struct output use_stdout(void)
{
	struct stat file;

	if (fstat(STDOUT_FILENO, &file))
		die("cannot write to standard output: %m");
	if (isatty(STDOUT_FILENO))
		die_usage("a trace is binary: send standard output to a file or a pipe");
	destination_make_private(STDOUT_FILENO, "standard output's file");
	return (struct output){ "standard output", STDOUT_FILENO, true };
}

static int open_draft(void)
{
	g_autofree char *name = place_temporary_name();
	int fd = place_create(&place, name);

	if (fd >= 0) {
		draft = g_steal_pointer(&name);
		atexit(undo);
	}
	return fd;
}

/*
 * An earlier file is opened although it is only replaced, so that one which may not be written is
 * kept. It stays open until the tool exits. Freeing a large old trace takes seconds, and that then
 * happens after the recording, not at its start.
 */
static struct output open_path(const char *path)
{
	int fd = -1;

	place = destination_find(path);
	if (place.file >= 0) {
		if (is_stdout(&place.status))
			return use_stdout();
		fd = place_open(&place);
		if (fd < 0)
			destination_refuse(path);
		if (isatty(fd))
			die_usage("a trace is binary, and %s is a terminal", path);
	}
	if (place.file < 0 || (S_ISREG(place.status.st_mode) && !place.inherited))
		fd = open_draft();
	if (fd < 0)
		destination_refuse(path);
	destination_make_private(fd, path);
	return (struct output){ path, fd };
}

struct output output_open(const char *path)
{
	struct output output;

	rights_lower();
	output = strcmp(path, "-") ? open_path(path) : use_stdout();
	rights_restore();
	return output;
}

void output_commit(struct output *output)
{
	if (!draft)
		return;
	rights_lower();
	if (renameat(place.directory, draft, place.directory, place.name)) {
		const char *cause = g_strerror(errno);
		int directory_length = strlen(place.path) - strlen(place.name);

		output->name = g_strdup_printf("%.*s%s", directory_length, place.path, draft);
		cli_warn("cannot replace %s: %s; the trace is in %s", place.path, cause,
			 output->name);
	}
	rights_restore();
	g_clear_pointer(&draft, g_free);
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
