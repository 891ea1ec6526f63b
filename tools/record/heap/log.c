// SPDX-License-Identifier: GPL-2.0
#include "record/heap/log.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define MAX_FORKS 4096
#define SITE_MASK HEAP_SITE_LONG
#define SIZE_MASK ((1U << HEAP_SIZE_BITS) - 1)

/* How many events ahead. */
#define PREFETCH_CELL  24
#define PREFETCH_EVENT 192

#define read_once(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)

/* The place in one thread's chain. */
struct cursor {
	__u64 time; /* of the next event */
	__u32 chunk; /* 0 before the first */
	__u32 next;
	__u32 used;
	struct block resized; /* what realloc() may yet fail to move */
};

struct log {
	struct log_context *context;
	struct heap_header *header;
	__u32 pid;
	bool broken;
	__u32 nr_touched; /* chunks, up to the highest that has been read */
	__u32 nr_passed; /* chunks, since the latest refresh */
	__u64 count;
	__u64 lost;
	__u64 fork; /* the token of the one that is under way, or 0 */
	GArray *cursors;
	GPtrArray *waiting; /* the cursors that have an event, as a heap with the earliest first */
};

/* A file that could shrink, or one of huge pages, could make a read raise SIGBUS. */
static bool is_safe(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs system;
	struct stat file;

	return seals > 0 && seals & F_SEAL_SHRINK && !fstatfs(fd, &system) &&
	       system.f_type == TMPFS_MAGIC && !fstat(fd, &file) && file.st_size == HEAP_LOG_SIZE;
}

struct log *log_open(int fd, __u32 pid, struct log_context *context)
{
	struct log log = { context, MAP_FAILED, pid };

	if (is_safe(fd))
		log.header = mmap(NULL, HEAP_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (log.header == MAP_FAILED)
		return NULL;
	log.cursors = g_array_new(FALSE, TRUE, sizeof(struct cursor));
	log.waiting = g_ptr_array_new();
	return g_memdup2(&log, sizeof(log));
}

/* The heap of the child that is being forked, unless there is none or it has been claimed. */
static struct heap *unborn(const struct log *log)
{
	return log->fork ? g_hash_table_lookup(log->context->forks, GSIZE_TO_POINTER(log->fork)) :
			   NULL;
}

void log_close(struct log *log)
{
	if (unborn(log))
		heap_abandon(unborn(log));
	log->context->allowance.left += (__u64)log->nr_touched * HEAP_CHUNK_SIZE;
	__atomic_store_n(&log->header->closed, 1, __ATOMIC_RELEASE);
	munmap(log->header, HEAP_LOG_SIZE);
	g_array_unref(log->cursors);
	g_ptr_array_unref(log->waiting);
	g_free(log);
}

__u64 log_count(const struct log *log)
{
	return log->count;
}

/* The header and each thread's latest chunk are always busy. */
size_t log_backlog(const struct log *log)
{
	size_t chunks = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(log->header->busy); i++) {
		__u64 bits = read_once(&log->header->busy[i]);

		chunks += bits ? __builtin_popcountll(bits) : 0;
	}
	return (chunks - MIN(chunks, 1 + log->cursors->len)) * HEAP_CHUNK_SIZE;
}

static const struct heap_chunk *chunk_of(const struct log *log, const struct cursor *cursor)
{
	return (const struct heap_chunk *)log->header + cursor->chunk;
}

/* An event has only the low bits of its time, which is near the present. */
static __u64 time_of(__u64 time_site, __u64 now)
{
	return now + ((__s64)(time_site - (now << HEAP_SITE_BITS)) >> HEAP_SITE_BITS);
}

/* No chain that was there at the refresh has more chunks than the log, unless it is a circle. */
static bool enter_chunk(struct log *log, struct cursor *cursor, __u32 index)
{
	if (index > HEAP_LAST_CHUNK)
		log->broken = true;
	if (!index || log->broken || log->nr_passed++ > 2 * HEAP_NR_CHUNKS)
		return false;
	if (cursor->chunk)
		__atomic_and_fetch(&log->header->busy[cursor->chunk / 64],
				   ~(1ULL << cursor->chunk % 64), __ATOMIC_RELEASE);
	if (index > log->nr_touched) {
		log->context->allowance.left -= (__u64)(index - log->nr_touched) * HEAP_CHUNK_SIZE;
		log->nr_touched = index;
	}
	cursor->chunk = index;
	cursor->next = 0;
	cursor->used = 0;
	return true;
}

/* The link is read first: once there is one, the count that is read next is the last. */
static bool find_event(struct log *log, struct cursor *cursor)
{
	while (cursor->next >= cursor->used) {
		__u32 link = read_once(&chunk_of(log, cursor)->next);

		cursor->used = read_once(&chunk_of(log, cursor)->used);
		if (cursor->used > HEAP_CHUNK_EVENTS) {
			log->broken = true;
			return false;
		}
		if (cursor->next >= cursor->used && !enter_chunk(log, cursor, link))
			return false;
	}
	cursor->time = time_of(read_once(&chunk_of(log, cursor)->events[cursor->next].time_site),
			       log->context->tsc.now.ticks);
	return true;
}

