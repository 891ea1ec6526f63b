// SPDX-License-Identifier: GPL-2.0
#include "record/heap/processes.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clocks.h"

#define NEVER	      G_MAXUINT64
#define MAX_PROCESSES 16384
#define MAX_EXITS     256
/* A fork that failed leaves a heap that no child will claim. */
#define FORK_PATIENCE (10 * NS_PER_SECOND)

int processes_init(struct processes *processes, __u64 memory, struct addrtrace_error *error)
{
	int err;

	*processes = (struct processes){ .exits = epoll_create1(EPOLL_CLOEXEC) };
	if (processes->exits < 0)
		return addrtrace_fail(error, errno, "cannot follow processes for --heap: %m");
	err = listener_open(&processes->listener, error);
	if (err) {
		close(processes->exits);
		return err;
	}
	tsc_init(&processes->context.tsc);
	processes->context.allowance.left = memory;
	processes->context.forks = g_hash_table_new_full(NULL, NULL, NULL,
							 (GDestroyNotify)heap_free);
	processes->all = g_ptr_array_new();
	processes->by_pid = g_hash_table_new(NULL, NULL);
	unlogged_init(&processes->unlogged);
	return 0;
}

static struct process *latest_of(const struct processes *processes, __u32 pid)
{
	return g_hash_table_lookup(processes->by_pid, GUINT_TO_POINTER(pid));
}

struct process *processes_find(const struct processes *processes, __u32 pid, __u64 time)
{
	struct process *process = latest_of(processes, pid);

	while (process && process->began > time)
		process = process->earlier;
	return process && time < process->ended ? process : NULL;
}

static void end_at(const struct processes *processes, __u32 pid, __u64 time)
{
	struct process *process = processes_find(processes, pid, time);

	if (process)
		process->ended = time;
}

static void stop_watching(struct process *process)
{
	if (process->pidfd >= 0)
		close(process->pidfd);
	process->pidfd = -1;
}

/* An exit is dated when it is noticed, which is after the last sample and the last event. */
static void watch_exit(const struct processes *processes, struct process *process)
{
	struct epoll_event event = { EPOLLIN, { process } };

	process->pidfd = syscall(SYS_pidfd_open, process->pid, 0);
	if (process->pidfd >= 0)
		epoll_ctl(processes->exits, EPOLL_CTL_ADD, process->pidfd, &event);
	else if (errno == ESRCH)
		process->ended = clock_ns(CLOCK_MONOTONIC_RAW);
}

static void insert_in_order(GPtrArray *all, struct process *process)
{
	guint place = all->len;

	while (place && ((struct process *)all->pdata[place - 1])->began > process->began)
		place--;
	g_ptr_array_insert(all, place, process);
}

static void add_process(void *context, __u32 pid, const struct heap_hello *hello, int fd)
{
	struct processes *processes = context;
	struct process new = { pid,
			       .ended = NEVER,
			       hello->code_from,
			       hello->code_to,
			       .fork = hello->fork,
			       .obstacle = hello->obstacle };
	struct process *process;

	new.began = tsc_ns(&processes->context.tsc, MIN(hello->time, heap_time()));
	end_at(processes, pid, new.began);
	if (fd >= 0 && processes->all->len < MAX_PROCESSES)
		new.log = log_open(fd, pid, &processes->context);
	if (!new.log) {
		unlogged_explain(&processes->unlogged, pid, new.obstacle ?: HEAP_NO_MEMORY);
		return;
	}
	new.earlier = latest_of(processes, pid);
	new.due = g_ptr_array_new();
	process = g_memdup2(&new, sizeof(new));
	watch_exit(processes, process);
	insert_in_order(processes->all, process);
	g_hash_table_insert(processes->by_pid, GUINT_TO_POINTER(pid), process);
	unlogged_explain(&processes->unlogged, pid, HEAP_NO_OBSTACLE);
}

static void abandon(struct processes *processes, struct process *process)
{
	processes->nr_abandoned++;
	g_clear_pointer(&process->log, log_close);
	if (process->heap)
		heap_abandon(process->heap);
}

static void take_exits(const struct processes *processes)
{
	struct epoll_event exits[MAX_EXITS];
	int count = epoll_wait(processes->exits, exits, MAX_EXITS, 0);
	__u64 now = clock_ns(CLOCK_MONOTONIC_RAW);

	for (int i = 0; i < count; i++) {
		struct process *process = exits[i].data.ptr;

		process->ended = MIN(process->ended, now);
		stop_watching(process);
	}
}

void processes_update(struct processes *processes)
{
	bool is_steady = tsc_update(&processes->context.tsc);

	listener_take(&processes->listener, add_process, processes);
	take_exits(processes);
	for (guint i = 0; i < processes->all->len && !is_steady; i++) {
		struct process *process = processes->all->pdata[i];

		if (process->log)
			abandon(processes, process);
	}
}

