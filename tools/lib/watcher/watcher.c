// SPDX-License-Identifier: GPL-2.0
/*
 * The events are per CPU and the target is picked out here. Events that follow a task would cost
 * it time at every fork and switch, take a descriptor per thread and CPU, and be dropped at a
 * set-user-id exec, while the samples go on.
 */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clocks.h"
#include "base/pids.h"
#include "lib/options.h"
#include "lib/watcher/hotplug.h"
#include "lib/watcher/perf-ring.h"
#include "lib/watcher/snapshot.h"

#define TICK (250 * NS_PER_MS)
/* /proc can take seconds to read, so a search is followed by this many times as long a rest. */
#define SEARCH_REST 4
#define MAX_WAKEUPS 64

struct addrtrace_watcher {
	struct addrtrace_watch watch;
	struct addrtrace_error warning;
	enum addrtrace_target target;
	int cgroup; /* or -1 */
	int scope; /* the cgroup that the events are confined to, or -1 */
	GHashTable *members; /* the target's processes, all described */
	bool polling; /* perf refused, so there is only /proc to go by */
	int remaps_error; /* why munmap() and mremap() are not followed, or 0 */
	__u32 remaps_event;
	bool stale; /* entries may be missing since the last search */
	GThread *thread;
	atomic_bool closing;
	int alert;
	int epoll;
	struct hotplug hotplug;
	__u64 updated; /* entries up to this time have been taken */
	__u64 searched;
	__u64 rested; /* when the next search may begin */
	__u64 lost;
	struct cpus listening;
	struct perf_ring rings[ADDRTRACE_MAX_CPUS];
};

static void deliver(const struct addrtrace_watcher *watcher, struct addrtrace_sideband entry)
{
	entry.name = entry.name ?: "";
	watcher->watch.entry(watcher->watch.context, &entry);
}

static bool is_member(const struct addrtrace_watcher *watcher, __u32 pid)
{
	return g_hash_table_contains(watcher->members, GUINT_TO_POINTER(pid));
}

static bool follows_family(const struct addrtrace_watcher *watcher)
{
	return watcher->target == ADDRTRACE_TARGET_PROCESS ||
	       watcher->target == ADDRTRACE_TARGET_COMMAND;
}

static GHashTable *find_members(const struct addrtrace_watcher *watcher)
{
	g_autofree char *cgroup = g_strdup_printf("/proc/self/fd/%d", watcher->cgroup);
	GHashTable *pids = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	void *pid;

	if (follows_family(watcher)) {
		g_hash_table_iter_init(&each, watcher->members);
		while (g_hash_table_iter_next(&each, &pid, NULL))
			g_hash_table_add(pids, pid);
		pids_add_descendants(pids);
	} else if (watcher->target == ADDRTRACE_TARGET_CGROUP) {
		pids_add_cgroup(pids, cgroup);
	} else {
		pids_add_all(pids);
	}
	return pids;
}

static gboolean is_gone(void *pid, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *context)
{
	return kill(GPOINTER_TO_INT(pid), 0) && errno == ESRCH;
}

/* Describes the processes that are new, or all of them @again, as of @time. */
static void search(struct addrtrace_watcher *watcher, __u64 time, bool again)
{
	__u64 began = clock_ns(CLOCK_MONOTONIC_RAW);
	g_autoptr(GHashTable) pids = NULL;
	struct snapshot snapshot;
	GHashTableIter each;
	void *pid;

	/* No fork will tell that such a pid has passed to a stranger. */
	if (watcher->polling)
		g_hash_table_foreach_remove(watcher->members, is_gone, NULL);
	pids = find_members(watcher);
	snapshot_begin(&snapshot, &watcher->watch, time);
	g_hash_table_iter_init(&each, pids);
	while (g_hash_table_iter_next(&each, &pid, NULL)) {
		if (g_hash_table_add(watcher->members, pid) || again)
			snapshot_process(&snapshot, GPOINTER_TO_UINT(pid));
	}
	snapshot_end(&snapshot);
	watcher->searched = watcher->updated;
	watcher->rested = began + (clock_ns(CLOCK_MONOTONIC_RAW) - began) * (1 + SEARCH_REST);
}

/* A process that has moved into the cgroup shows itself by whatever it does first. */
static void add_newcomer(struct addrtrace_watcher *watcher, __u32 pid)
{
	struct snapshot snapshot;

	if (!pid || !g_hash_table_add(watcher->members, GUINT_TO_POINTER(pid)))
		return;
	snapshot_begin(&snapshot, &watcher->watch, watcher->searched);
	snapshot_process(&snapshot, pid);
	snapshot_end(&snapshot);
}

