/* SPDX-License-Identifier: GPL-2.0 */
/* Files, as the kernel identifies them when it reports a mapping. */
#ifndef ADDRTRACE_FILE_IDENTITY_H
#define ADDRTRACE_FILE_IDENTITY_H

#include <sys/stat.h>

#include <addrtrace/trace.h>

static inline __u32 device_number(__u32 major, __u32 minor)
{
	return major << 20 | minor;
}

/* Whether @path, of which @status is the stat(), leads to that very file, and a regular one. */
bool file_is(const struct addrtrace_file *file, const char *path, const struct stat *status);

#endif
