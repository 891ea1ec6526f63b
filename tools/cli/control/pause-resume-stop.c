// SPDX-License-Identifier: GPL-2.0
/* These act on the current session, whoever started it. */
#include "cli/commands.h"
#include "cli/control/connect.h"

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

const struct command pause_command = {
	.name = "pause",
	.summary = "Take no samples for now",
	.details = "The streams stay open and show the pause. This works on a recording too.",
	.example = "addrtrace pause",
	.privileged = true,
	.run = run_pause,
};

const struct command resume_command = {
	.name = "resume",
	.summary = "Take samples again after a pause",
	.example = "addrtrace resume",
	.privileged = true,
	.run = run_resume,
};

const struct command stop_command = {
	.name = "stop",
	.summary = "End the session",
	.details = "Readers get what is left, the totals and then end of file. A recording "
		   "completes its file.",
	.example = "addrtrace stop",
	.privileged = true,
	.run = run_stop,
};