static void sift_down(GPtrArray *waiting, size_t hole)
{
	struct cursor **heap = (struct cursor **)waiting->pdata, *moved = heap[hole];

	for (size_t child; (child = 2 * hole + 1) < waiting->len; hole = child) {
		child += child + 1 < waiting->len && heap[child + 1]->time < heap[child]->time;
		if (moved->time <= heap[child]->time)
			break;
		heap[hole] = heap[child];
	}
	heap[hole] = moved;
}

/* A thread that is losing an event right now has yet to free the block, and will say so again. */
static void take_losses(struct log *log, struct heap *heap)
{
	struct heap_header *header = log->header;
	__u64 frees[G_N_ELEMENTS(header->lost_frees)];
	__u64 since, lost = read_once(&header->lost);

	if (lost == log->lost)
		return;
	since = __atomic_exchange_n(&header->lost_since, 0, __ATOMIC_SEQ_CST);
	for (size_t i = 0; i < G_N_ELEMENTS(frees); i++)
		frees[i] = __atomic_exchange_n(&header->lost_frees[i], 0, __ATOMIC_SEQ_CST);
	heap_note_loss(heap, since, heap_time(), frees);
	log->context->lost += lost - MIN(lost, log->lost);
	log->lost = lost;
}

void log_refresh(struct log *log, struct heap *heap)
{
	__u32 nr_threads = read_once(&log->header->nr_threads);

	__atomic_store_n(&log->header->heartbeat, log->context->tsc.now.ticks, __ATOMIC_RELAXED);
	take_losses(log, heap);
	log->nr_passed = 0;
	g_array_set_size(log->cursors, CLAMP(nr_threads, log->cursors->len, HEAP_MAX_THREADS));
	g_ptr_array_set_size(log->waiting, 0);
	for (guint i = 0; i < log->cursors->len; i++) {
		struct cursor *cursor = &g_array_index(log->cursors, struct cursor, i);

		if ((cursor->chunk ||
		     enter_chunk(log, cursor, read_once(&log->header->first_chunks[i]))) &&
		    find_event(log, cursor))
			g_ptr_array_add(log->waiting, cursor);
	}
	for (size_t i = log->waiting->len / 2; i--;)
		sift_down(log->waiting, i);
}

static void take_bytes(struct log *log, struct cursor *cursor, void *copy, size_t size)
{
	size_t events = size / sizeof(struct heap_event);

	if (cursor->next + events > cursor->used) {
		log->broken = true;
		return;
	}
	memcpy(copy, &chunk_of(log, cursor)->events[cursor->next], size);
	/* The compiler must not read the log again in place of the copy. */
	__asm__ volatile("" : : "r"(copy) : "memory");
	cursor->next += events;
}

static void end_fork(struct log *log, struct heap *heap, __u64 time)
{
	heap->time = MAX(heap->time, time);
	if (unborn(log))
		heap_inherit_losses(unborn(log), heap);
	log->fork = 0;
}

static void begin_fork(struct log *log, struct heap *heap, __u64 token, __u64 time)
{
	GHashTable *forks = log->context->forks;

	end_fork(log, heap, time);
	log->fork = token;
	if (g_hash_table_size(forks) < MAX_FORKS)
		g_hash_table_insert(forks, GSIZE_TO_POINTER(token), heap_fork(heap));
}

/* What changes while a fork is under way may or may not have reached the child. */
static void blur_block(const struct log *log, struct block block, __u64 time)
{
	if (unborn(log))
		heap_blur(unborn(log), block, time);
}

static void blur_range(const struct log *log, struct block range, __u64 time)
{
	range.site = HEAP_SITE_UNKNOWN;
	if (unborn(log))
		ranges_add(&unborn(log)->named, range, time);
}

static void allocate(const struct log *log, struct heap *heap, struct block block, __u64 time)
{
	heap_allocate(heap, block.start, block.size, block.site, time);
	blur_block(log, block, time);
}

static struct block release(const struct log *log, struct heap *heap, __u64 start, __u64 time)
{
	struct block block = heap_release(heap, start, time);

	blur_block(log, block, time);
	return block;
}

static void describe_site(struct log *log, struct cursor *cursor, struct heap *heap, __u64 site,
			  __u64 time)
{
	__u64 ns = tsc_ns(&log->context->tsc, time);
	struct heap_stack description = {};

	take_bytes(log, cursor, &description, sizeof(description));
	stacks_describe(&heap->stacks, site, &description, log->pid, ns);
	if (unborn(log))
		stacks_describe(&unborn(log)->stacks, site, &description, log->pid, ns);
}

