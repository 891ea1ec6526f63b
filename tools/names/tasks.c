// SPDX-License-Identifier: GPL-2.0
#include "names/tasks.h"

#include <string.h>

#define MADE_UP 0x80000000U

/* Multiply-shift hashing: a trace cannot choose keys that collide, as the multiplier is random. */
static void *key_of(const struct tasks *tasks, __u64 number)
{
	return GSIZE_TO_POINTER(number * tasks->multiplier);
}

static guint hash_key(const void *key)
{
	return GPOINTER_TO_SIZE(key) >> 32;
}

static void *look_up(const struct tasks *tasks, GHashTable *table, __u64 number)
{
	return g_hash_table_lookup(table, key_of(tasks, number));
}

static __u64 thread_number(const struct process *process, __u32 tid)
{
	return (__u64)process->id << 32 | tid;
}

static struct timeline *timeline_of(struct tasks *tasks, GHashTable *table, __u64 number)
{
	struct timeline *timeline = look_up(tasks, table, number);

	if (!timeline) {
		timeline = arena_alloc(tasks->arena, sizeof(*timeline));
		g_hash_table_insert(table, key_of(tasks, number), timeline);
	}
	return timeline;
}

static const char *intern(struct tasks *tasks, const char *name)
{
	char *copy = g_tree_lookup(tasks->names, name);

	if (!copy) {
		copy = arena_copy(tasks->arena, name, strlen(name) + 1);
		g_tree_insert(tasks->names, copy, copy);
	}
	return copy;
}

static void name_process(struct tasks *tasks, struct process *process, __u64 time, const char *name)
{
	process->name = name;
	timeline_set(&process->names, tasks->arena, time, name);
}

static void name_thread(struct tasks *tasks, struct thread *thread, __u64 time, const char *name)
{
	thread->name = name;
	timeline_set(&thread->names, tasks->arena, time, name);
}

static struct process *new_process(struct tasks *tasks, __u32 pid)
{
	struct process *process = arena_alloc(tasks->arena, sizeof(*process));

	g_ptr_array_add(tasks->processes, process);
	process->id = tasks->processes->len;
	process->pid = pid;
	return process;
}

static struct process *start_process(struct tasks *tasks, __u32 pid, __u64 time, const char *name)
{
	struct process *process = new_process(tasks, pid);

	name_process(tasks, process, time, name);
	timeline_set(timeline_of(tasks, tasks->by_pid, pid), tasks->arena, time, process);
	return process;
}

/*
 * A process that is first mentioned without a fork or an exec has been there all along. In a live
 * session, a sample may have made it up already.
 */
static struct process *current_process(struct tasks *tasks, __u32 pid)
{
	struct timeline *timeline = timeline_of(tasks, tasks->by_pid, pid);

	if (!timeline->count)
		timeline_set(timeline, tasks->arena, 0,
			     look_up(tasks, tasks->made_up_processes, MADE_UP | pid) ?:
				     new_process(tasks, pid));
	return timeline_latest(timeline);
}

/* For a thread whose birth was missed. Renaming its process's first thread does not rename it. */
static const char *inherited_name(const struct process *process)
{
	return process->names.count ? process->names.changes[0].value : NULL;
}

static struct thread *alloc_thread(struct tasks *tasks, struct arena *arena,
				   struct process *process, __u32 tid)
{
	struct thread *thread = arena_alloc(arena, sizeof(*thread));

	thread->serial = ++tasks->nr_threads;
	thread->tid = tid;
	thread->name = inherited_name(process);
	thread->process = process;
	thread->died = G_MAXUINT64;
	return thread;
}

static struct thread *new_thread(struct tasks *tasks, struct process *process, __u32 tid)
{
	struct thread *thread = alloc_thread(tasks, tasks->arena, process, tid);

	g_ptr_array_add(tasks->threads, thread);
	thread->id = tasks->threads->len;
	return thread;
}

