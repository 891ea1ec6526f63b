/* SPDX-License-Identifier: GPL-2.0 */
/* Each thread's end of the log. An event that finds no room is booked as lost: nothing waits. */
#ifndef ADDRTRACE_LOG_H
#define ADDRTRACE_LOG_H

#include "heap/preload.h"

#define THREAD_SLOT_BITS 13

/*
 * A thread is known by the address of its control block. One that is made on the stack of a thread
 * that has ended goes on with that one's chain, so nothing needs to be done at a thread's exit.
 */
struct thread {
	uintptr_t owner; /* or 0 */
	struct heap_chunk *chunk;
	__u32 used;
	__u32 room; /* 0 without a chunk */
	const void *latest; /* block that it has logged */
	__u32 site; /* and that one's site */
	__u32 number; /* from 1, once it has been counted in the header */
	bool busy; /* it is logging, so a signal handler must not */
} __attribute__((aligned(64)));

enum log_state {
	LOG_NONE,
	LOG_OPENING,
	LOG_OPEN,
	LOG_CLOSED,
};

/* The kernel zeroes this in every child, however that was forked. */
struct process {
	struct thread threads[1 << THREAD_SLOT_BITS];
	enum log_state state;
} __attribute__((aligned(PAGE_BYTES)));

#pragma GCC visibility push(hidden)
extern struct process process;
#pragma GCC visibility pop

/* Makes an empty log. Returns its descriptor, for the caller to close, or -1. */
int log_create(void);
/* Books an event as lost. @freed is the block if it was a free, or else NULL. */
void log_lose(const void *freed);
void log_long(struct thread *thread, enum heap_kind kind, const void *address, size_t size,
	      __u32 site);
/* It changes with each event that the thread logs or loses. */
__u64 log_position(const struct thread *thread);
bool log_has_room_for_site(struct thread *thread);
void log_site(struct thread *thread, __u32 site, const struct heap_stack *description);

/* For the functions below. */
struct thread *log_find_thread(uintptr_t owner);
bool log_next_chunk(struct thread *thread);

static inline uintptr_t thread_pointer(void)
{
	return (uintptr_t)__builtin_thread_pointer();
}

/* The calling thread if it is in its usual slot, and has called before. Otherwise NULL. */
static inline struct thread *log_known_thread(void)
{
	struct thread *thread = &process.threads[hash_bits(thread_pointer(), THREAD_SLOT_BITS)];

	return __atomic_load_n(&thread->owner, __ATOMIC_RELAXED) == thread_pointer() ? thread :
										       NULL;
}

/* Returns whether the thread may log an event, after which it must call log_leave(). */
static inline bool log_enter(struct thread *thread, const void *freed)
{
	if (unlikely(thread->busy)) {
		log_lose(freed);
		return false;
	}
	thread->busy = true;
	barrier();
	return true;
}

static inline void log_leave(struct thread *thread)
{
	barrier();
	thread->busy = false;
}

static inline bool log_has_room(struct thread *thread, size_t events)
{
	return likely(thread->used + events <= thread->room) || log_next_chunk(thread);
}

static inline void log_commit(struct thread *thread, size_t events)
{
	thread->used += events;
	store_release(&thread->chunk->used, thread->used);
}

static inline void log_event(struct thread *thread, const void *block, size_t size, __u32 site)
{
	bool is_free = site == HEAP_SITE_FREE;

	if (unlikely(size >> HEAP_SIZE_BITS || (uintptr_t)block >> (64 - HEAP_SIZE_BITS))) {
		log_long(thread, is_free ? HEAP_FREE : HEAP_ALLOCATE, block, size, site);
	} else if (log_has_room(thread, 1)) {
		thread->chunk->events[thread->used] =
			(struct heap_event){ heap_time() << HEAP_SITE_BITS | site,
					     (uintptr_t)block << HEAP_SIZE_BITS | size };
		log_commit(thread, 1);
	} else {
		log_lose(is_free ? block : NULL);
	}
}

#endif
