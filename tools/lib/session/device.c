// SPDX-License-Identifier: GPL-2.0
/* Opening a device file, and saying why not. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>

#include "lib/session/device.h"

#define DEVICE_DIRECTORY "/dev/addrtrace"

static const char *open_remedy(int code)
{
	switch (code) {
	case EACCES:
		return "use sudo, or have both CAP_PERFMON and access to " DEVICE_DIRECTORY "/*";
	case EPERM:
		return "sampling needs root or CAP_PERFMON, outside any user namespace";
	case ENOENT:
		return "in a container, pass " DEVICE_DIRECTORY " in from the host";
	case EBUSY:
		return "a stream takes one reader at a time, so end the other one";
	case EMFILE:
		return "each CPU takes a descriptor, so raise 'ulimit -n'";
	default:
		return "the kernel's log may say more";
	}
}

int device_open(const char *name, int flags, struct addrtrace_error *error)
{
	g_autofree char *path = g_build_filename(DEVICE_DIRECTORY, name, NULL);
	int fd = open(path, flags | O_CLOEXEC);
	int code = errno;

	if (fd < 0)
		return addrtrace_fail(error, code, "cannot open %s: %m; %s", path,
				      open_remedy(code));
	return fd;
}
