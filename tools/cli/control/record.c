// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/store.h"
#include "cli/commands.h"
#include "cli/control/connect.h"
#include "cli/control/feedback.h"
#include "cli/control/settings.h"
#include "cli/descriptors.h"
#include "cli/destination.h"
#include "cli/rights.h"
#include "record/recording.h"
#include "record/store.h"

static struct recording_request request = {
	.keep = { .store_size = DEFAULT_STORE_SIZE, .rights = { rights_lower, rights_restore } },
};

static const char *path = DEFAULT_TRACE;
static bool quiet, no_store;

static struct output output;
static struct recording recording;

static void discard_output(void)
{
	if (!output.draft)
		return;
	rights_lower();
	output_discard(&output);
	rights_restore();
}

/* Exiting before the commit undoes this. */
static void open_output(void)
{
	struct addrtrace_error error;

	atexit(discard_output);
	rights_lower();
	if (output_open(&output, path, &error)) {
		if (output.is_stdout)
			die("cannot write to standard output: %s", error.message);
		destination_die(path, &error);
	}
	if (isatty(output.fd) && output.is_stdout)
		die_usage("a trace is binary: send standard output to a file or a pipe");
	if (isatty(output.fd))
		die_usage("a trace is binary, and %s is a terminal", path);
	destination_make_private(output.fd, output.is_stdout ? "standard output's file" : path);
	rights_restore();
}

static void commit_output(void)
{
	int err;

	if (!output.draft)
		return;
	rights_lower();
	err = output_commit(&output);
	rights_restore();
	if (err)
		cli_warn("cannot replace %s: %s; the trace is in %s", output.place.path,
			 g_strerror(-err), output.name);
}

static void release_command(const char *name)
{
	int err = child_release(&recording.child);

	if (!err)
		return;
	if (err == -ESRCH)
		cli_warn("%s was killed before it could run", name);
	else
		cli_warn("cannot run %s: %s", name, g_strerror(-err));
	exit(recording.child.status);
}

static void print_notice(enum recording_notice notice, const char *text)
{
	progress_erase();
	switch (notice) {
	case NOTICE_SIDEBAND_REFUSED:
	case NOTICE_NO_SITES:
		cli_warn("%s", text);
		break;
	case NOTICE_WAITING_FOR_ORPHANS:
		if (!quiet)
			cli_warn("%s has ended; tracing goes on for %s; Ctrl-C ends it",
				 request.command.argv[0], text);
		break;
	case NOTICE_WAITING_FOR_OUTPUT:
		cli_warn("waiting for %s to be read; Ctrl-C gives up the rest of the trace", text);
		break;
	case NOTICE_WAITING_FOR_STORE:
		if (!quiet)
			cli_warn("the trace is complete; %s %s; Ctrl-C gives that up",
				 text ? "copying its binaries to" : "waiting for",
				 text ?: "a JIT map");
		break;
	case NOTICE_WAITING_FOR_COMMAND:
		if (!quiet)
			cli_warn("the trace has ended; waiting for %s", text);
		break;
	}
}

static void start_recording(void)
{
	struct addrtrace_session *session;
	struct addrtrace_error error;

	descriptors_reserve_standard();
	session = session_open_or_die(0);
	open_output();
	request.keep.store = no_store ? NULL : store_directory(rights_home());
	request.notify = print_notice;
	request.progress = !quiet && isatty(STDERR_FILENO) ? progress_show : NULL;
	if (recording_prepare(&recording, &request, settings_config(), &output, &error))
		die("%s", error.message);
	/* This is slow, and must not come out of the session. The watcher reports a failure. */
	addrtrace_session_watch_remaps(session, &(__u32){ 0 }, NULL);
	settings_start(session);
	if (recording_start(&recording, session, &error))
		die_error(&error);
	if (request.command.argv)
		release_command(request.command.argv[0]);
	commit_output();
}

static void warn_of_names(const struct addrtrace_error *problem)
{
	if (problem->code)
		cli_warn("%s%s", problem->message, rights_advice(problem->code));
}

/* Returns whether the trace is all that was asked for. */
static bool finish_recording(void)
{
	struct addrtrace_error error;
	int err = recording_run(&recording, &error);

	progress_erase();
	if (err) {
		cli_warn("%s; the trace ends there", error.message);
		return false;
	}
	if (!quiet)
		outcome_print(&recording.outcome);
	warn_of_names(&recording.outcome.no_kernel_names);
	warn_of_names(&recording.outcome.not_kept.jit);
	warn_of_names(&recording.outcome.not_kept.store);
	return outcome_warn(&recording.outcome, &recording.status.config);
}

