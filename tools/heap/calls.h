/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every entry of the allocator does around the call that it forwards. Nothing is held during
 * that call, so an exception or a longjmp() may pass through.
 */
#ifndef ADDRTRACE_CALLS_H
#define ADDRTRACE_CALLS_H

#include "heap/next.h"
#include "heap/stacks.h"

/* For this_thread(). */
struct thread *start_thread(void);

/* NULL if nothing is being logged. After this, NEXT() may be used. */
static inline struct thread *this_thread(void)
{
	return log_known_thread() ?: start_thread();
}

static inline void log_free(struct thread *thread, const void *block, size_t mark)
{
	if (!thread || !block || !log_enter(thread, block))
		return;
	log_event(thread, block, mark, HEAP_SITE_FREE);
	log_leave(thread);
}

/*
 * One entry may call another, as an allocator's operator new may call malloc(), which has then
 * logged the block.
 */
static inline void expect_block(struct thread *thread)
{
	thread->latest = NULL;
}

/* It is always inlined, for the frame pointer of the function that the program has called. */
static inline __attribute__((always_inline)) void *log_block(struct thread *thread, void *block,
							     size_t size)
{
	if (unlikely(!block || block == thread->latest) || !log_enter(thread, NULL))
		return block;
	log_event(thread, block, size, stack_site(thread, __builtin_frame_address(0)));
	thread->latest = block;
	log_leave(thread);
	return block;
}

/* Without a log the call is a jump, so that a sanitizer's reports do not show this library. */
#define ALLOCATE(thread, call, size) \
	(!(thread) ? (call) : (expect_block(thread), log_block(thread, call, size)))

#endif
