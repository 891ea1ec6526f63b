// SPDX-License-Identifier: GPL-2.0
/* One recording from start to finish. Other threads write the file; this one keeps order. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/child.h"
#include "base/clocks.h"
#include <addrtrace/host.h>
#include "cli/control/connect.h"
#include "cli/control/settings.h"
#include "cli/control/feedback.h"
#include "record/output.h"
#include "record/recording.h"
#include "record/sideband/sideband.h"
#include "record/signals.h"

#define PROGRESS_INTERVAL (500 * NS_PER_MS)
/* How long the tool waits for the output, and for the command, before it says so. */
#define OUTPUT_PATIENCE_MS 2000
#define COMMAND_PATIENCE   (200 * NS_PER_MS)
#define NEVER		   G_MAXUINT64

enum {
	SIGNALS,
	CHILD_EXITS,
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
	char *orphans; /* in words: those that were running when the command ended */
	struct addrtrace_writer *writer;
	struct drain *drain;
	struct sideband *sideband;
	struct pollfd sources[SOURCES];
	__u64 began;

	/* The closing thread's, until it has made @closed readable. */
	int closed;
	struct addrtrace_clocks end;
	struct tally tally;
	struct addrtrace_error failure;
};

static bool take_signal(const struct recording *recording)
{
	return signals_take(recording->sources[SIGNALS].fd, &recording->child);
}

/* If standard error is closed, the trace must not take its number, and with it the messages. */
static void reserve_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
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
	struct addrtrace_machine *machine = addrtrace_machine_new(config);
	struct addrtrace_error error;
	struct cpus cpus;

	memcpy(cpus.bits, config->cpus, sizeof(cpus.bits));
	if (addrtrace_writer_open(&recording->writer, recording->output.fd, recording->output.name,
				  machine, !request->no_compress, &error) ||
	    drain_start(&recording->drain, &cpus, machine, recording->writer, request->limits,
			&error))
		die_error(&error);
	addrtrace_machine_free(machine);
	if (sideband_open(&recording->sideband, recording->session, settings_config(),
			  recording->status.start_time, recording->writer, &error))
		cli_warn("%s", error.message);
	recording->sources[DRAIN].fd = drain_fd(recording->drain);
	recording->closed = eventfd(0, EFD_CLOEXEC);
	if (recording->closed < 0)
		die("cannot start writing: %m");
}