static void start_thread(struct tasks *tasks, struct process *process,
			 const struct addrtrace_sideband *entry, const char *name)
{
	struct thread *thread = new_thread(tasks, process, entry->tid);

	thread->born = entry->time;
	name_thread(tasks, thread, entry->time, name);
	timeline_set(timeline_of(tasks, tasks->by_tid, thread_number(process, entry->tid)),
		     tasks->arena, entry->time, thread);
}

/* Like current_process(). */
static struct thread *current_thread(struct tasks *tasks, __u32 pid, __u32 tid)
{
	struct process *process = current_process(tasks, pid);
	__u64 number = thread_number(process, tid);
	struct timeline *timeline = timeline_of(tasks, tasks->by_tid, number);

	if (!timeline->count)
		timeline_set(timeline, tasks->arena, 0,
			     look_up(tasks, tasks->made_up_threads, number) ?:
				     new_thread(tasks, process, tid));
	return timeline_latest(timeline);
}

static void add_comm(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = current_thread(tasks, entry->pid, entry->tid);

	name_thread(tasks, thread, entry->time, intern(tasks, entry->name));
	if (entry->tid == entry->pid)
		name_process(tasks, thread->process, entry->time, thread->name);
}

static void add_exec(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	const char *name = intern(tasks, entry->name);

	start_thread(tasks, start_process(tasks, entry->pid, entry->time, name), entry, name);
}

static void note_layout(struct tasks *tasks, struct process *process, __u64 time)
{
	if (process->space.layout != timeline_latest(&process->layouts))
		timeline_set(&process->layouts, tasks->arena, time, process->space.layout);
}

static void add_fork(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *parent = current_thread(tasks, entry->parent_pid, entry->parent_tid);
	struct process *process = parent->process;

	if (entry->pid != entry->parent_pid) {
		process = start_process(tasks, entry->pid, entry->time, parent->name);
		space_fork(tasks->spaces, &process->space, &parent->process->space);
		note_layout(tasks, process, entry->time);
	}
	start_thread(tasks, process, entry, parent->name);
}

/* Its samples may still be on their way, so the thread and its mappings stay. */
static void add_exit(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	current_thread(tasks, entry->pid, entry->tid)->died = entry->time;
}

static void add_mmap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct process *process = current_process(tasks, entry->pid);

	space_map(tasks->spaces, &process->space, entry);
	note_layout(tasks, process, entry->time);
}

static void add_unmap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	space_unmap(tasks->spaces, &current_process(tasks, entry->pid)->space, entry);
}

static void add_remap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = current_thread(tasks, entry->pid, entry->tid);

	thread->remap = space_begin_remap(tasks->spaces, &thread->process->space, entry);
}

static void add_remapped(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = current_thread(tasks, entry->pid, entry->tid);

	space_end_remap(tasks->spaces, &thread->process->space, entry, thread->remap);
	thread->remap = NULL;
	note_layout(tasks, thread->process, entry->time);
}

void tasks_add(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	static void (*const adders[])(struct tasks *, const struct addrtrace_sideband *) = {
		[ADDRTRACE_SIDEBAND_COMM] = add_comm,
		[ADDRTRACE_SIDEBAND_EXEC] = add_exec,
		[ADDRTRACE_SIDEBAND_FORK] = add_fork,
		[ADDRTRACE_SIDEBAND_EXIT] = add_exit,
		[ADDRTRACE_SIDEBAND_MMAP] = add_mmap,
		[ADDRTRACE_SIDEBAND_UNMAP] = add_unmap,
		[ADDRTRACE_SIDEBAND_REMAP] = add_remap,
		[ADDRTRACE_SIDEBAND_REMAPPED] = add_remapped,
	};

	if (entry->type < G_N_ELEMENTS(adders) && adders[entry->type])
		adders[entry->type](tasks, entry);
}

