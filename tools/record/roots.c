// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "record/roots.h"

int open_process(__u32 number)
{
	g_autofree char *path = g_strdup_printf("/proc/%u", number);

	return open(path, O_PATH | O_CLOEXEC);
}

int open_entry(int process, const char *name)
{
	errno = ENOENT;
	return process < 0 ? -1 : openat(process, name, O_PATH | O_CLOEXEC);
}

int open_own_root(void)
{
	return open("/", O_PATH | O_CLOEXEC);
}

int open_in_root(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	errno = ENOENT;
	return root < 0 ? -1 : syscall(SYS_openat2, root, path, &how, sizeof(how));
}

/* Opening a device can block or have effects. So can reading /proc, whose files seem empty. */
int reopen_regular(int fd)
{
	char path[sizeof("/proc/self/fd/2147483647")];
	int opened = -1, code = ENOENT;
	struct stat status;

	if (fd < 0)
		return -1;
	g_snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size) {
		opened = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
		code = errno;
	}
	close(fd);
	errno = code;
	return opened;
}
