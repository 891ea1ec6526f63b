// SPDX-License-Identifier: GPL-2.0
/* Other threads write the file. This one starts and ends them, and watches for the end. */
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <addrtrace/host.h>

#include "base/clocks.h"
#include "record/heap/preload.h"
#include "record/heap/tsc.h"
#include "record/kernel.h"
#include "record/recording.h"
#include "record/signals.h"

#define PROGRESS_INTERVAL (500 * NS_PER_MS)
/* How long the tool waits for the output, and for the command, before it says so. */
#define OUTPUT_PATIENCE_MS 2000
#define COMMAND_PATIENCE   (200 * NS_PER_MS)
#define NEVER		   G_MAXUINT64

static bool take_signal(const struct recording *recording)
{
	return signals_take(recording->sources[SOURCE_SIGNALS].fd, &recording->child);
}

/* A write that fails here fails again for the records, where it is reported. */
static void write_sideband(void *context, const struct addrtrace_sideband *entry)
{
	const struct recording *recording = context;

	addrtrace_writer_add_sideband(recording->writer, entry, NULL);
}

static const char *obstacle_to_heap(const struct recording *recording)
{
	if (!recording->request->command.argv ||
	    recording->config->target == ADDRTRACE_TARGET_PROCESS)
		return "nothing can be preloaded into a running program; "
		       "start it with 'addrtrace record --heap -- COMMAND'";
	if (!tsc_is_usable())
		return "allocations are timed by the TSC, "
		       "which the kernel has found unstable; see dmesg";
	return NULL;
}

static int prepare_heap(struct recording *recording, struct child_setup *command,
			struct addrtrace_error *error)
{
	const struct join_setup setup = { .only_command = !recording->config->target,
					  .write = write_sideband,
					  .context = recording };
	const char *obstacle = obstacle_to_heap(recording);

	if (obstacle) {
		recording->no_sites = g_strconcat("no allocation sites: ", obstacle, NULL);
		return 0;
	}
	return join_new(&recording->join, &setup, error) ?:
		       preload_set_up(command, join_invitation(recording->join), error);
}

static int prepare_command(struct recording *recording, const struct child_setup *command,
			   struct addrtrace_error *error)
{
	int err = child_prepare(&recording->child, command, recording->output->is_stdout, error);

	if (err)
		return err;
	recording->sources[SOURCE_CHILD_EXITS].fd = recording->child.exits;
	if (!recording->child.cannot_preload)
		return 0;
	join_finish(g_steal_pointer(&recording->join), NULL);
	recording->no_sites = g_strdup_printf(
		"no allocation sites: the command's user cannot read %s; install addrtrace for all users",
		command->preload);
	return 0;
}

/* The fork comes first, so that the command does not inherit the blocked signals. */
int recording_prepare(struct recording *recording, const struct recording_request *request,
		      struct addrtrace_config *config, struct output *output,
		      struct addrtrace_error *error)
{
	struct child_setup command = request->command;
	struct pollfd *sources = recording->sources;
	int err;

	*recording = (struct recording){ .request = request, .config = config, .output = output };
	for (int i = 0; i < SOURCE_COUNT; i++)
		sources[i] = (struct pollfd){ -1, POLLIN };
	err = request->heap ? prepare_heap(recording, &command, error) : 0;
	if (!err && command.argv)
		err = prepare_command(recording, &command, error);
	g_strfreev(command.variables);
	g_free(command.preload);
	if (err)
		return err;
	sources[SOURCE_SIGNALS].fd = signals_catch();
	if (sources[SOURCE_SIGNALS].fd < 0)
		return addrtrace_fail(error, errno, "cannot catch signals: %m");
	if (!config->target) {
		config->target = ADDRTRACE_TARGET_COMMAND;
		config->target_id = recording->child.pid;
	}
	if (request->delay_ns)
		config->flags |= ADDRTRACE_FLAG_PAUSED;
	return 0;
}

static int watch_target(struct recording *recording, struct addrtrace_error *error)
{
	pid_t pid = recording->config->target_id;
	int *fd = &recording->sources[SOURCE_PROCESS_EXIT].fd;

	if (recording->config->target != ADDRTRACE_TARGET_PROCESS)
		return 0;
	*fd = syscall(SYS_pidfd_open, pid, 0);
	return *fd < 0 ? addrtrace_fail(error, errno, "cannot follow process %d: %m", pid) : 0;
}

