// SPDX-License-Identifier: GPL-2.0
/*
 * The events are per CPU and the target is picked out here. Events that follow a task would cost
 * it time at every fork and switch, take a descriptor per thread and CPU, and be dropped at a
 * set-user-id exec, while the samples go on.
 */
#include <errno.h>
#include <stdatomic.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clocks.h"
#include "record/sideband/hotplug.h"
#include "record/sideband/perf-ring.h"
#include "record/sideband/pids.h"
#include "record/sideband/sideband.h"
#include "record/sideband/snapshot.h"

#define TICK (250 * NS_PER_MS)
/* /proc can take seconds to read, so a search is followed by this many times as long a rest. */
#define SEARCH_REST 4
#define MAX_WAKEUPS 64

struct sideband {
	struct addrtrace_writer *writer;
	enum addrtrace_target target;
	int cgroup; /* or -1 */
	int scope; /* the cgroup that the events are confined to, or -1 */
	GHashTable *members; /* the target's processes, all described */
	bool deaf; /* perf refused */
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

static bool is_member(const struct sideband *sideband, __u32 pid)
{
	return g_hash_table_contains(sideband->members, GUINT_TO_POINTER(pid));
}

static bool follows_family(const struct sideband *sideband)
{
	return sideband->target == ADDRTRACE_TARGET_PROCESS ||
	       sideband->target == ADDRTRACE_TARGET_COMMAND;
}

static GHashTable *find_members(const struct sideband *sideband)
{
	g_autofree char *cgroup = g_strdup_printf("/proc/self/fd/%d", sideband->cgroup);
	GHashTable *pids = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	void *pid;

	if (follows_family(sideband)) {
		g_hash_table_iter_init(&each, sideband->members);
		while (g_hash_table_iter_next(&each, &pid, NULL))
			g_hash_table_add(pids, pid);
		pids_add_descendants(pids);
	} else if (sideband->target == ADDRTRACE_TARGET_CGROUP) {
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

/* Describes the processes that are news, or all of them @again, as of @time. */
static void search(struct sideband *sideband, __u64 time, bool again)
{
	__u64 began = clock_ns(CLOCK_MONOTONIC_RAW);
	g_autoptr(GHashTable) pids = NULL;
	struct snapshot snapshot;
	GHashTableIter each;
	void *pid;

	/* No fork will tell that such a pid has passed to a stranger. */
	if (sideband->deaf)
		g_hash_table_foreach_remove(sideband->members, is_gone, NULL);
	pids = find_members(sideband);
	snapshot_begin(&snapshot, sideband->writer, time);
	g_hash_table_iter_init(&each, pids);
	while (g_hash_table_iter_next(&each, &pid, NULL)) {
		if (g_hash_table_add(sideband->members, pid) || again)
			snapshot_process(&snapshot, GPOINTER_TO_UINT(pid));
	}
	snapshot_end(&snapshot);
	sideband->searched = sideband->updated;
	sideband->rested = began + (clock_ns(CLOCK_MONOTONIC_RAW) - began) * (1 + SEARCH_REST);
}

/* A process that has moved into the cgroup shows itself by whatever it does first. */
static void welcome(struct sideband *sideband, __u32 pid)
{
	struct snapshot snapshot;

	if (!pid || !g_hash_table_add(sideband->members, GUINT_TO_POINTER(pid)))
		return;
	snapshot_begin(&snapshot, sideband->writer, sideband->searched);
	snapshot_process(&snapshot, pid);
	snapshot_end(&snapshot);
}

/* Tasks outside this pid namespace have pid 0. */
static bool is_wanted(struct sideband *sideband, const struct addrtrace_sideband *entry)
{
	bool is_fork = entry->type == ADDRTRACE_SIDEBAND_FORK;
	void *pid = GUINT_TO_POINTER(entry->pid);

	if (entry->type == ADDRTRACE_SIDEBAND_LOST)
		return true;
	if (!entry->pid || sideband->target == ADDRTRACE_TARGET_ALL)
		return entry->pid;
	if (sideband->scope >= 0) {
		if (entry->type != ADDRTRACE_SIDEBAND_EXEC)
			welcome(sideband, is_fork ? entry->parent_pid : entry->pid);
		g_hash_table_add(sideband->members, pid);
	} else if (is_fork && is_member(sideband, entry->parent_pid)) {
		g_hash_table_add(sideband->members, pid);
	} else if (is_fork) {
		/* A member's pid may have passed to a stranger. */
		g_hash_table_remove(sideband->members, pid);
	}
	return is_member(sideband, entry->pid);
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
static void take_entries(struct sideband *sideband)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_sideband));

	sideband->updated = clock_ns(CLOCK_MONOTONIC_RAW);
	for_each_cpu(cpu, &sideband->listening)
		perf_ring_take(&sideband->rings[cpu], sideband->updated, entries);
	g_array_sort(entries, by_time);
	for (guint i = 0; i < entries->len; i++) {
		struct addrtrace_sideband *entry = (struct addrtrace_sideband *)entries->data + i;

		if (entry->type == ADDRTRACE_SIDEBAND_LOST) {
			sideband->lost += entry->length;
			sideband->stale = true;
		}
		if (is_wanted(sideband, entry))
			addrtrace_writer_add_sideband(sideband->writer, entry, NULL);
		g_free((void *)entry->name);
	}
}

static int watch(const struct sideband *sideband, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	return epoll_ctl(sideband->epoll, EPOLL_CTL_ADD, fd, &event) ? -errno : 0;
}

static void note_no_remaps(struct sideband *sideband, int err)
{
	struct addrtrace_sideband entry = { sideband->updated, ADDRTRACE_SIDEBAND_NO_REMAPS };

	if (!err || sideband->remaps_error)
		return;
	sideband->remaps_error = err;
	addrtrace_writer_add_sideband(sideband->writer, &entry, NULL);
}

/* A ring that is replaced must be read out in between, while both are open. */
static int listen_on(struct sideband *sideband, const struct cpus *cpus)
{
	for_each_cpu(cpu, cpus) {
		struct perf_ring ring;
		int err = perf_ring_open(&ring, cpu, sideband->scope);

		if (err == -ENODEV)
			continue;
		if (err)
			return err;
		if (!sideband->remaps_error)
			note_no_remaps(sideband, perf_ring_add_remaps(&ring, cpu, sideband->scope,
								      sideband->remaps_event));
		if (sideband->rings[cpu].page)
			take_entries(sideband);
		perf_ring_close(&sideband->rings[cpu]);
		sideband->rings[cpu] = ring;
		cpus_add(&sideband->listening, cpu);
		err = watch(sideband, ring.fd);
		if (err)
			return err;
	}
	return 0;
}

static int listen_everywhere(struct sideband *sideband)
{
	int err = hotplug_open(&sideband->hotplug);
	struct cpus online;

	if (!err)
		err = watch(sideband, sideband->alert);
	if (!err)
		err = watch(sideband, sideband->hotplug.fd);
	cpus_online(&online);
	err = err ?: listen_on(sideband, &online);
	/*
	 * perf does not know the cgroup if its controller is mounted as v1, or until some other has
	 * been enabled. The members that searches find are then followed as a family is.
	 */
	if (err == -ENOENT && sideband->scope >= 0) {
		sideband->scope = -1;
		err = listen_on(sideband, &online);
	}
	return err;
}

/* Going offline ends a CPU's event for good. /proc makes up for the gap before the next one. */
static void follow_hotplug(struct sideband *sideband)
{
	struct cpus returned;
	int err;

	hotplug_returned(&sideband->hotplug, &returned);
	if (!cpus_count(&returned) || sideband->deaf)
		return;
	err = listen_on(sideband, &returned);
	note_no_remaps(sideband, err);
	sideband->deaf = err;
	sideband->stale = true;
}

/* No event tells of a process that moves into a cgroup, so that target is searched regularly. */
static void search_if_due(struct sideband *sideband, bool last_chance)
{
	bool polled = sideband->deaf || sideband->target == ADDRTRACE_TARGET_CGROUP;

	if (!last_chance && sideband->updated < sideband->rested)
		return;
	if (sideband->stale)
		search(sideband, sideband->updated, true);
	else if (polled && (last_chance || sideband->updated - sideband->searched >= TICK))
		search(sideband, sideband->searched, sideband->deaf && follows_family(sideband));
	sideband->stale = false;
}

static void *run_sideband(void *context)
{
	struct epoll_event wakeups[MAX_WAKEUPS];
	struct sideband *sideband = context;
	bool closing;

	/* A command has nothing to describe before its exec, which the events report. */
	if (sideband->target != ADDRTRACE_TARGET_COMMAND)
		search(sideband, sideband->updated, true);
	do {
		epoll_wait(sideband->epoll, wakeups, MAX_WAKEUPS, TICK / NS_PER_MS);
		closing = sideband->closing;
		follow_hotplug(sideband);
		take_entries(sideband);
		search_if_due(sideband, closing);
		addrtrace_writer_flush(sideband->writer, NULL);
	} while (!closing);
	return NULL;
}

static int fail_deaf(struct addrtrace_error *error, int code)
{
	const char *remedy = ": use sudo, or 'sudo sysctl kernel.perf_event_paranoid=2'";

	return addrtrace_fail(error, code,
			      "perf_event_open: %m. The samples are not affected, but mappings and "
			      "names can only be polled from /proc, so short-lived ones will be "
			      "missing%s",
			      code == EACCES ? remedy : "");
}

static int fail_no_remaps(struct addrtrace_error *error, int code)
{
	return addrtrace_fail(error, code,
			      "cannot follow munmap and mremap: %m. The samples are not affected, "
			      "but memory that realloc moves may be misnamed: use a kernel with "
			      "CONFIG_KRETPROBES, and the module of this version");
}

int sideband_open(struct sideband **result, struct addrtrace_session *session,
		  const struct addrtrace_config *config, __u64 start_time,
		  struct addrtrace_writer *writer, struct addrtrace_error *error)
{
	struct sideband *sideband = g_new0(struct sideband, 1);
	int err;

