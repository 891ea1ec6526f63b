// SPDX-License-Identifier: GPL-2.0
#include "heap/seccomp.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The file has no bound on its size, and the stack may be small. Returns INT_MAX on failure. */
static int read_filters(int fd)
{
	const char *const line = HEAP_FILTERS_LINE, *wanted = line;
	char text[256];
	int count = 0;

	for (long size; (size = syscall(SYS_read, fd, text, sizeof(text))) > 0;) {
		for (long i = 0; i < size; i++) {
			if (!*wanted && text[i] == '\n')
				return count;
			if (!*wanted)
				count = count * 10 + text[i] - '0';
			else
				wanted = text[i] == *wanted ? wanted + 1 :
							      line + (text[i] == *line);
		}
	}
	return INT_MAX;
}

static int count_filters(void)
{
	int fd = syscall(SYS_openat, AT_FDCWD, HEAP_STATUS_FILE, O_RDONLY | O_CLOEXEC), count;

	if (fd < 0)
		return INT_MAX;
	count = read_filters(fd);
	syscall(SYS_close, fd);
	return count;
}

/*
 * Counting takes calls that a new filter may forbid. A program without CAP_SYS_ADMIN must set
 * no_new_privs before it adds one, and most others do too, so that is taken as the sign of one.
 */
static bool has_given_up_privileges(void)
{
	static long at_start = -1;
	long now = syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L);

	if (at_start < 0)
		at_start = now;
	return now != at_start;
}

bool seccomp_is_stricter(const struct heap_invitation *recorder)
{
	long mode = syscall(SYS_prctl, PR_GET_SECCOMP, 0L, 0L, 0L, 0L);

	if (!mode || mode != recorder->seccomp - '0')
		return mode && (mode > 0 || errno != EINVAL);
	return has_given_up_privileges() ||
	       (recorder->filters > '0' && count_filters() > recorder->filters - '0');
}