static int start_writing(struct recording *recording, struct addrtrace_error *error)
{
	const struct addrtrace_config *config = &recording->status.config;
	const struct recording_request *request = recording->request;
	struct addrtrace_machine *machine = addrtrace_machine_new(config);
	int err;

	err = addrtrace_writer_open(&recording->writer, recording->output->fd,
				    recording->output->name, machine, !request->no_compress, error);
	if (!err && config->flags & ADDRTRACE_FLAG_KERNEL)
		recording->kernel = kernel_names_new(recording->writer, machine->kernel_text,
						     recording->status.start_time);
	if (!err)
		err = keeper_start(&recording->keeper, &request->keep, recording->writer, error);
	if (!err)
		err = drain_start(&recording->drain, cpus_of(config->cpus), machine,
				  recording->writer, request->limits, recording->join, error);
	addrtrace_machine_free(machine);
	return err;
}

static void take_sideband(void *context, const struct addrtrace_sideband *entry)
{
	struct recording *recording = context;

	write_sideband(recording, entry);
	keeper_note(recording->keeper, entry);
	if (recording->join)
		join_note(recording->join, entry);
}

static void flush_sideband(void *context, __u64 time)
{
	struct recording *recording = context;

	if (recording->join)
		join_progress(recording->join, time);
	addrtrace_writer_flush(recording->writer, NULL);
}

static void say_no_sites(struct recording *recording)
{
	const struct addrtrace_sideband entry = { recording->status.start_time,
						  ADDRTRACE_SIDEBAND_HEAP,
						  .name = recording->no_sites };

	write_sideband(recording, &entry);
	recording->request->notify(NOTICE_NO_SITES, recording->no_sites);
}

/* Samples are of use without names, so what the kernel refuses does not end the recording. */
static int start_sideband(struct recording *recording, struct addrtrace_error *error)
{
	const struct addrtrace_watch watch = { sizeof(watch), recording->config, take_sideband,
					       flush_sideband, recording };
	int err = addrtrace_watcher_start(&recording->watcher, recording->session, &watch, error);
	const struct addrtrace_error *warning = err ? NULL :
						      addrtrace_watcher_warning(recording->watcher);

	if (warning)
		recording->request->notify(NOTICE_SIDEBAND_REFUSED, warning->message);
	return err;
}

int recording_start(struct recording *recording, struct addrtrace_session *session,
		    struct addrtrace_error *error)
{
	int err;

	recording->session = session;
	recording->began = clock_ns(CLOCK_MONOTONIC);
	err = watch_target(recording, error);
	if (!err)
		err = addrtrace_session_status(session, &recording->status, error);
	if (!err)
		err = start_writing(recording, error);
	if (!err)
		err = start_sideband(recording, error);
	if (err)
		return err;
	if (recording->no_sites)
		say_no_sites(recording);
	recording->sources[SOURCE_DRAIN].fd = drain_fd(recording->drain);
	recording->closed = eventfd(0, EFD_CLOEXEC);
	return recording->closed < 0 ? addrtrace_fail(error, errno, "cannot start writing: %m") : 0;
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
	const struct recording_request *request = recording->request;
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
	if (request->wait_all)
		request->notify(NOTICE_WAITING_FOR_ORPHANS, recording->orphans);
	return !request->wait_all;
}

static bool is_over(struct recording *recording)
{
	const struct pollfd *sources = recording->sources;

	return sources[SOURCE_PROCESS_EXIT].revents || sources[SOURCE_DRAIN].revents ||
	       (sources[SOURCE_SIGNALS].revents && take_signal(recording)) ||
	       (sources[SOURCE_CHILD_EXITS].revents && command_is_over(recording));
}