/* Tasks outside this pid namespace have pid 0. */
static bool is_wanted(struct addrtrace_watcher *watcher, const struct addrtrace_sideband *entry)
{
	bool is_fork = entry->type == ADDRTRACE_SIDEBAND_FORK;
	void *pid = GUINT_TO_POINTER(entry->pid);

	if (entry->type == ADDRTRACE_SIDEBAND_LOST)
		return true;
	if (!entry->pid || watcher->target == ADDRTRACE_TARGET_ALL)
		return entry->pid;
	if (watcher->scope >= 0) {
		if (entry->type != ADDRTRACE_SIDEBAND_EXEC)
			add_newcomer(watcher, is_fork ? entry->parent_pid : entry->pid);
		g_hash_table_add(watcher->members, pid);
	} else if (is_fork && is_member(watcher, entry->parent_pid)) {
		g_hash_table_add(watcher->members, pid);
	} else if (is_fork) {
		/* A member's pid may have passed to a stranger. */
		g_hash_table_remove(watcher->members, pid);
	}
	return is_member(watcher, entry->pid);
}

static int by_time(const void *a, const void *b)
{
	const struct addrtrace_sideband *left = a, *right = b;

	return (left->time > right->time) - (left->time < right->time);
}

/*
 * A child's entries may lie in a ring that is read before the one with its fork. Taking nothing
 * later than a moment fixed beforehand ensures that an entry's causes are in the same batch.
 */
static void take_entries(struct addrtrace_watcher *watcher)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_sideband));

	watcher->updated = clock_ns(CLOCK_MONOTONIC_RAW);
	for_each_cpu(cpu, &watcher->listening)
		perf_ring_take(&watcher->rings[cpu], watcher->updated, entries);
	g_array_sort(entries, by_time);
	for (guint i = 0; i < entries->len; i++) {
		struct addrtrace_sideband *entry = (struct addrtrace_sideband *)entries->data + i;

		if (entry->type == ADDRTRACE_SIDEBAND_LOST) {
			watcher->lost += entry->length;
			watcher->stale = true;
		}
		if (is_wanted(watcher, entry))
			deliver(watcher, *entry);
		g_free((void *)entry->name);
	}
}

static int wake_on(const struct addrtrace_watcher *watcher, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	return epoll_ctl(watcher->epoll, EPOLL_CTL_ADD, fd, &event) ? -errno : 0;
}

static void note_no_remaps(struct addrtrace_watcher *watcher, int err)
{
	struct addrtrace_sideband entry = { watcher->updated, ADDRTRACE_SIDEBAND_NO_REMAPS };

	if (!err || watcher->remaps_error)
		return;
	watcher->remaps_error = err;
	deliver(watcher, entry);
}

/* A ring that is replaced must be read out in between, while both are open. */
static int listen_on(struct addrtrace_watcher *watcher, const struct cpus *cpus)
{
	for_each_cpu(cpu, cpus) {
		struct perf_ring ring;
		int err = perf_ring_open(&ring, cpu, watcher->scope);

		if (err == -ENODEV)
			continue;
		if (err)
			return err;
		if (!watcher->remaps_error)
			note_no_remaps(watcher, perf_ring_add_remaps(&ring, cpu, watcher->scope,
								     watcher->remaps_event));
		if (watcher->rings[cpu].page)
			take_entries(watcher);
		perf_ring_close(&watcher->rings[cpu]);
		watcher->rings[cpu] = ring;
		cpus_add(&watcher->listening, cpu);
		err = wake_on(watcher, ring.fd);
		if (err)
			return err;
	}
	return 0;
}

static int listen_everywhere(struct addrtrace_watcher *watcher)
{
	int err = hotplug_open(&watcher->hotplug);
	struct cpus online;

	if (!err)
		err = wake_on(watcher, watcher->alert);
	if (!err)
		err = wake_on(watcher, watcher->hotplug.fd);
	cpus_online(&online);
	err = err ?: listen_on(watcher, &online);
	/*
	 * perf does not know the cgroup if its controller is mounted as v1, or until some other has
	 * been enabled. The members that searches find are then followed as a family is.
	 */
	if (err == -ENOENT && watcher->scope >= 0) {
		watcher->scope = -1;
		err = listen_on(watcher, &online);
	}
	return err;
}

/* Going offline ends a CPU's event for good. /proc makes up for the gap before the next one. */
static void follow_hotplug(struct addrtrace_watcher *watcher)
{
	struct cpus returned;
	int err;

	hotplug_returned(&watcher->hotplug, &returned);
	if (!cpus_count(&returned) || watcher->polling)
		return;
	err = listen_on(watcher, &returned);
	note_no_remaps(watcher, err);
	watcher->polling = err;
	watcher->stale = true;
}

/* No event tells of a process that moves into a cgroup, so that target is searched regularly. */
static void search_if_due(struct addrtrace_watcher *watcher, bool last_chance)
{
	bool polled = watcher->polling || watcher->target == ADDRTRACE_TARGET_CGROUP;

	if (!last_chance && watcher->updated < watcher->rested)
		return;
	if (watcher->stale)
		search(watcher, watcher->updated, true);
	else if (polled && (last_chance || watcher->updated - watcher->searched >= TICK))
		search(watcher, watcher->searched, watcher->polling && follows_family(watcher));
	watcher->stale = false;
}