/* The next program may have no log, and its addresses must not be named from this one's. */
void processes_note(struct processes *processes, const struct addrtrace_sideband *entry,
		    bool expects_log)
{
	const struct process *latest = latest_of(processes, entry->pid);
	bool is_fork = entry->type == ADDRTRACE_SIDEBAND_FORK && entry->pid != entry->parent_pid;
	bool has_log = latest && latest->began > entry->time;

	if (entry->type == ADDRTRACE_SIDEBAND_EXEC || is_fork)
		end_at(processes, entry->pid, entry->time);
	if (entry->type == ADDRTRACE_SIDEBAND_EXEC && expects_log)
		unlogged_exec(&processes->unlogged, entry, has_log);
	else if (is_fork && expects_log &&
		 processes_find(processes, entry->parent_pid, entry->time))
		unlogged_fork(&processes->unlogged, entry, has_log);
	else if (entry->type == ADDRTRACE_SIDEBAND_MMAP)
		unlogged_locate(&processes->unlogged, entry);
}

size_t processes_backlog(const struct processes *processes)
{
	size_t most = 0;

	for (guint i = 0; i < processes->all->len; i++) {
		const struct process *process = processes->all->pdata[i];
		size_t backlog = process->log ? log_backlog(process->log) : 0;

		most = MAX(most, backlog);
	}
	return most;
}

static struct heap *first_heap(struct processes *processes, const struct process *process)
{
	struct heap *heap = NULL;

	if (process->fork)
		g_hash_table_steal_extended(processes->context.forks,
					    GSIZE_TO_POINTER(process->fork), NULL, (void **)&heap);
	if (!heap) {
		heap = heap_new(&processes->context.allowance);
		if (process->fork)
			heap_abandon(heap);
	}
	if (!process->log)
		heap_abandon(heap);
	return heap;
}

void process_refresh(struct processes *processes, struct process *process)
{
	process->heap = process->heap ?: first_heap(processes, process);
	heap_settle(process->heap);
	if (process->log)
		log_refresh(process->log, process->heap);
}

void process_move_on(struct processes *processes, struct process *process, __u64 time)
{
	bool is_sound;

	if (!process->log)
		return;
	is_sound = log_read(process->log, process->heap, tsc_ticks(&processes->context.tsc, time));
	process->count = log_count(process->log);
	if (!is_sound)
		abandon(processes, process);
}

struct finding process_find(const struct processes *processes, const struct process *process,
			    __u64 address, __u64 since)
{
	return heap_find(process->heap, address, tsc_ticks(&processes->context.tsc, since));
}

__u32 process_site_id(struct processes *processes, const struct process *process, __u32 site)
{
	return stacks_id(&process->heap->stacks, site, &processes->catalogue);
}

static void unlink_process(struct processes *processes, const struct process *process)
{
	struct process *later = latest_of(processes, process->pid);
	void *pid = GUINT_TO_POINTER(process->pid);

	if (later == process && process->earlier)
		g_hash_table_insert(processes->by_pid, pid, process->earlier);
	else if (later == process)
		g_hash_table_remove(processes->by_pid, pid);
	for (; later; later = later->earlier) {
		if (later->earlier == process)
			later->earlier = process->earlier;
	}
}

static void retire(struct processes *processes, struct process *process)
{
	if (process->obstacle == HEAP_OWN_MALLOC && !process->fork && !process->count)
		unlogged_explain(&processes->unlogged, process->pid, process->obstacle);
	if (latest_of(processes, process->pid) == process)
		unlogged_forget(&processes->unlogged, process->pid);
	if (process->heap) {
		stacks_write_totals(&process->heap->stacks, process->pid,
				    MIN(process->ended, processes->context.tsc.now.ns),
				    &processes->catalogue);
		heap_free(process->heap);
	}
	if (process->log)
		log_close(process->log);
	stop_watching(process);
	unlink_process(processes, process);
	g_ptr_array_unref(process->due);
	g_free(process);
}

static gboolean is_older(void *token G_GNUC_UNUSED, void *heap, void *ticks)
{
	return ((struct heap *)heap)->time < *(__u64 *)ticks;
}

void processes_retire(struct processes *processes, __u64 time)
{
	__u64 stale = tsc_ticks(&processes->context.tsc, time);
	__u64 patience = FORK_PATIENCE * processes->context.tsc.ticks_per_ns;
	guint kept = 0;

	for (guint i = 0; i < processes->all->len; i++) {
		struct process *process = processes->all->pdata[i];

		if (process->ended < time && !process->nr_held)
			retire(processes, process);
		else
			processes->all->pdata[kept++] = process;
	}
	g_ptr_array_set_size(processes->all, kept);
	stale -= MIN(stale, patience);
	g_hash_table_foreach_remove(processes->context.forks, is_older, &stale);
}

void processes_clear(struct processes *processes)
{
	listener_close(&processes->listener);
	for (guint i = 0; i < processes->all->len; i++)
		retire(processes, processes->all->pdata[i]);
	g_ptr_array_unref(processes->all);
	g_hash_table_unref(processes->by_pid);
	g_hash_table_unref(processes->context.forks);
	close(processes->exits);
}
