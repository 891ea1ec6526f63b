// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/cli.h"
#include "cli/destination.h"
#include "cli/rights.h"

void destination_die(const char *path, const struct addrtrace_error *cause)
{
	die("cannot write to %s: %s; choose another file with -o%s", path, cause->message,
	    rights_advice(cause->code));
}

struct place destination_find(const char *path)
{
	struct addrtrace_error error;
	struct place place;

	if (place_find(&place, path, &error))
		destination_die(path, &error);
	return place;
}

void destination_refuse(const char *path)
{
	struct addrtrace_error error;

	addrtrace_fail(&error, errno, "%m");
	destination_die(path, &error);
}

void destination_make_private(int fd, const char *name)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    (status.st_mode & ALLPERMS) != PLACE_PRIVATE && fchmod(fd, PLACE_PRIVATE))
		cli_warn("cannot make %s private: %m", name);
}
