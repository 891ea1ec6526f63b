// SPDX-License-Identifier: GPL-2.0
#include "names/tasks.h"

static void free_process(void *process)
{
	space_clear(&((struct process *)process)->space);
	g_free(process);
}

static void free_thread(void *thread)
{
	remap_clear(&((struct thread *)thread)->remap);
	g_free(thread);
}

static struct process *new_process(struct tasks *tasks, __u32 pid, const char *name)
{
	struct process *process = g_new(struct process, 1);

	g_ptr_array_add(tasks->processes, process);
	*process = (struct process){ .id = tasks->processes->len, .pid = pid, .name = name };
	space_init(&process->space);
	return process;
}

static struct process *start_process(struct tasks *tasks, __u32 pid, const char *name)
{
	struct process *old = g_hash_table_lookup(tasks->by_pid, GUINT_TO_POINTER(pid));
	struct process *process = new_process(tasks, pid, name);

	if (old)
		space_clear(&old->space);
	g_hash_table_insert(tasks->by_pid, GUINT_TO_POINTER(pid), process);
	return process;
}

static struct process *find_process(struct tasks *tasks, __u32 pid)
{
	return g_hash_table_lookup(tasks->by_pid, GUINT_TO_POINTER(pid)) ?:
		       start_process(tasks, pid, NULL);
}

static struct thread *start_thread(struct tasks *tasks, struct process *process, __u32 tid)
{
	struct thread *thread = g_new(struct thread, 1);

	g_ptr_array_add(tasks->threads, thread);
	*thread = (struct thread){
		.id = tasks->threads->len,
		.tid = tid,
		.name = process->name,
		.process = process,
		.died = G_MAXUINT64,
	};
	g_hash_table_insert(tasks->by_tid, GUINT_TO_POINTER(tid), thread);
	tasks->cache[tid % THREAD_CACHE_SIZE] = thread;
	return thread;
}

static struct thread *find_thread(struct tasks *tasks, __u32 pid, __u32 tid)
{
	struct thread *thread = g_hash_table_lookup(tasks->by_tid, GUINT_TO_POINTER(tid));

	if (thread_is(thread, pid, tid))
		return thread;
	return start_thread(tasks, find_process(tasks, pid), tid);
}

struct thread *tasks_find_thread(struct tasks *tasks, const struct addrtrace_sample *sample)
{
	return find_thread(tasks, sample->pid, sample->tid);
}

static void apply_comm(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = find_thread(tasks, entry->pid, entry->tid);

	thread->name = entry->name;
	if (entry->tid == entry->pid)
		thread->process->name = entry->name;
}

static void apply_exec(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	start_thread(tasks, start_process(tasks, entry->pid, entry->name), entry->tid)->born =
		entry->time;
}

static void apply_fork(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *parent = find_thread(tasks, entry->parent_pid, entry->parent_tid);
	struct process *process = parent->process;
	struct thread *child;

	if (entry->pid != entry->parent_pid) {
		process = start_process(tasks, entry->pid, parent->name);
		space_fork(&process->space, &parent->process->space);
	}
	child = start_thread(tasks, process, entry->tid);
	child->name = parent->name;
	child->born = entry->time;
}

/* Its samples may still be on their way, so the thread and its mappings stay. */
static void apply_exit(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	find_thread(tasks, entry->pid, entry->tid)->died = entry->time;
}

static void apply_mmap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	space_map(&find_process(tasks, entry->pid)->space, entry, inodes_id(&tasks->inodes, entry),
		  tasks->mappings);
}

static void apply_unmap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	space_unmap(&find_process(tasks, entry->pid)->space, entry);
}

static void apply_remap(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = find_thread(tasks, entry->pid, entry->tid);

	space_begin_remap(&thread->process->space, entry, &thread->remap);
}

static void apply_remapped(struct tasks *tasks, const struct addrtrace_sideband *entry)
{
	struct thread *thread = find_thread(tasks, entry->pid, entry->tid);

	space_end_remap(&thread->process->space, entry, &thread->remap, tasks->mappings);
}

static void apply_no_remaps(struct tasks *tasks,
			    const struct addrtrace_sideband *entry G_GNUC_UNUSED)
{
	tasks->no_remaps = true;
}

static void (*const appliers[])(struct tasks *, const struct addrtrace_sideband *) = {
	[ADDRTRACE_SIDEBAND_COMM] = apply_comm,
	[ADDRTRACE_SIDEBAND_EXEC] = apply_exec,
	[ADDRTRACE_SIDEBAND_FORK] = apply_fork,
	[ADDRTRACE_SIDEBAND_EXIT] = apply_exit,
	[ADDRTRACE_SIDEBAND_MMAP] = apply_mmap,
	[ADDRTRACE_SIDEBAND_UNMAP] = apply_unmap,
	[ADDRTRACE_SIDEBAND_REMAP] = apply_remap,
	[ADDRTRACE_SIDEBAND_REMAPPED] = apply_remapped,
	[ADDRTRACE_SIDEBAND_NO_REMAPS] = apply_no_remaps,
};

void tasks_advance(struct tasks *tasks, __u64 time)
{
	for (; tasks->next != tasks->end && tasks->next->time <= time; tasks->next++)
		if (tasks->next->type < G_N_ELEMENTS(appliers) && appliers[tasks->next->type])
			appliers[tasks->next->type](tasks, tasks->next);
	tasks->next_time = tasks->next != tasks->end ? tasks->next->time : G_MAXUINT64;
}

struct tasks *tasks_new(const struct addrtrace_sideband *entries, size_t count)
{
	struct tasks *tasks = g_new0(struct tasks, 1);
	const struct span nowhere = {};

	tasks->next = entries;
	tasks->end = count ? entries + count : entries;
	tasks->processes = g_ptr_array_new_with_free_func(free_process);
	tasks->threads = g_ptr_array_new_with_free_func(free_thread);
	tasks->mappings = g_ptr_array_new_with_free_func(g_free);
	inodes_init(&tasks->inodes);
	tasks->by_pid = g_hash_table_new(NULL, NULL);
	tasks->by_tid = g_hash_table_new(NULL, NULL);
	tasks->kernel = new_process(tasks, 0, "[kernel]");
	tasks->kernel_memory = mapping_new(tasks->mappings, binary_special("[kernel]"), nowhere);
	tasks->unknown_memory = mapping_new(tasks->mappings, binary_special("[unknown]"), nowhere);
	return tasks;
}

void tasks_free(struct tasks *tasks)
{
	g_hash_table_unref(tasks->by_tid);
	g_hash_table_unref(tasks->by_pid);
	inodes_clear(&tasks->inodes);
	g_ptr_array_unref(tasks->mappings);
	g_ptr_array_unref(tasks->threads);
	g_ptr_array_unref(tasks->processes);
	g_free(tasks);
}
