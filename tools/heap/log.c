// SPDX-License-Identifier: GPL-2.0
#include "heap/log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/recorder.h"
#include "heap/region.h"

#define MAX_PROBES 64
/* The log grows by this many chunks before it asks whether a silent recorder is still there. */
#define CHUNKS_PER_DOUBT 256
#define SILENCE_TICKS	 (1LL << 28)
#define LONG_EVENTS	 HEAP_EVENTS_IN(struct heap_long_event)
#define SITE_EVENTS	 (LONG_EVENTS + HEAP_EVENTS_IN(struct heap_stack))

struct process process;

static struct region memory;
/* Stands for the threads that have found no slot. All that they do is lost. */
static struct thread surplus = { .busy = true };

static struct heap_header *header(void)
{
	return memory.base;
}

/* The seals let the recorder map the file without fear of SIGBUS. */
int log_create(void)
{
	int fd = memfd_create("addrtrace-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0)
		return -1;
	if (ftruncate(fd, HEAP_LOG_SIZE) ||
	    syscall(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) ||
	    !region_map(&memory, REGION_LOG, fd, HEAP_LOG_SIZE)) {
		syscall(SYS_close, fd);
		return -1;
	}
	madvise(memory.base, memory.size, MADV_DONTFORK);
	header()->busy[0] = 1;
	header()->heartbeat = heap_time();
	return fd;
}

struct thread *log_find_thread(uintptr_t owner)
{
	size_t first = hash_bits(owner, THREAD_SLOT_BITS);

	for (size_t i = first; i < first + MAX_PROBES; i++) {
		struct thread *thread = &process.threads[i % ARRAY_SIZE(process.threads)];
		uintptr_t found = load_acquire(&thread->owner);

		if (found == owner || (!found && exchange_if(&thread->owner, &found, owner)))
			return thread;
	}
	return &surplus;
}

/*
 * The recorder reads in the opposite order, so it hears of a free before the block can be reused.
 */
COLD void log_lose(const void *freed)
{
	unsigned int bit = heap_lost_bit((uintptr_t)freed);
	__u64 never = 0;

	if (load_acquire(&process.state) != LOG_OPEN)
		return;
	if (freed)
		__atomic_or_fetch(&header()->lost_frees[bit / 64], 1ULL << bit % 64,
				  __ATOMIC_SEQ_CST);
	__atomic_add_fetch(&header()->lost, 1, __ATOMIC_SEQ_CST);
	if (!load_acquire(&header()->lost_since))
		exchange_if(&header()->lost_since, &never, heap_time());
}

__u64 log_position(const struct thread *thread)
{
	return (uintptr_t)thread->chunk + thread->used +
	       load_acquire(&header()->lost) * GOLDEN_RATIO;
}

/* The lowest that is free, so that little memory is touched. Returns 0 if there is none. */
static __u32 take_chunk(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(header()->busy); i++) {
		__u64 bits = load_acquire(&header()->busy[i]);

		while (~bits) {
			__u32 index = i * 64 + __builtin_ctzll(~bits);

			if (index > HEAP_LAST_CHUNK ||
			    !region_reach(&memory, (index + 1) * (size_t)HEAP_CHUNK_SIZE))
				return 0;
			if (exchange_if(&header()->busy[i], &bits, bits | 1ULL << index % 64))
				return index;
		}
	}
	return 0;
}

/* If it was killed, the log would otherwise grow to its full size in every process. */
static bool recorder_is_gone(__u32 chunk)
{
	if (load_acquire(&header()->closed))
		return true;
	return chunk && chunk % CHUNKS_PER_DOUBT == 0 &&
	       (__s64)(heap_time() - load_acquire(&header()->heartbeat)) > SILENCE_TICKS &&
	       recorder_has_ended();
}

/* Where the thread's next chunk is to be noted, or NULL if there are too many threads. */
static __u32 *link_of(struct thread *thread)
{
	if (thread->chunk)
		return &thread->chunk->next;
	if (!thread->number)
		thread->number = __atomic_add_fetch(&header()->nr_threads, 1, __ATOMIC_RELAXED);
	return thread->number <= HEAP_MAX_THREADS ? &header()->first_chunks[thread->number - 1] :
						    NULL;
}

COLD bool log_next_chunk(struct thread *thread)
{
	__u32 *link = link_of(thread);
	struct heap_chunk *chunk;
	__u32 index;

	KEEP_ERRNO;
	index = link ? take_chunk() : 0;
	if (recorder_is_gone(index))
		store_release(&process.state, LOG_CLOSED);
	if (load_acquire(&process.state) == LOG_CLOSED) {
		/* The thread will not find its slot again, and so will only forward its calls. */
		store_release(&thread->owner, ~(uintptr_t)0);
		return false;
	}
	if (!index)
		return false;
	chunk = (struct heap_chunk *)memory.base + index;
	chunk->used = 0;
	chunk->next = 0;
	store_release(link, index);
	thread->chunk = chunk;
	thread->used = 0;
	thread->room = HEAP_CHUNK_EVENTS;
	return true;
}

static struct heap_long_event *put_long(struct thread *thread, enum heap_kind kind, __u32 site)
{
	struct heap_long_event *event = (void *)&thread->chunk->events[thread->used];

	*event = (struct heap_long_event){ { heap_time() << HEAP_SITE_BITS | HEAP_SITE_LONG, kind },
					   .site = site };
	return event;
}

void log_long(struct thread *thread, enum heap_kind kind, const void *address, size_t size,
	      __u32 site)
{
	struct heap_long_event *event;

	if (!log_has_room(thread, LONG_EVENTS)) {
		log_lose(kind == HEAP_FREE ? address : NULL);
		return;
	}
	event = put_long(thread, kind, site);
	event->address = (uintptr_t)address;
	event->size = size;
	log_commit(thread, LONG_EVENTS);
}

bool log_has_room_for_site(struct thread *thread)
{
	return log_has_room(thread, SITE_EVENTS);
}

void log_site(struct thread *thread, __u32 site, const struct heap_stack *description)
{
	*(struct heap_stack *)(put_long(thread, HEAP_SITE, site) + 1) = *description;
	log_commit(thread, SITE_EVENTS);
}
