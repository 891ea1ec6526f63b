// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/resource.h>

#include "cli.h"
#include "connect.h"
#include "cpus.h"

#define DESCRIPTORS_PER_CPU 3 /* its stream, its sideband, and at worst a reader of its own */
#define OTHER_DESCRIPTORS   64

struct addrtrace_session *session_open_or_die(unsigned int flags)
{
	struct addrtrace_session *session;
	struct addrtrace_error error;

	if (addrtrace_session_open(&session, flags, &error))
		die_error(&error);
	return session;
}

struct addrtrace_session *current_session(void)
{
	struct addrtrace_session *session;
	struct addrtrace_error error;
	int err = addrtrace_session_open(&session, ADDRTRACE_OPEN_NO_LOAD | ADDRTRACE_OPEN_NETLINK,
					 &error);

	/* In another network namespace, the device may still be there. */
	if (err == -ENETUNREACH)
		return session_open_or_die(ADDRTRACE_OPEN_NO_LOAD);
	if (err)
		die_error(&error);
	return session;
}

/* Root may raise the hard limit too. Others get as much as that allows. */
void allow_descriptors(void)
{
	struct rlimit limit, needed;
	struct cpus present;

	cpus_present(&present);
	needed.rlim_cur = cpus_count(&present) * DESCRIPTORS_PER_CPU + OTHER_DESCRIPTORS;
	needed.rlim_max = needed.rlim_cur;
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	if (limit.rlim_max >= needed.rlim_max || setrlimit(RLIMIT_NOFILE, &needed))
		setrlimit(RLIMIT_NOFILE, &limit);
}