	*result = sideband;
	sideband->writer = writer;
	sideband->target = config->target;
	sideband->cgroup = config->target == ADDRTRACE_TARGET_CGROUP ? (int)config->target_id : -1;
	sideband->scope = sideband->cgroup;
	sideband->members = g_hash_table_new(NULL, NULL);
	sideband->updated = start_time;
	sideband->searched = start_time;
	sideband->epoll = epoll_create1(EPOLL_CLOEXEC);
	sideband->alert = eventfd(0, EFD_CLOEXEC);
	if (follows_family(sideband))
		g_hash_table_add(sideband->members, GUINT_TO_POINTER(config->target_id));
	note_no_remaps(sideband,
		       addrtrace_session_watch_remaps(session, &sideband->remaps_event, NULL));
	err = listen_everywhere(sideband);
	note_no_remaps(sideband, err);
	sideband->deaf = err;
	if (err)
		fail_deaf(error, -err);
	else if (sideband->remaps_error)
		err = fail_no_remaps(error, -sideband->remaps_error);
	if (sideband->epoll >= 0)
		sideband->thread = g_thread_new("sideband", run_sideband, sideband);
	return err;
}

__u64 sideband_close(struct sideband *sideband)
{
	__u64 lost;

	sideband->closing = true;
	eventfd_write(sideband->alert, 1);
	if (sideband->thread)
		g_thread_join(sideband->thread);
	for_each_cpu(cpu, &sideband->listening)
		perf_ring_close(&sideband->rings[cpu]);
	hotplug_close(&sideband->hotplug);
	close(sideband->alert);
	close(sideband->epoll);
	g_hash_table_unref(sideband->members);
	lost = sideband->lost;
	g_free(sideband);
	return lost;
}
