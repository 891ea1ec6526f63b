// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/clocks.h"
#include "base/proc.h"
#include "base/sideband.h"
#include "record/jit.h"
#include "record/keeper.h"
#include "record/roots.h"
#include "record/store.h"

#define MAX_QUEUED    (1 << 18)
#define MAX_ANCESTORS 8
/* For the binaries, and again for the JIT maps. The session comes first, so it is a small share. */
#define MAX_DESCRIPTORS	 4096
#define DESCRIPTOR_SHARE 8
/* Half of what any trace may unpack to, so that no map can make it unreadable. */
#define JIT_ROOM     (64 << 20)
#define JIT_PATIENCE (10 * G_TIME_SPAN_SECOND)

/* A process, from its fork or exec on. */
struct program {
	__u32 parent;
	__u64 born; /* 0 if before the recording */
	struct jit_map *jit;
};

struct keeper {
	struct keeper_setup setup;
	GAsyncQueue *queue; /* of sideband entries; one of type 0 is the last */
	GThread *thread;
	int done;

	GMutex lock; /* guards the next two */
	GCond writer_released;
	struct addrtrace_writer *writer; /* NULL once the keeper may not use it */

	/* The rest is the thread's. */
	__u64 began;
	unsigned int depth;
	GHashTable *programs; /* by pid */
	unsigned int jit_descriptors;
	__u64 jit_room;
	struct held_files held;
	struct keeper_problems problems;
};

static struct program *find_program(const struct keeper *keeper, __u32 pid)
{
	return g_hash_table_lookup(keeper->programs, GUINT_TO_POINTER(pid));
}

static struct program *program_of(struct keeper *keeper, __u32 pid)
{
	struct program *program = find_program(keeper, pid);

	if (!program) {
		program = g_new0(struct program, 1);
		g_hash_table_insert(keeper->programs, GUINT_TO_POINTER(pid), program);
	}
	return program;
}

static void watch_jit(struct keeper *keeper, const struct addrtrace_sideband *entry)
{
	struct program *program = program_of(keeper, entry->pid);

	if (program->jit || keeper->jit_descriptors < 2)
		return;
	keeper->jit_descriptors -= 2;
	program->jit = jit_map_new(entry, proc_number(entry->pid, keeper->depth), program->born,
				   keeper->began);
}

static void drop_jit(struct keeper *keeper, struct program *program)
{
	keeper->jit_descriptors += program->jit ? 2 : 0;
	g_clear_pointer(&program->jit, jit_map_free);
}

/* A write that fails here fails again for the records, where it is reported. */
static void write_jit(struct keeper *keeper, struct program *program)
{
	g_autoptr(GPtrArray) entries = NULL;

	if (!program->jit)
		return;
	jit_map_read(program->jit, &keeper->jit_room, &entries, &keeper->problems.jit);
	drop_jit(keeper, program);
	g_mutex_lock(&keeper->lock);
	for (guint i = 0; keeper->writer && i < entries->len; i++)
		addrtrace_writer_add_sideband(keeper->writer, entries->pdata[i], NULL);
	if (!keeper->writer)
		addrtrace_fail(
			&keeper->problems.jit, ETIME,
			"no names for some generated code, as /tmp/perf-PID.map took too long to read; trace fewer processes");
	g_mutex_unlock(&keeper->lock);
}

/* A short-lived process is gone by now, but most likely had the root of the one that started it. */
static int open_root(const struct keeper *keeper, int process, __u32 pid)
{
	int root = open_entry(process, "root");

	for (int i = 0; root < 0 && i < MAX_ANCESTORS && find_program(keeper, pid); i++) {
		g_auto(Descriptor) ancestor = -1;

		pid = find_program(keeper, pid)->parent;
		ancestor = open_process(pid ? proc_number(pid, keeper->depth) : 0);
		root = open_entry(ancestor, "root");
	}
	return root;
}

static void hold_binary(struct keeper *keeper, const struct addrtrace_sideband *entry)
{
	g_auto(Descriptor) process = -1, root = -1;

	if (!keeper->setup.store || !held_files_want(&keeper->held, entry))
		return;
	process = open_process(proc_number(entry->pid, keeper->depth));
	root = open_root(keeper, process, entry->pid);
	held_files_add(&keeper->held, entry, process, root);
}

/* By now a map may be the next program's, so after an exec the earlier one has no names. */
static void start_program(struct keeper *keeper, const struct addrtrace_sideband *entry)
{
	struct program *program = program_of(keeper, entry->pid);
	const struct program *parent = find_program(keeper, entry->parent_pid);

	drop_jit(keeper, program);
	program->born = entry->time;
	if (entry->type != ADDRTRACE_SIDEBAND_FORK)
		return;
	program->parent = entry->parent_pid;
	if (parent && parent->jit)
		watch_jit(keeper, entry);
}

