// SPDX-License-Identifier: GPL-2.0
/* One recording from start to finish. Other threads write the file; this one keeps order. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child.h"
#include "clocks.h"
#include "control/connect.h"
#include "control/settings.h"
#include "feedback.h"
#include "machine.h"
#include "output.h"
#include "recording.h"
#include "sideband/sideband.h"

#define PROGRESS_INTERVAL (500 * NS_PER_MS)
#define NEVER		  G_MAXUINT64

enum {
	SIGNALS,
	COMMAND_EXIT,
	PROCESS_EXIT,
	DRAIN,
	SOURCES
};

struct recording {
	const struct request *request;
	struct addrtrace_session *session;
	struct addrtrace_status status;
	struct output output;
	struct child child;
	struct writer *writer;
	struct drain *drain;
	struct sideband *sideband;
	struct pollfd sources[SOURCES];
	__u64 began;
};

static int catch_signals(void)
{
	struct sigaction hangup;
	sigset_t signals;
	int fd;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	/* Blocking it would undo nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		die("cannot catch signals: %m");
	return fd;
}

/*
 * Returns whether the trace should end. What is typed at the terminal reaches the command too, and
 * it is the command's to decide whether to go on. Anything else is passed on to it.
 */
static bool take_signal(const struct recording *recording)
{
	struct signalfd_siginfo signal;

	if (read(recording->sources[SIGNALS].fd, &signal, sizeof(signal)) != sizeof(signal))
		return false;
	if (!recording->child.pid)
		return true;
	if (signal.ssi_code == SI_KERNEL && signal.ssi_signo != SIGHUP)
		return false;
	kill(recording->child.pid, signal.ssi_signo);
	return true;
}

static int watch_exit(pid_t pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		die("cannot follow process %d: %m", pid);
	return fd;
}

static void start_session(struct recording *recording)
{
	const struct request *request = recording->request;
	struct addrtrace_config *config = settings_config();
	struct addrtrace_error error;

	if (!config->target) {
		config->target = ADDRTRACE_TARGET_COMMAND;
		config->target_id = recording->child.pid;
	}
	if (request->delay_ns)
		config->flags |= ADDRTRACE_FLAG_PAUSED;
	settings_start(recording->session);
	recording->began = clock_ns(CLOCK_MONOTONIC);
	if (config->target == ADDRTRACE_TARGET_PROCESS)
		recording->sources[PROCESS_EXIT].fd = watch_exit(config->target_id);
	if (addrtrace_session_status(recording->session, &recording->status, &error))
		die_error(&error);
}

static void start_writing(struct recording *recording)
{
	const struct addrtrace_config *config = &recording->status.config;
	const struct request *request = recording->request;
	struct addrtrace_machine machine;
	struct addrtrace_error error;
	struct cpus cpus;

	memcpy(cpus.bits, config->cpus, sizeof(cpus.bits));
	if (!cpus_count(&cpus))
		cpus_present(&cpus);
	machine_read(&machine, config);
	if (writer_open(&recording->writer, recording->output.fd, recording->output.name, &machine,
			!request->no_compress, &error) ||
	    drain_start(&recording->drain, &cpus, &machine, recording->writer, request->limits,
			&error))
		die_error(&error);
	machine_release(&machine);
	if (sideband_open(&recording->sideband, settings_config(), recording->status.start_time,
			  recording->writer, &error))
		cli_warn("%s", error.message);
	recording->sources[DRAIN].fd = drain_fd(recording->drain);
}

/* The fork comes before this process changes its limits and signals, and before its threads. */
static void begin(struct recording *recording)
{
	const struct request *request = recording->request;
	int status;

	for (int i = 0; i < SOURCES; i++)
		recording->sources[i] = (struct pollfd){ -1, POLLIN };
	recording->session = session_open_or_die(0);
	recording->output = output_open(request->path, &request->owner);
	if (request->command)
		child_prepare(&recording->child, request->command, &request->user,
			      recording->output.is_stdout);
	allow_descriptors();
	recording->sources[SIGNALS].fd = catch_signals();
	if (request->command)
		recording->sources[COMMAND_EXIT].fd = watch_exit(recording->child.pid);
	start_session(recording);
	start_writing(recording);
	status = request->command ? child_release(&recording->child) : 0;
	if (status)
		exit(status);
	output_commit();
}

