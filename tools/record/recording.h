/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One recording from start to finish. The caller takes these steps, in the main thread:
 *
 *	recording_prepare()
 *	addrtrace_session_start()
 *	recording_start()
 *	child_release(), if there is a command
 *	output_commit()
 *	recording_run()
 *	recording_wait_for_command()
 *
 * A recording takes over the process's signals and children, so a process makes only one. If a step
 * before recording_run() fails, nothing is undone: the caller discards the output and exits.
 */
#ifndef ADDRTRACE_RECORDING_H
#define ADDRTRACE_RECORDING_H

#include <poll.h>

#include <addrtrace/watcher.h>

#include "record/child.h"
#include "record/drain.h"
#include "record/keeper.h"
#include "record/output.h"

/* What a user may want to hear of at once. Each comes at most once, with the text that is named. */
enum recording_notice {
	NOTICE_SIDEBAND_REFUSED, /* the cause and the remedy */
	NOTICE_NO_SITES, /* likewise */
	NOTICE_WAITING_FOR_ORPHANS, /* which they are */
	NOTICE_WAITING_FOR_OUTPUT, /* its name; the next signal gives up the rest of the trace */
	NOTICE_WAITING_FOR_STORE, /* its path, or NULL; the next signal gives up the copies */
	NOTICE_WAITING_FOR_COMMAND, /* its name; the trace has ended */
};

/* What is asked for, beyond the session's settings. */
struct recording_request {
	struct child_setup command; /* its argv is NULL if there is none */
	__u64 delay_ns;
	__u64 duration_ns; /* 0 for no limit */
	struct drain_limits limits;
	bool wait_all; /* for the command's descendants too */
	bool no_compress;
	bool heap;
	struct keeper_setup keep;
	void (*notify)(enum recording_notice notice, const char *text);
	/* Called twice a second, unless it is NULL. */
	void (*progress)(struct addrtrace_session *session, __u64 elapsed_ns, __u64 bytes);
};

struct recording_outcome {
	struct coverage coverage;
	const char *output;
	__u64 bytes;
	__u64 elapsed_ns;
	__u64 sideband_lost;
	struct join_outcome heap;
	struct addrtrace_error no_kernel_names; /* why, unless its code is 0 */
	struct keeper_problems not_kept;
	bool we_stopped; /* and not someone else */
};

enum recording_source {
	SOURCE_SIGNALS,
	SOURCE_CHILD_EXITS,
	SOURCE_PROCESS_EXIT,
	SOURCE_DRAIN,
	SOURCE_COUNT
};

/* It must last until the process ends, because a thread that is stuck on the output may use it. */
struct recording {
	struct child child;
	struct addrtrace_status status; /* as the session began */
	char *orphans; /* in words: those that were running when the command ended; or NULL */
	struct recording_outcome outcome; /* once recording_run() has succeeded */

	/* The rest is private. */
	const struct recording_request *request;
	const struct addrtrace_config *config;
	struct output *output;
	struct addrtrace_session *session;
	struct addrtrace_writer *writer;
	struct drain *drain;
	struct join *join; /* NULL unless allocations are logged */
	char *no_sites; /* why they are not, despite the request; or NULL */
	struct addrtrace_watcher *watcher;
	struct keeper *keeper;
	struct kernel_names *kernel; /* NULL unless the kernel is sampled */
	struct pollfd sources[SOURCE_COUNT];
	__u64 began;
	/* The closing thread has these and the outcome, until it has made @closed readable. */
	int closed;
	struct addrtrace_clocks end;
	struct addrtrace_error failure;
};

/* Forks the command, and completes @config for the session. Call it before any thread is made. */
int recording_prepare(struct recording *recording, const struct recording_request *request,
		      struct addrtrace_config *config, struct output *output,
		      struct addrtrace_error *error);
/* Begins to write the trace of @session, which has just been started. */
int recording_start(struct recording *recording, struct addrtrace_session *session,
		    struct addrtrace_error *error);
/* Waits for the end, then closes the session and the output. It fails if the trace is cut short. */
int recording_run(struct recording *recording, struct addrtrace_error *error);
/* Returns the command's status, or 0 if there is no command. */
int recording_wait_for_command(struct recording *recording);

#endif
