// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/cli.h"
#include "cli/destination.h"
#include "cli/rights.h"

static G_GNUC_NORETURN void refuse(const char *path, const char *cause, int code)
{
	die("cannot write to %s: %s; choose another file with -o%s", path, cause,
	    rights_advice(code));
}

struct place destination_find(const char *path)
{
	struct addrtrace_error error;
	struct place place;

	if (place_find(&place, path, &error))
		refuse(path, error.message, error.code);
	return place;
}

void destination_refuse(const char *path)
{
	int code = errno;

	refuse(path, g_strerror(code), code);
}

void destination_make_private(int fd, const char *name)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    (status.st_mode & ALLPERMS) != PLACE_PRIVATE && fchmod(fd, PLACE_PRIVATE))
		cli_warn("cannot make %s private: %m", name);
}
