/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_RECORDING_H
#define ADDRTRACE_RECORDING_H

#include "record/account.h"
#include "record/drain.h"

/* What record was asked for, beyond the session's settings. */
struct request {
	const char *path;
	char **command; /* or NULL */
	struct account user; /* who runs the command */
	__u64 delay_ns;
	__u64 duration_ns; /* 0 for no limit */
	struct drain_limits limits;
	bool wait_all; /* for the command's descendants too */
	bool no_compress;
	bool quiet;
};

/* Returns the tool's exit status. */
int record(const struct request *request);

#endif
