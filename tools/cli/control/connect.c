// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/cli.h"
#include "cli/control/connect.h"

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