/* No pid reaches the highest bit, except the -1 of a task that is being reaped. */
static struct process *make_up_process(struct tasks *tasks, __u32 pid)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tasks->lock);
	struct process *process;

	if (pid >= MADE_UP - 1)
		pid = G_MAXUINT32;
	process = look_up(tasks, tasks->made_up_processes, MADE_UP | pid);
	if (!process) {
		process = arena_alloc(&tasks->made_up, sizeof(*process));
		process->id = MADE_UP | pid;
		process->pid = pid;
		g_hash_table_insert(tasks->made_up_processes, key_of(tasks, process->id), process);
	}
	return process;
}

static struct thread *make_up_thread(struct tasks *tasks, struct process *process, __u32 tid)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tasks->lock);
	struct thread *thread = look_up(tasks, tasks->made_up_threads, thread_number(process, tid));

	if (!thread) {
		thread = alloc_thread(tasks, &tasks->made_up, process, tid);
		thread->id = thread_number(process, tid);
		g_hash_table_insert(tasks->made_up_threads, key_of(tasks, thread->id), thread);
	}
	return thread;
}

static void *value_at(const struct timeline *timeline, __u64 time, struct span *during)
{
	return timeline ? timeline_at(timeline, time, during) : NULL;
}

struct task tasks_find(struct tasks *tasks, const struct addrtrace_sample *sample,
		       struct span *during)
{
	const struct timeline *threads;
	__u64 time = sample->time;
	struct process *process;
	struct thread *thread;
	const char *name;

	*during = (struct span){ 0, G_MAXUINT64 };
	process = value_at(look_up(tasks, tasks->by_pid, sample->pid), time, during) ?:
			  make_up_process(tasks, sample->pid);
	threads = look_up(tasks, tasks->by_tid, thread_number(process, sample->tid));
	thread = value_at(threads, time, during) ?: make_up_thread(tasks, process, sample->tid);
	name = timeline_at(&thread->names, time, during);
	if (!name && timeline_at(&process->names, time, during))
		name = inherited_name(process);
	return (struct task){ thread, name, timeline_at(&process->layouts, time, during) };
}

static void *made_up_by_id(struct tasks *tasks, GHashTable *table, __u64 id)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tasks->lock);

	return look_up(tasks, table, id);
}

struct process *tasks_process_by_id(struct tasks *tasks, __u32 id)
{
	return id & MADE_UP ? made_up_by_id(tasks, tasks->made_up_processes, id) :
			      tasks->processes->pdata[id - 1];
}

struct thread *tasks_thread_by_id(struct tasks *tasks, __u64 id)
{
	return id >> 32 ? made_up_by_id(tasks, tasks->made_up_threads, id) :
			  tasks->threads->pdata[id - 1];
}

void tasks_init(struct tasks *tasks, struct arena *arena, struct spaces *spaces)
{
	*tasks = (struct tasks){
		.arena = arena,
		.spaces = spaces,
		.processes = g_ptr_array_new(),
		.threads = g_ptr_array_new(),
		.names = g_tree_new((GCompareFunc)strcmp),
		.multiplier = (__u64)g_random_int() << 32 | g_random_int() | 1,
		.by_pid = g_hash_table_new(hash_key, NULL),
		.by_tid = g_hash_table_new(hash_key, NULL),
		.made_up_processes = g_hash_table_new(hash_key, NULL),
		.made_up_threads = g_hash_table_new(hash_key, NULL),
	};
	g_mutex_init(&tasks->lock);
	tasks->kernel = new_process(tasks, 0);
	tasks->kernel->name = "[kernel]";
}

void tasks_clear(struct tasks *tasks)
{
	g_mutex_clear(&tasks->lock);
	arena_clear(&tasks->made_up);
	g_hash_table_unref(tasks->made_up_threads);
	g_hash_table_unref(tasks->made_up_processes);
	g_hash_table_unref(tasks->by_tid);
	g_hash_table_unref(tasks->by_pid);
	g_tree_unref(tasks->names);
	g_ptr_array_unref(tasks->threads);
	g_ptr_array_unref(tasks->processes);
}