static void wait_for_end(struct recording *recording)
{
	const struct recording_request *request = recording->request;
	__u64 from = after(recording->began, request->delay_ns);
	__u64 until = request->duration_ns ? after(from, request->duration_ns) : NEVER;
	__u64 resume_at = request->delay_ns ? from : NEVER;
	__u64 show_at = request->progress ? recording->began + PROGRESS_INTERVAL : NEVER;

	for (;;) {
		__u64 now;

		poll(recording->sources, SOURCE_COUNT,
		     ms_until(MIN(show_at, MIN(resume_at, until))));
		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= until || is_over(recording))
			return;
		if (now >= resume_at) {
			if (session_is_live(recording))
				addrtrace_session_resume(recording->session, NULL);
			resume_at = NEVER;
		}
		if (now >= show_at) {
			request->progress(recording->session, now - recording->began,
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
	struct recording_outcome *outcome = &recording->outcome;
	int err;

	outcome->sideband_lost = addrtrace_watcher_stop(recording->watcher);
	err = drain_finish(recording->drain, &outcome->coverage, failure);
	if (recording->join) {
		recording->request->keep.rights.lower();
		join_finish(recording->join, &outcome->heap);
		recording->request->keep.rights.restore();
	}
	if (recording->kernel)
		kernel_names_finish(recording->kernel, &outcome->no_kernel_names);
	keeper_end_trace(recording->keeper);
	addrtrace_writer_flush(recording->writer, NULL);
	outcome->bytes = addrtrace_writer_size(recording->writer);
	addrtrace_writer_close(recording->writer, &recording->end, err ? NULL : failure);
	eventfd_write(recording->closed, 1);
	return NULL;
}

static bool is_prompt(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, OUTPUT_PATIENCE_MS) > 0;
}

/* Says what the wait is for. Returns false if the user gives up before @fd is readable. */
static bool wait_openly(const struct recording *recording, int fd, enum recording_notice notice,
			const char *text)
{
	struct pollfd sources[] = { { fd, POLLIN }, recording->sources[SOURCE_SIGNALS] };
	struct pollfd *awaited = &sources[0], *signals = &sources[1];

	/* Signals that came before the notice asked for the end, not for giving up the rest. */
	while (poll(signals, 1, 0) > 0)
		take_signal(recording);
	recording->request->notify(notice, text);
	TEMP_FAILURE_RETRY(poll(sources, G_N_ELEMENTS(sources), -1));
	if (!awaited->revents)
		take_signal(recording);
	return awaited->revents;
}

/* Returns false if the user has given up on an output that takes no more. */
static bool wait_until_closed(const struct recording *recording)
{
	do {
		if (is_prompt(recording->closed))
			return true;
	} while (!output_is_full(recording->output));
	return wait_openly(recording, recording->closed, NOTICE_WAITING_FOR_OUTPUT,
			   recording->output->name);
}

static void wait_until_kept(struct recording *recording)
{
	int done = keeper_fd(recording->keeper);

	if (is_prompt(done) ||
	    wait_openly(recording, done, NOTICE_WAITING_FOR_STORE, recording->request->keep.store))
		keeper_finish(recording->keeper, &recording->outcome.not_kept);
}

static int complete_file(struct recording *recording, struct addrtrace_error *error)
{
	GThread *closer = g_thread_new("closer", close_trace, recording);
	const char *name = recording->output->name;

	if (!wait_until_closed(recording))
		return addrtrace_fail(error, EINTR, "%s is not being read", name);
	g_thread_join(closer);
	*error = recording->failure;
	if (!output_close(recording->output) && !error->code)
		addrtrace_fail(error, errno, "cannot write to %s: %m", name);
	wait_until_kept(recording);
	return -error->code;
}

int recording_run(struct recording *recording, struct addrtrace_error *error)
{
	struct recording_outcome *outcome = &recording->outcome;

	wait_for_end(recording);
	outcome->output = recording->output->name;
	outcome->we_stopped = stop_session(recording);
	clocks_read(&recording->end);
	outcome->elapsed_ns = recording->end.monotonic - recording->began;
	return complete_file(recording, error);
}

/* The end of the trace is no reason to end the user's work. */
int recording_wait_for_command(struct recording *recording)
{
	const struct recording_request *request = recording->request;
	__u64 notify_at = clock_ns(CLOCK_MONOTONIC) + COMMAND_PATIENCE;
	struct pollfd *sources = recording->sources;
	struct child *child = &recording->child;

	while (child->pid) {
		poll(sources, SOURCE_CHILD_EXITS + 1, ms_until(notify_at));
		if (!ms_until(notify_at)) {
			request->notify(NOTICE_WAITING_FOR_COMMAND, request->command.argv[0]);
			notify_at = NEVER;
		}
		if (sources[SOURCE_SIGNALS].revents)
			take_signal(recording);
		child_reap(child);
	}
	return child->status;
}
