// SPDX-License-Identifier: GPL-2.0
#include "cli/commands.h"
#include "cli/control/connect.h"
#include "cli/control/settings.h"

static int run_start(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	struct addrtrace_config *config = settings_config();
	struct addrtrace_session *session;

	if (!config->target && !option_given("cpu"))
		die_usage("say what to sample: -a, -p PID or -G CGROUP");
	config->target = config->target ?: ADDRTRACE_TARGET_ALL;
	session = session_open_or_die(ADDRTRACE_OPEN_NETLINK);
	settings_start(session);
	addrtrace_session_close(session);
	return EXIT_SUCCESS;
}

const struct command start_command = {
	.name = "start",
	.summary = "Start a session for cat, or for a program that reads the devices",
	.details =
		"The session lasts until 'addrtrace stop'. Each CPU's records wait in "
		"/dev/addrtrace/cpuN; what does not fit is counted as lost. These streams hold no "
		"mappings or names, so use 'addrtrace record' for reports by function or variable.",
	.example = "addrtrace start -a -C 0\n"
		   "cat /dev/addrtrace/cpu0 > cpu0.bin &\n"
		   "sleep 1; addrtrace stop; wait\n"
		   "addrtrace dump cpu0.bin",
	.options = { settings_options },
	.privileged = true,
	.run = run_start,
};