/* Ours may have been stopped, and another started since. */
static bool session_is_live(const struct recording *recording)
{
	struct addrtrace_status now;

	return addrtrace_session_status(recording->session, &now, NULL) ||
	       (now.start_time == recording->status.start_time &&
		now.state != ADDRTRACE_SESSION_ENDED);
}

static __u64 after(__u64 time, __u64 interval)
{
	return interval < NEVER - time ? time + interval : NEVER;
}

static bool is_over(const struct recording *recording)
{
	const struct pollfd *sources = recording->sources;

	return sources[COMMAND_EXIT].revents || sources[PROCESS_EXIT].revents ||
	       sources[DRAIN].revents || (sources[SIGNALS].revents && take_signal(recording));
}

static void wait_for_end(struct recording *recording)
{
	const struct request *request = recording->request;
	__u64 from = after(recording->began, request->delay_ns);
	__u64 until = request->duration_ns ? after(from, request->duration_ns) : NEVER;
	__u64 resume_at = request->delay_ns ? from : NEVER;
	__u64 show_at = request->quiet || !isatty(STDERR_FILENO) ?
				NEVER :
				recording->began + PROGRESS_INTERVAL;

	for (;;) {
		__u64 now;

		poll(recording->sources, SOURCES, ms_until(MIN(show_at, MIN(resume_at, until))));
		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= until || is_over(recording))
			return;
		if (now >= resume_at) {
			if (session_is_live(recording))
				addrtrace_session_resume(recording->session, NULL);
			resume_at = NEVER;
		}
		if (now >= show_at) {
			progress_show(recording->session, now - recording->began,
				      writer_size(recording->writer));
			show_at = now + PROGRESS_INTERVAL;
		}
	}
}

static bool stop_session(struct recording *recording)
{
	bool stopped = session_is_live(recording) &&
		       !addrtrace_session_stop(recording->session, NULL);

	/* This ends the session even if it could not be stopped, so the readers will finish. */
	addrtrace_session_close(recording->session);
	return stopped;
}

/* Returns whether the trace is all that was asked for. */
static bool finish(struct recording *recording)
{
	struct tally tally = { .output = recording->output.name };
	struct addrtrace_error error, close_error;
	struct addrtrace_clocks end;
	int err;

	tally.we_stopped = stop_session(recording);
	clocks_read(&end);
	tally.elapsed_ns = end.monotonic - recording->began;
	tally.sideband_lost = sideband_close(recording->sideband);
	err = drain_finish(recording->drain, &tally.drained, &error);
	tally.bytes = writer_size(recording->writer);
	err = writer_close(recording->writer, &end, err ? &close_error : &error) ?: err;
	if (!output_close(&recording->output) && !err)
		err = addrtrace_fail(&error, errno, "cannot write to %s: %m", tally.output);
	progress_erase();
	if (err) {
		cli_warn("%s; the trace ends there", error.message);
		return false;
	}
	if (!recording->request->quiet)
		tally_print(&tally);
	return tally_warn(&tally, &recording->status.config);
}

/* The end of the trace is no reason to end the user's work. */
static int wait_for_command(struct recording *recording)
{
	struct pollfd *sources = recording->sources;
	const int patience_ms = 200;

	if (!poll(&sources[COMMAND_EXIT], 1, patience_ms) && !recording->request->quiet)
		cli_warn("the trace has ended; waiting for %s", recording->child.name);
	while (!sources[COMMAND_EXIT].revents) {
		if (poll(sources, COMMAND_EXIT + 1, -1) > 0 && sources[SIGNALS].revents)
			take_signal(recording);
	}
	return child_wait(&recording->child);
}

int record(const struct request *request)
{
	struct recording recording = { .request = request };
	bool complete;
	int status;

	begin(&recording);
	wait_for_end(&recording);
	complete = finish(&recording);
	status = request->command ? wait_for_command(&recording) : EXIT_SUCCESS;
	return status || complete ? status : EXIT_FAILURE;
}