static void read_long_event(struct log *log, struct cursor *cursor, struct heap *heap, __u64 time)
{
	struct heap_long_event event = { .head.address_size = G_MAXUINT64 };
	struct block block;

	take_bytes(log, cursor, &event, sizeof(event));
	block = (struct block){ event.address, event.size, MAX(event.site & SITE_MASK, 1) };
	switch (event.head.address_size) {
	case HEAP_ALLOCATE:
		allocate(log, heap, block, time);
		break;
	case HEAP_FREE:
		cursor->resized = release(log, heap, block.start, time);
		break;
	case HEAP_NOT_RESIZED:
		if (cursor->resized.site && cursor->resized.start == block.start) {
			blocks_add(heap->blocks, cursor->resized, time);
			blur_block(log, cursor->resized, time);
		}
		break;
	case HEAP_NAME:
		ranges_add(&heap->named, block, time);
		stacks_count(&heap->stacks, block.site, block.size);
		blur_range(log, block, time);
		break;
	case HEAP_UNNAME:
		ranges_remove_overlaps(&heap->named, block, time);
		blur_range(log, block, time);
		break;
	case HEAP_FORK:
		begin_fork(log, heap, event.address, time);
		return;
	case HEAP_FORKED:
		end_fork(log, heap, time);
		return;
	case HEAP_SITE:
		describe_site(log, cursor, heap, event.site, time);
		return;
	default:
		log->broken = true;
		return;
	}
	log->count++;
}

static void apply(const struct log *log, struct cursor *cursor, struct heap *heap,
		  struct heap_event event)
{
	struct block block = { event.address_size >> HEAP_SIZE_BITS, event.address_size & SIZE_MASK,
			       event.time_site & SITE_MASK };

	if (block.site != HEAP_SITE_FREE)
		allocate(log, heap, block, cursor->time);
	else if (block.size == HEAP_RESIZING)
		cursor->resized = release(log, heap, block.start, cursor->time);
	else
		release(log, heap, block.start, cursor->time);
}

/*
 * Applies events up to @until for as long as they are of the usual kind, and returns the first that
 * is not. Every instruction here is paid for each allocation. The cells miss the cache as the
 * program's own blocks do, but they are known beforehand.
 */
static G_GNUC_NO_INLINE const struct heap_event *apply_usual(struct heap *heap,
							     const struct heap_event *event,
							     const struct heap_event *end,
							     __u64 until)
{
	const __u64 last_word = until << HEAP_SITE_BITS | SITE_MASK;
	struct blocks *blocks = heap->blocks;
	struct stacks stacks = heap->stacks;

	for (; event < end; event++) {
		__u64 word = read_once(&event->time_site), place = read_once(&event->address_size);
		__u64 ahead = read_once(&event[PREFETCH_CELL].address_size) >> HEAP_SIZE_BITS;
		__u32 site = word & SITE_MASK, size = place & SIZE_MASK;

		__builtin_prefetch(event + PREFETCH_EVENT);
		__builtin_prefetch(blocks_guess_cell(blocks, ahead), 1);
		if ((__s64)(word - last_word) > 0 || site >= stacks.count ||
		    (site << 1 | size) == (HEAP_SITE_FREE << 1 | HEAP_RESIZING) ||
		    !blocks_set_small(blocks, place >> HEAP_SIZE_BITS, size, site,
				      word >> HEAP_SITE_BITS))
			break;
		stacks_count(&stacks, site, size);
	}
	return event;
}

/*
 * The first event is taken whatever its time is by now, so that a changing log cannot hold this up.
 */
static void read_events(struct log *log, struct cursor *cursor, struct heap *heap, __u64 until)
{
	const struct heap_event *events = chunk_of(log, cursor)->events;
	const struct heap_event *first = events + cursor->next, *next = first;
	struct heap_event event;

	if (!heap->named.count && !log->fork)
		next = apply_usual(heap, first, events + cursor->used, until);
	if (next == first) {
		event.time_site = read_once(&first->time_site);
		if ((event.time_site & SITE_MASK) == HEAP_SITE_LONG) {
			read_long_event(log, cursor, heap, cursor->time);
			return;
		}
		event.address_size = read_once(&next++->address_size);
		apply(log, cursor, heap, event);
	}
	cursor->next += next - first;
	log->count += next - first;
}

bool log_read(struct log *log, struct heap *heap, __u64 time)
{
	struct cursor **waiting = (struct cursor **)log->waiting->pdata;
	const struct allowance *allowance = &log->context->allowance;
	__u64 count = log->count;

	while (log->waiting->len && waiting[0]->time <= time && !log->broken) {
		__u64 until = time;

		for (size_t i = 1; i < MIN(log->waiting->len, 3); i++)
			until = MIN(until, waiting[i]->time);
		read_events(log, waiting[0], heap, until);
		log->broken |= allowance->left < 0;
		if (!find_event(log, waiting[0]))
			g_ptr_array_remove_index_fast(log->waiting, 0);
		if (log->waiting->len > 1)
			sift_down(log->waiting, 0);
	}
	log->context->logged += log->count - count;
	heap->time = MAX(heap->time, time);
	if (unborn(log))
		heap_inherit_losses(unborn(log), heap);
	else
		log->fork = 0;
	return !log->broken && log->nr_passed <= 2 * HEAP_NR_CHUNKS;
}