static void check_options(bool has_command)
{
	if (!has_command && !settings_config()->target && !option_given("cpu"))
		die_usage("say what to sample: -- COMMAND, -p PID, -G CGROUP or -a");
	if (!has_command && request.command.user.name)
		die_usage("--user says who runs a command, and there is none");
	if (!has_command && request.wait_all)
		die_usage("--wait-all waits for a command's descendants, and there is no command");
	if (request.delay_ns && option_given("paused"))
		die_usage("--delay and --paused both say when to begin: give one");
	if (request.duration_ns && option_given("paused"))
		die_usage(
			"--duration would run out while --paused waits: use --delay, or end with 'addrtrace stop'");
}

static void set_up_command(struct child_setup *command, char **argv)
{
	command->argv = argv;
	command->descriptors = descriptors_inherited_limit();
	if (command->user.name)
		return;
	account_of_sudo_caller(&command->user);
	if (command->user.name && !quiet)
		cli_warn("running %s as %s, who called sudo; '--user root' would keep root",
			 argv[0], command->user.name);
}

static int run_record(int argc, char **argv)
{
	struct addrtrace_config *config = settings_config();
	bool complete;

	check_options(argc);
	if (argc)
		set_up_command(&request.command, argv);
	else if (!config->target)
		config->target = ADDRTRACE_TARGET_ALL;
	start_recording();
	complete = finish_recording();
	if (recording.orphans && !request.wait_all)
		cli_warn("the trace ended with %s, which left running: %s; "
			 "'addrtrace record --wait-all' traces until every descendant has ended",
			 argv[0], recording.orphans);
	return recording_wait_for_command(&recording) ?: complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const char *parse_user(const char *text, void *target)
{
	struct account *account = target;

	if (!account_find(account, text))
		return "no such user";
	if (getuid() && account->uid != getuid())
		return "only root can run a command as another user";
	return NULL;
}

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

static const struct cli_option options[] = {
	{ "output", 'o', "FILE", parse_text, &path,
	  "Where to write (default " DEFAULT_TRACE "); - is standard output" },
	{ "delay", 0, "TIME", parse_delay, &request.delay_ns, "Begin to sample after this long" },
	{ "duration", 0, "TIME", parse_lasting, &request.duration_ns, "Sample for this long" },
	{ "max-samples", 0, "COUNT", parse_positive, &request.limits.samples,
	  "Keep exactly the first so many samples" },
	{ "max-size", 0, "SIZE", parse_size, &request.limits.bytes,
	  "Stop once the file is this large; samples already taken are still written" },
	{ "heap", 0, NULL, parse_flag, &request.heap,
	  "Also log the command's allocations, so that samples name heap objects" },
	{ "wait-all", 0, NULL, parse_flag, &request.wait_all,
	  "Go on until the command's descendants have ended too, as for a daemon" },
	{ "no-compress", 0, NULL, parse_flag, &request.no_compress, "Write without zstd" },
	{ "store-size", 0, "SIZE", parse_size, &request.keep.store_size,
	  "Keep the store of traced binaries within this size (default 2G)" },
	{ "no-store", 0, NULL, parse_flag, &no_store, "Keep no copies of the traced binaries" },
	{ "user", 0, "USER", parse_user, &request.command.user,
	  "Run the command as this user (default: whoever called sudo)" },
	{ "quiet", 'q', NULL, parse_flag, &quiet, "Print warnings and errors only" },
	{},
};

const struct command record_command = {
	.name = "record",
	.operands = "[-- COMMAND [ARGUMENT...]]",
	.summary = "Sample a command, a process, a cgroup or the machine into a file",
	.details =
		"Samples COMMAND with all its threads and children, and exits as it did. With -a, "
		"-p or -G, a command only says for how long. The trace also ends at a limit, "
		"at Ctrl-C, at 'addrtrace stop', or when the process of -p does; a command that "
		"is still running is then waited for.\n"
		"The file is private to you. Under sudo it is written with your rights, not "
		"root's. An earlier one is replaced only once the recording is under way.\n"
		"The traced binaries are copied to ~/.cache/addrtrace/binaries, or to "
		"$" STORE_VARIABLE ", so that the trace keeps its names after a rebuild.",
	.example = "addrtrace record -- xz -1c /bin/bash >/dev/null\n"
		   "addrtrace record -e l3-miss -a --duration 2s -o misses.data",
	.options = { settings_options, options },
	.runs_command = true,
	.privileged = true,
	.run = run_record,
};
