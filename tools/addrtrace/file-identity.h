/* SPDX-License-Identifier: GPL-2.0 */
/* Files, as the kernel identifies them when it reports a mapping. */
#ifndef ADDRTRACE_FILE_IDENTITY_H
#define ADDRTRACE_FILE_IDENTITY_H

#include "trace.h"

static inline __u32 device_number(__u32 major, __u32 minor)
{
	return major << 20 | minor;
}

#endif
