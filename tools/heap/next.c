// SPDX-License-Identifier: GPL-2.0
#include "heap/next.h"

#include <sys/syscall.h>

struct definition next_functions[NR_FUNCTIONS];

static const char *const names[] = {
#define FUNCTION(name) (#name),
#include "heap/functions.def"
};

static bool is_missing[NR_FUNCTIONS];
static struct {
	__u64 time;
	long pid;
} relocation;

/*
 * A function that a library has from the start is the one that every caller would reach. Which
 * function a plugin would reach otherwise depends on how it was loaded, and no call tells whose it
 * is. So this library stops offering those, and ld.so binds them as it would have.
 */
static void withdraw_missing(void)
{
	static bool done;

	if (done || !symbols_are_ready())
		return;
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		is_missing[i] = symbol_withdraw_if_last(names[i]);
	symbols_unbind_withdrawn();
	done = true;
}

/* All are found at the first call. That comes before the first thread, as making one allocates. */
static void find_all(void)
{
	static bool found;

	if (load_acquire(&found))
		return;
	withdraw_missing();
	for (size_t i = 0; i < NR_FUNCTIONS; i++) {
		if (!is_missing[i])
			next_functions[i] = symbol_next(names[i]);
	}
	store_release(&found, true);
}

/* ld.so calls this as it relocates the library, before any constructor can load a plugin. */
static __attribute__((used)) typeof(find_all) *on_relocation(void)
{
	relocation.time = heap_time();
	relocation.pid = early_syscall(SYS_getpid, 0, 0, 0, 0);
	withdraw_missing();
	return find_all;
}

void next_find_all(void) __attribute__((ifunc("on_relocation")));

/* Another library's constructor may have forked since. */
__u64 next_first_ran(void)
{
	return early_syscall(SYS_getpid, 0, 0, 0, 0) == relocation.pid ? relocation.time :
									 heap_time();
}
