// SPDX-License-Identifier: GPL-2.0
/* pause, resume and stop: they act on the current session, whoever started it. */
#include <errno.h>

#include "current.h"
#include "settings.h"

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

static int change(int (*call)(struct addrtrace_session *, struct addrtrace_error *))
{
	struct addrtrace_session *session = current_session();
	struct addrtrace_error error;

	if (call(session, &error))
		die_error(&error);
	addrtrace_session_close(session);
	return EXIT_SUCCESS;
}

static int run_pause(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	return change(addrtrace_session_pause);
}

static int run_resume(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	return change(addrtrace_session_resume);
}

static int run_stop(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	return change(addrtrace_session_stop);
}

COMMAND(pause) = {
	.name = "pause",
	.rank = RANK_PAUSE,
	.summary = "Take no samples for now",
	.details = "The streams stay open and show the pause. This works on a recording too.",
	.example = "addrtrace pause",
	.run = run_pause,
};

COMMAND(resume) = {
	.name = "resume",
	.rank = RANK_RESUME,
	.summary = "Take samples again after a pause",
	.example = "addrtrace resume",
	.run = run_resume,
};

COMMAND(stop) = {
	.name = "stop",
	.rank = RANK_STOP,
	.summary = "End the session",
	.details = "Readers get what is left, the totals and then end of file. A recording "
		   "completes its file.",
	.example = "addrtrace stop",
	.run = run_stop,
};