static void *run_watcher(void *context)
{
	struct epoll_event wakeups[MAX_WAKEUPS];
	struct addrtrace_watcher *watcher = context;
	bool closing;

	/* A command has nothing to describe before its exec, which the events report. */
	if (watcher->target != ADDRTRACE_TARGET_COMMAND)
		search(watcher, watcher->updated, true);
	do {
		epoll_wait(watcher->epoll, wakeups, MAX_WAKEUPS, TICK / NS_PER_MS);
		closing = watcher->closing;
		follow_hotplug(watcher);
		take_entries(watcher);
		search_if_due(watcher, closing);
		if (watcher->watch.progress)
			watcher->watch.progress(watcher->watch.context, watcher->updated);
	} while (!closing);
	return NULL;
}

static void warn_of_polling(struct addrtrace_error *error, int code)
{
	const char *remedy = ": use sudo, or 'sudo sysctl kernel.perf_event_paranoid=2'";

	addrtrace_fail(error, code,
		       "perf_event_open: %m. The samples are not affected, but mappings and "
		       "names can only be polled from /proc, so short-lived ones will be "
		       "missing%s",
		       code == EACCES ? remedy : "");
}

static void warn_of_no_remaps(struct addrtrace_error *error, int code)
{
	addrtrace_fail(error, code,
		       "cannot follow munmap and mremap: %m. The samples are not affected, "
		       "but memory that realloc moves may be misnamed: use a kernel with "
		       "CONFIG_KRETPROBES, and the module of this version");
}

static struct addrtrace_watcher *watcher_new(const struct addrtrace_watch *watch, __u64 start_time)
{
	struct addrtrace_watcher *watcher = g_new0(struct addrtrace_watcher, 1);
	const struct addrtrace_config *config = watch->config;

	watcher->watch = *watch;
	watcher->target = config->target;
	watcher->cgroup = config->target == ADDRTRACE_TARGET_CGROUP ? (int)config->target_id : -1;
	watcher->scope = watcher->cgroup;
	watcher->members = g_hash_table_new(NULL, NULL);
	watcher->updated = start_time;
	watcher->searched = start_time;
	watcher->epoll = epoll_create1(EPOLL_CLOEXEC);
	watcher->alert = eventfd(0, EFD_CLOEXEC);
	if (follows_family(watcher))
		g_hash_table_add(watcher->members, GUINT_TO_POINTER(config->target_id));
	return watcher;
}

static void start_listening(struct addrtrace_watcher *watcher, struct addrtrace_session *session)
{
	int err = addrtrace_session_watch_remaps(session, &watcher->remaps_event, NULL);

	note_no_remaps(watcher, err);
	err = listen_everywhere(watcher);
	note_no_remaps(watcher, err);
	watcher->polling = err;
	if (err)
		warn_of_polling(&watcher->warning, -err);
	else if (watcher->remaps_error)
		warn_of_no_remaps(&watcher->warning, -watcher->remaps_error);
}

/* The thread inherits the mask, so it never takes a signal that is meant for the caller. */
static void start_thread(struct addrtrace_watcher *watcher)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	watcher->thread = g_thread_new("sideband", run_watcher, watcher);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

int addrtrace_watcher_start(struct addrtrace_watcher **result, struct addrtrace_session *session,
			    const struct addrtrace_watch *options, struct addrtrace_error *error)
{
	struct addrtrace_status status;
	struct addrtrace_watch watch;
	int err = options_copy(&watch, sizeof(watch), options, options->size, error);

	if (err)
		return err;
	if (!watch.config || !watch.entry)
		return addrtrace_fail(error, EINVAL, "a watch needs its config and its entry set");
	err = addrtrace_session_status(session, &status, error);
	if (err)
		return err;
	if (status.state == ADDRTRACE_SESSION_NONE)
		return addrtrace_fail(error, ESRCH,
				      "there is no session to watch: start one first");
	*result = watcher_new(&watch, status.start_time);
	start_listening(*result, session);
	if ((*result)->epoll >= 0)
		start_thread(*result);
	return 0;
}

const struct addrtrace_error *addrtrace_watcher_warning(const struct addrtrace_watcher *watcher)
{
	return watcher->warning.code ? &watcher->warning : NULL;
}

__u64 addrtrace_watcher_stop(struct addrtrace_watcher *watcher)
{
	__u64 lost;

	watcher->closing = true;
	eventfd_write(watcher->alert, 1);
	if (watcher->thread)
		g_thread_join(watcher->thread);
	for_each_cpu(cpu, &watcher->listening)
		perf_ring_close(&watcher->rings[cpu]);
	hotplug_close(&watcher->hotplug);
	close(watcher->alert);
	close(watcher->epoll);
	g_hash_table_unref(watcher->members);
	lost = watcher->lost;
	g_free(watcher);
	return lost;
}
