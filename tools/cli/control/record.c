// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/control/settings.h"
#include "record/recording.h"

static struct request request = { .path = DEFAULT_TRACE };

static const char *parse_delay(const char *text, void *target)
{
	const char *problem = parse_duration(text, target);

	/* Every unit of time holds one of these letters, and no number does. */
	if (!problem && *(__u64 *)target && !strpbrk(text, "smhSMH"))
		return "add a unit, s or ms: perf would take a bare number for milliseconds";
	return problem;
}

static const char *parse_lasting(const char *text, void *target)
{
	return parse_duration(text, target) ?: *(__u64 *)target ? NULL : "it must be above zero";
}

static int run_record(int argc, char **argv)
{
	struct addrtrace_config *config = settings_config();

	if (!argc && !config->target && !option_given("cpu"))
		die_usage("say what to sample: -- COMMAND, -p PID, -G CGROUP or -a");
	if (!argc && request.user.name)
		die_usage("--user says who runs a command, and there is none");
	if (!argc && request.wait_all)
		die_usage("--wait-all waits for a command's descendants, and there is no command");
	if (request.delay_ns && option_given("paused"))
		die_usage("--delay and --paused both say when to begin: give one");
	if (request.duration_ns && option_given("paused"))
		die_usage(
			"--duration would run out while --paused waits: use --delay, or end with 'addrtrace stop'");
	if (!argc && !config->target)
		config->target = ADDRTRACE_TARGET_ALL;
	request.command = argc ? argv : NULL;
	if (argc && !request.user.name) {
		account_of_sudo_caller(&request.user);
		if (request.user.name && !request.quiet)
			cli_warn("running %s as %s, who called sudo; '--user root' would keep root",
				 argv[0], request.user.name);
	}
	return record(&request);
}

static const struct cli_option options[] = {
	{ "output", 'o', "FILE", parse_text, &request.path,
	  "Where to write (default " DEFAULT_TRACE "); - is standard output" },
	{ "delay", 0, "TIME", parse_delay, &request.delay_ns, "Begin to sample after this long" },
	{ "duration", 0, "TIME", parse_lasting, &request.duration_ns, "Sample for this long" },
	{ "max-samples", 0, "COUNT", parse_positive, &request.limits.samples,
	  "Keep exactly the first so many samples" },
	{ "max-size", 0, "SIZE", parse_size, &request.limits.bytes,
	  "Stop once the file is this large; samples already taken are still written" },
	{ "wait-all", 0, NULL, parse_flag, &request.wait_all,
	  "Go on until the command's descendants have ended too, as for a daemon" },
	{ "no-compress", 0, NULL, parse_flag, &request.no_compress, "Write without zstd" },
	{ "user", 0, "USER", parse_account, &request.user,
	  "Run the command as this user (default: whoever called sudo)" },
	{ "quiet", 'q', NULL, parse_flag, &request.quiet, "Print warnings and errors only" },
	{},
};

COMMAND(record) = {
	.name = "record",
	.rank = RANK_RECORD,
	.operands = "[-- COMMAND [ARGUMENT...]]",
	.summary = "Sample a command, a process, a cgroup or the machine into a file",
	.details =
		"Samples COMMAND with all its threads and children, and exits as it did. With -a, "
		"-p or -G, a command only says for how long. The trace also ends at a limit, "
		"at Ctrl-C, at 'addrtrace stop', or when the process of -p does; a command that "
		"is still running is then waited for.\n"
		"The file is private to you. Under sudo it is written with your rights, not "
		"root's. An earlier one is replaced only once the recording is under way.",
	.example = "addrtrace record -- xz -1c /bin/bash >/dev/null\n"
		   "addrtrace record -e l3-miss -a --duration 2s -o misses.data",
	.options = { settings_options, options },
	.runs_command = true,
	.run = run_record,
};
