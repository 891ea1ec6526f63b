// SPDX-License-Identifier: GPL-2.0
/* Opens a process's log: at the first allocation after an exec, and again after every fork. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/calls.h"
#include "heap/recorder.h"

/* Under a lower limit on memory, what the log takes might be what the program then lacks. */
#define AMPLE_MEMORY (16 * HEAP_LOG_SIZE)

static bool has_started; /* this process, or the one that it was forked from */
static bool is_wanted;
/* One fork is followed at a time. The child of any other that overlaps it inherits no blocks. */
static struct {
	__u64 token;
	uintptr_t thread;
} forking;

static bool is_limited(int resource, rlim_t needed)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) || limit.rlim_cur < needed;
}

static bool has_sanitizer(void)
{
	struct definition found = symbol_next("__sanitizer_get_current_allocated_bytes");

	return found.function || found.overridden;
}

static enum heap_obstacle prepare(bool is_fork)
{
	if (!is_fork && has_sanitizer())
		return HEAP_SANITIZER;
	/* A file that is larger than RLIMIT_FSIZE would bring a signal. */
	if (is_limited(RLIMIT_FSIZE, HEAP_LOG_SIZE) || is_limited(RLIMIT_AS, AMPLE_MEMORY) ||
	    is_limited(RLIMIT_DATA, AMPLE_MEMORY))
		return HEAP_LIMITED;
	if (is_fork) {
		stacks_after_fork();
		return HEAP_NO_OBSTACLE;
	}
	if (madvise(&process, sizeof(process), MADV_WIPEONFORK) || !stacks_init())
		return HEAP_NO_MEMORY;
	return HEAP_NO_OBSTACLE;
}

static bool open_log(bool is_fork, __u64 time)
{
	struct heap_hello hello = { .version = HEAP_VERSION,
				    .time = time,
				    .code_from = (uintptr_t)__ehdr_start,
				    .code_to = (uintptr_t)__etext };
	int log = -1;
	bool greeted;

	if (is_fork)
		hello.fork = forking.thread == thread_pointer() ? forking.token : HEAP_UNSEEN_FORK;
	forking.thread = 0;
	if (!recorder_is_known())
		return false;
	hello.obstacle = prepare(is_fork);
	if (!hello.obstacle)
		log = log_create();
	if (log < 0)
		hello.obstacle = hello.obstacle ?: HEAP_NO_MEMORY;
	else if (next_functions[NEXT_malloc].overridden)
		hello.obstacle = HEAP_OWN_MALLOC;
	greeted = recorder_greet(&hello, log);
	if (log >= 0)
		syscall(SYS_close, log);
	return greeted && log >= 0;
}

/* ld.so may allocate before the C library knows the environment. */
static void start_process(void)
{
	bool is_fork = has_started;
	__u64 time = is_fork ? heap_time() : next_first_ran();
	enum log_state state = LOG_NONE;

	KEEP_ERRNO;
	next_find_all();
	if ((!is_fork && !environ) || !exchange_if(&process.state, &state, LOG_OPENING))
		return;
	has_started = true;
	is_wanted = (is_wanted || !is_fork) && open_log(is_fork, time);
	store_release(&process.state, is_wanted ? LOG_OPEN : LOG_CLOSED);
}

__attribute__((noinline)) struct thread *start_thread(void)
{
	if (unlikely(load_acquire(&process.state) == LOG_NONE))
		start_process();
	return load_acquire(&process.state) == LOG_OPEN ? log_find_thread(thread_pointer()) : NULL;
}

static void log_fork(struct thread *thread, enum heap_kind kind)
{
	if (!thread || !log_enter(thread, NULL))
		return;
	log_long(thread, kind, (const void *)forking.token, 0, HEAP_SITE_UNKNOWN);
	log_leave(thread);
}

/* The recorder keeps the blocks that are live now, for the child that shows this token. */
static void before_fork(void)
{
	struct thread *thread = this_thread();
	uintptr_t nobody = 0;

	if (!exchange_if(&forking.thread, &nobody, thread_pointer()))
		return;
	forking.token = heap_time() * GOLDEN_RATIO + thread_pointer();
	log_fork(thread, HEAP_FORK);
}

static void after_fork(void)
{
	if (load_acquire(&forking.thread) != thread_pointer())
		return;
	log_fork(this_thread(), HEAP_FORKED);
	store_release(&forking.thread, 0);
}

/* A child may use its parent's blocks and never allocate, so it does not wait for a first call. */
static __attribute__((constructor)) void start_library(void)
{
	if (this_thread())
		pthread_atfork(before_fork, after_fork, start_process);
}

/*
 * ld.so frees its record of each library that it unloads, so a call without a free has unloaded
 * none. dl_iterate_phdr() would tell exactly, but it waits for a lock that dlclose() may not need.
 */
EXPORT int dlclose(void *handle)
{
	const struct thread *thread = this_thread();
	__u64 before;
	int result;

	if (!thread)
		return NEXT(dlclose)(handle);
	before = log_position(thread);
	result = NEXT(dlclose)(handle);
	if (log_position(thread) != before || next_functions[NEXT_free].overridden ||
	    load_acquire(&process.state) != LOG_OPEN)
		stacks_forget();
	return result;
}

/* AddressSanitizer refuses to run behind another library, unless it is told that this is safe. */
EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