/* The fork comes before this process changes its signals, and before its threads. */
static void begin(struct recording *recording)
{
	const struct request *request = recording->request;
	int status;

	for (int i = 0; i < SOURCES; i++)
		recording->sources[i] = (struct pollfd){ -1, POLLIN };
	reserve_standard_descriptors();
	recording->session = session_open_or_die(0);
	recording->output = output_open(request->path);
	if (request->command)
		child_prepare(&recording->child, request->command, &request->user,
			      recording->output.is_stdout);
	recording->sources[SIGNALS].fd = signals_catch();
	if (request->command)
		recording->sources[CHILD_EXITS].fd = recording->child.exits;
	start_session(recording);
	start_writing(recording);
	status = request->command ? child_release(&recording->child) : 0;
	if (status)
		exit(status);
	output_commit(&recording->output);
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

/* A daemon may run for ever, so it is waited for only on request. */
static bool command_is_over(struct recording *recording)
{
	const struct request *request = recording->request;
	g_autofree char *orphans = NULL;

	child_reap(&recording->child);
	if (recording->child.pid)
		return false;
	orphans = child_orphans(&recording->child);
	if (!orphans)
		return true;
	if (recording->orphans)
		return false;
	recording->orphans = g_steal_pointer(&orphans);
	if (request->wait_all && !request->quiet) {
		progress_erase();
		cli_warn("%s has ended; tracing goes on for %s; Ctrl-C ends it",
			 recording->child.name, recording->orphans);
	}
	return !request->wait_all;
}

static bool is_over(struct recording *recording)
{
	const struct pollfd *sources = recording->sources;

	return sources[PROCESS_EXIT].revents || sources[DRAIN].revents ||
	       (sources[SIGNALS].revents && take_signal(recording)) ||
	       (sources[CHILD_EXITS].revents && command_is_over(recording));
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
				      drain_bytes(recording->drain));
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

/* In a thread of its own, because every step may block on a pipe that nobody reads. */
static void *close_trace(void *context)
{
	struct recording *recording = context;
	struct addrtrace_error *failure = &recording->failure;
	struct tally *tally = &recording->tally;
	int err;

	tally->sideband_lost = sideband_close(recording->sideband);
	err = drain_finish(recording->drain, &tally->coverage, failure);
	tally->bytes = addrtrace_writer_size(recording->writer);
	addrtrace_writer_close(recording->writer, &recording->end, err ? NULL : failure);
	eventfd_write(recording->closed, 1);
	return NULL;
}

/* Returns false if the user has given up on an output that takes no more. */
static bool wait_until_closed(const struct recording *recording)
{
	struct pollfd sources[] = { { recording->closed, POLLIN }, recording->sources[SIGNALS] };
	struct pollfd *closed = &sources[0], *signals = &sources[1];

	do {
		if (poll(closed, 1, OUTPUT_PATIENCE_MS) > 0)
			return true;
	} while (!output_is_full(&recording->output));
	/* The signals so far asked for a complete trace. */
	while (poll(signals, 1, 0) > 0)
		take_signal(recording);
	progress_erase();
	cli_warn("waiting for %s to be read; Ctrl-C gives up the rest of the trace",
		 recording->output.name);
	TEMP_FAILURE_RETRY(poll(sources, G_N_ELEMENTS(sources), -1));
	if (!closed->revents)
		take_signal(recording);
	return closed->revents;
}

static int complete_file(struct recording *recording, struct addrtrace_error *error)
{
	GThread *closer = g_thread_new("closer", close_trace, recording);
	const char *name = recording->output.name;

	if (!wait_until_closed(recording))
		return addrtrace_fail(error, EINTR, "%s is not being read", name);
	g_thread_join(closer);
	*error = recording->failure;
	if (!output_close(&recording->output) && !error->code)
		return addrtrace_fail(error, errno, "cannot write to %s: %m", name);
	return -error->code;
}

/* Returns whether the trace is all that was asked for. */
static bool finish(struct recording *recording)
{
	struct tally *tally = &recording->tally;
	struct addrtrace_error error;
	int err;

	tally->output = recording->output.name;
	tally->we_stopped = stop_session(recording);
	clocks_read(&recording->end);
	tally->elapsed_ns = recording->end.monotonic - recording->began;
	err = complete_file(recording, &error);
	progress_erase();
	if (err) {
		cli_warn("%s; the trace ends there", error.message);
		return false;
	}
	if (!recording->request->quiet)
		tally_print(tally);
	return tally_warn(tally, &recording->status.config);
}

static void warn_of_orphans(const struct recording *recording)
{
	if (recording->orphans && !recording->request->wait_all)
		cli_warn("the trace ended with %s, which left running: %s; "
			 "'addrtrace record --wait-all' traces until every descendant has ended",
			 recording->child.name, recording->orphans);
}

/* The end of the trace is no reason to end the user's work. */
static int wait_for_command(struct recording *recording)
{
	__u64 say_at = recording->request->quiet ? NEVER :
						   clock_ns(CLOCK_MONOTONIC) + COMMAND_PATIENCE;
	struct pollfd *sources = recording->sources;
	struct child *child = &recording->child;

	while (child->pid) {
		poll(sources, CHILD_EXITS + 1, ms_until(say_at));
		if (!ms_until(say_at)) {
			cli_warn("the trace has ended; waiting for %s", child->name);
			say_at = NEVER;
		}
		if (sources[SIGNALS].revents)
			take_signal(recording);
		child_reap(child);
	}
	return child->status;
}

int record(const struct request *request)
{
	/* A closing thread that was given up on outlives this call. */
	static struct recording recording;
	bool complete;
	int status;

	recording.request = request;
	begin(&recording);
	wait_for_end(&recording);
	complete = finish(&recording);
	warn_of_orphans(&recording);
	status = request->command ? wait_for_command(&recording) : EXIT_SUCCESS;
	return status || complete ? status : EXIT_FAILURE;
}