static void handle(struct keeper *keeper, const struct addrtrace_sideband *entry)
{
	if (entry->type == ADDRTRACE_SIDEBAND_EXIT) {
		write_jit(keeper, program_of(keeper, entry->pid));
		g_hash_table_remove(keeper->programs, GUINT_TO_POINTER(entry->pid));
	} else if (entry->type != ADDRTRACE_SIDEBAND_MMAP) {
		start_program(keeper, entry);
	} else if (entry->build_id_size) {
		hold_binary(keeper, entry);
	} else {
		watch_jit(keeper, entry);
	}
}

static void release_writer(struct keeper *keeper)
{
	GHashTableIter each;
	void *program;

	g_hash_table_iter_init(&each, keeper->programs);
	while (g_hash_table_iter_next(&each, NULL, &program))
		write_jit(keeper, program);
	g_mutex_lock(&keeper->lock);
	keeper->writer = NULL;
	g_cond_signal(&keeper->writer_released);
	g_mutex_unlock(&keeper->lock);
}

static void *run_keeper(void *context)
{
	struct keeper *keeper = context;
	struct addrtrace_sideband *entry;

	keeper->setup.rights.lower();
	keeper->depth = proc_depth();
	while ((entry = g_async_queue_pop(keeper->queue))->type) {
		handle(keeper, entry);
		g_free(entry);
	}
	g_free(entry);
	release_writer(keeper);
	store_keep(keeper->setup.store, keeper->setup.store_size, keeper->held.files,
		   &keeper->problems.store);
	held_files_clear(&keeper->held);
	eventfd_write(keeper->done, 1);
	return NULL;
}

int keeper_start(struct keeper **result, const struct keeper_setup *setup,
		 struct addrtrace_writer *writer, struct addrtrace_error *error)
{
	int done = eventfd(0, EFD_CLOEXEC);
	struct rlimit limit = {};
	struct keeper *keeper;

	if (done < 0)
		return addrtrace_fail(error, errno, "cannot start keeping names: %m");
	getrlimit(RLIMIT_NOFILE, &limit);
	keeper = g_new0(struct keeper, 1);
	keeper->setup = *setup;
	keeper->queue = g_async_queue_new();
	keeper->done = done;
	keeper->writer = writer;
	keeper->began = clock_ns(CLOCK_REALTIME);
	keeper->programs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	keeper->jit_descriptors = MIN(limit.rlim_cur / DESCRIPTOR_SHARE, MAX_DESCRIPTORS);
	keeper->jit_room = JIT_ROOM;
	g_mutex_init(&keeper->lock);
	g_cond_init(&keeper->writer_released);
	held_files_init(&keeper->held, setup->rights, keeper->jit_descriptors);
	keeper->thread = g_thread_new("keeper", run_keeper, keeper);
	*result = keeper;
	return 0;
}

static bool matters(const struct addrtrace_sideband *entry)
{
	switch (entry->type) {
	case ADDRTRACE_SIDEBAND_EXEC:
		return true;
	case ADDRTRACE_SIDEBAND_FORK:
	case ADDRTRACE_SIDEBAND_EXIT:
		return entry->pid == entry->tid;
	case ADDRTRACE_SIDEBAND_MMAP:
		return entry->prot & PROT_EXEC &&
		       (entry->build_id_size || mapping_is_anonymous(entry->name) ||
			mapping_is_deleted(entry->name));
	default:
		return false;
	}
}

void keeper_note(struct keeper *keeper, const struct addrtrace_sideband *entry)
{
	if (matters(entry) && g_async_queue_length(keeper->queue) < MAX_QUEUED)
		g_async_queue_push(keeper->queue, sideband_copy(entry));
}

void keeper_end_trace(struct keeper *keeper)
{
	gint64 deadline = g_get_monotonic_time() + JIT_PATIENCE;

	g_async_queue_push(keeper->queue, g_new0(struct addrtrace_sideband, 1));
	g_mutex_lock(&keeper->lock);
	while (keeper->writer &&
	       g_cond_wait_until(&keeper->writer_released, &keeper->lock, deadline))
		;
	keeper->writer = NULL;
	g_mutex_unlock(&keeper->lock);
}

int keeper_fd(const struct keeper *keeper)
{
	return keeper->done;
}

void keeper_finish(struct keeper *keeper, struct keeper_problems *problems)
{
	g_thread_join(keeper->thread);
	*problems = keeper->problems;
	g_hash_table_unref(keeper->programs);
	g_async_queue_unref(keeper->queue);
	g_cond_clear(&keeper->writer_released);
	g_mutex_clear(&keeper->lock);
	close(keeper->done);
	g_free(keeper);
}
