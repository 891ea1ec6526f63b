/* SPDX-License-Identifier: GPL-2.0 */
/* The sideband of a live session: the names and mappings of its target, and of no other process. */
#ifndef ADDRTRACE_WATCHER_H
#define ADDRTRACE_WATCHER_H

#include "session.h"
#include "trace.h"

/*
 * The handlers run on a thread of the watcher's, or within addrtrace_watcher_start(), and never two
 * at once. While one runs, the kernel's buffers fill.
 */
struct addrtrace_watch {
	size_t size; /* of this struct */
	/* As the session was started with. A cgroup's descriptor must stay open. */
	const struct addrtrace_config *config;
	/*
	 * The entry lasts until this returns. Entries come in time order, except that a process
	 * found in /proc is described as of an earlier time, when it may have joined the target.
	 */
	void (*entry)(void *context, const struct addrtrace_sideband *entry);
	/* Says about four times a second that entries up to @time have come. May be NULL. */
	void (*progress)(void *context, __u64 time);
	void *context;
};

#define ADDRTRACE_WATCH(...) \
	(&(struct addrtrace_watch){ .size = sizeof(struct addrtrace_watch), __VA_ARGS__ })

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct addrtrace_watcher;

/*
 * Call it once the session has started and, for ADDRTRACE_TARGET_COMMAND, before the exec. It takes
 * two descriptors for each CPU.
 */
int addrtrace_watcher_start(struct addrtrace_watcher **watcher, struct addrtrace_session *session,
			    const struct addrtrace_watch *watch, struct addrtrace_error *error);
/* What the kernel refused at the start, so that the watcher has to do without it; or NULL. */
const struct addrtrace_error *addrtrace_watcher_warning(const struct addrtrace_watcher *watcher);
/* Hands over what is left, and frees the watcher. Returns how many entries the kernel dropped. */
__u64 addrtrace_watcher_stop(struct addrtrace_watcher *watcher);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
