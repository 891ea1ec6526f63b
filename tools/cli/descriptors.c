// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "base/cpus.h"
#include "cli/descriptors.h"

#define DESCRIPTORS_PER_CPU 4 /* its stream, two for sideband, and at worst a reader of its own */
#define OTHER_DESCRIPTORS   64

static struct rlimit inherited;

/* Root may raise the hard limit too. Others get as much as that allows. */
void descriptors_raise_limit(void)
{
	struct cpus present;
	rlim_t needed, hard;

	cpus_present(&present);
	needed = cpus_count(&present) * DESCRIPTORS_PER_CPU + OTHER_DESCRIPTORS;
	getrlimit(RLIMIT_NOFILE, &inherited);
	hard = inherited.rlim_max;
	if (hard >= needed || setrlimit(RLIMIT_NOFILE, &(struct rlimit){ needed, needed }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ hard, hard });
}

struct rlimit descriptors_inherited_limit(void)
{
	return inherited;
}

void descriptors_reserve_standard(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}
