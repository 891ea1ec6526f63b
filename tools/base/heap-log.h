/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the preloaded library tells the recorder of a process's allocations. The two come from one
 * build, so this is no stable interface.
 *
 * Each process makes a sealed memfd, its log, and sends it to the recorder's socket with a hello.
 * It never waits for an answer and keeps no descriptor. The log is an array of chunks, of which the
 * first is the header. Each thread appends events to a chain of chunks, and the recorder gives a
 * chunk back once it has read it.
 *
 * The process can write anything to its log at any moment, and the recorder may be root.
 */
#ifndef ADDRTRACE_HEAP_LOG_H
#define ADDRTRACE_HEAP_LOG_H

#include <linux/types.h>

#define HEAP_VERSION 2

/* Its value is a struct heap_invitation. */
#define HEAP_VARIABLE "ADDRTRACE_HEAP"

struct heap_invitation {
	char socket[32]; /* an abstract name, which anybody can see */
	char secret[32]; /* which only the command's descendants know */
	char seccomp; /* the recorder's own mode, as a digit */
	char filters; /* how many it has, counted from '0'; or none if the kernel does not say */
	char end;
};

/* Where a thread finds the number of its seccomp filters, since Linux 5.9. */
#define HEAP_STATUS_FILE  "/proc/thread-self/status"
#define HEAP_FILTERS_LINE "\nSeccomp_filters:\t"

enum heap_obstacle {
	HEAP_NO_OBSTACLE,
	HEAP_OWN_MALLOC, /* it may still call ours, so there is a log */
	HEAP_SANITIZER,
	HEAP_LIMITED, /* by setrlimit() */
	HEAP_NO_MEMORY,
};

/* Times are those of the TSC, which no time namespace changes. */
struct heap_hello {
	__u32 version;
	__u32 obstacle; /* enum heap_obstacle */
	char secret[32];
	__u64 time;
	__u64 fork; /* 0 after an exec, or else the token of the parent's HEAP_FORK */
	__u64 code_from; /* the library's own instructions */
	__u64 code_to;
};

/* The token of a fork that the library did not see coming. */
#define HEAP_UNSEEN_FORK 1

#define HEAP_MAX_THREADS 4096
#define HEAP_NR_CHUNKS	 8192
#define HEAP_LAST_CHUNK	 (HEAP_NR_CHUNKS - 2) /* so that the recorder may look past its end */
#define HEAP_CHUNK_SIZE	 32768
#define HEAP_LOG_SIZE	 ((__u64)HEAP_NR_CHUNKS * HEAP_CHUNK_SIZE)
#define HEAP_LOST_BITS	 32768
#define HEAP_MAX_FRAMES	 12
#define HEAP_LABEL_SIZE	 64

#define HEAP_SITE_BITS 20
#define HEAP_SIZE_BITS 16

/* An event's site. The rest are numbered by the process, and inherited by its forks. */
#define HEAP_SITE_FREE	  0
#define HEAP_SITE_UNKNOWN 1
#define HEAP_SITE_FIRST	  2
#define HEAP_SITE_LONG	  ((1U << HEAP_SITE_BITS) - 1)

/* The size in a free that realloc() may take back. */
#define HEAP_RESIZING 1

/* An allocation is timed after the allocator's call, and a free before it. */
struct heap_event {
	__u64 time_site; /* time << HEAP_SITE_BITS | site */
	__u64 address_size; /* address << HEAP_SIZE_BITS | size; for HEAP_SITE_LONG, the kind */
};

enum heap_kind {
	HEAP_ALLOCATE, /* of a block that an event cannot hold */
	HEAP_FREE,
	HEAP_NOT_RESIZED, /* takes back the thread's latest HEAP_RESIZING */
	HEAP_NAME,
	HEAP_UNNAME,
	HEAP_FORK, /* the address is its token */
	HEAP_FORKED, /* the memory was copied at some moment since HEAP_FORK */
	HEAP_SITE, /* a struct heap_stack follows */
};

struct heap_long_event {
	struct heap_event head;
	__u64 address;
	__u64 size;
	__u64 site;
	__u64 reserved;
};

struct heap_stack {
	__u64 returns[HEAP_MAX_FRAMES]; /* innermost first; 0 past the last */
	char label[HEAP_LABEL_SIZE];
};

#define HEAP_EVENTS_IN(type) (sizeof(type) / sizeof(struct heap_event))
#define HEAP_CHUNK_EVENTS    (HEAP_CHUNK_SIZE / sizeof(struct heap_event) - 1)

/* No long event is split between chunks. */
struct heap_chunk {
	__u32 used; /* it is final once there is a next */
	__u32 next;
	__u64 reserved;
	struct heap_event events[HEAP_CHUNK_EVENTS];
};

struct heap_header {
	__u64 lost; /* events that found no room; it grows after their bits are set */
	__u64 lost_since; /* the time of the first that the recorder has not heard of, or 0 */
	__u64 heartbeat; /* when the recorder last looked */
	__u32 closed; /* the recorder will not look again */
	__u32 nr_threads;
	__u64 busy[HEAP_NR_CHUNKS / 64]; /* a bit for each chunk that is not to be taken */
	__u32 first_chunks[HEAP_MAX_THREADS]; /* 0 until the thread has one */
	__u64 lost_frees[HEAP_LOST_BITS / 64]; /* by heap_lost_bit(); the recorder clears them */
};

_Static_assert(sizeof(struct heap_header) <= HEAP_CHUNK_SIZE, "the header is one chunk");

/* Blocks that begin in one page share their fate. */
static inline unsigned int heap_lost_bit(__u64 address)
{
	return (address >> 12) % HEAP_LOST_BITS;
}

static inline __u64 heap_time(void)
{
	return __builtin_ia32_rdtsc();
}

#endif
