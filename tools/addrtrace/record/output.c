// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "output.h"

#define PRIVATE 0600

static struct {
	char *draft;
	char *final;
	bool created; /* nothing had the final name before */
} pending;

static void undo(void)
{
	if (pending.draft)
		unlink(pending.draft);
	if (pending.created)
		unlink(pending.final);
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
	if (S_ISREG(file.st_mode) && fchmod(STDOUT_FILENO, PRIVATE))
		cli_warn("cannot make standard output's file private: %m");
	return (struct output){ "standard output", STDOUT_FILENO, true };
}

/*
 * @fd stays open until the tool exits. Freeing a large old trace takes seconds, and that then
 * happens after the recording, not at its start.
 */
static int open_draft(int fd, bool created, const struct account *owner)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *directory = NULL;
	g_autofree char *draft = NULL;
	int draft_fd;

	pending.final = realpath(link, NULL);
	if (!pending.final)
		die("cannot find the output's directory by %s: %m", link);
	pending.created = created;
	atexit(undo);
	directory = g_path_get_dirname(pending.final);
	draft = g_build_filename(directory, ".addrtrace-XXXXXX", NULL);
	draft_fd = mkostemp(draft, O_CLOEXEC);
	if (draft_fd < 0)
		die("cannot create a file in %s: %m; choose another place with -o", directory);
	pending.draft = g_steal_pointer(&draft);
	if (owner->name && fchown(draft_fd, owner->uid, owner->gid))
		cli_warn("cannot give the trace to %s: %m", owner->name);
	return draft_fd;
}

/*
 * The kernel's own open() decides who may write there, and which links may be followed. With
 * O_CREAT it also refuses what another user has put in a sticky directory. That is wanted for a
 * fifo, but a file is only replaced, and is often the last trace, which sudo's caller owns.
 */
struct output output_open(const char *path, const struct account *owner)
{
	struct stat file;
	bool existed = !stat(path, &file);
	bool replaced = existed && S_ISREG(file.st_mode);
	int fd;

	if (!strcmp(path, "-") || (existed && is_stdout(&file)))
		return use_stdout();
	fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | (replaced ? 0 : O_CREAT), PRIVATE);
	if (fd < 0 || fstat(fd, &file))
		die("cannot write to %s: %m; choose another file with -o", path);
	if (replaced && !S_ISREG(file.st_mode))
		die("%s changed while it was being opened; choose another file with -o", path);
	if (isatty(fd))
		die_usage("a trace is binary, and %s is a terminal", path);
	if (S_ISREG(file.st_mode))
		fd = open_draft(fd, !existed && !file.st_size, owner);
	return (struct output){ path, fd };
}

void output_commit(struct output *output)
{
	if (pending.draft && rename(pending.draft, pending.final)) {
		cli_warn("cannot replace %s: %m; the trace is in %s", pending.final, pending.draft);
		output->name = g_steal_pointer(&pending.draft);
		return;
	}
	pending.created = false;
	g_clear_pointer(&pending.draft, g_free);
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
