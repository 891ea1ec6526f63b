/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of records with one writer, which may be an NMI, and one reader. relay holds the pages
 * and hands out sub-buffers. Its own positions move before the bytes exist and carry no barriers,
 * so the two sides meet at head and tail instead. Positions count records and never wrap.
 */
#ifndef ADDRTRACE_RING_H
#define ADDRTRACE_RING_H

#include <linux/addrtrace.h>
#include <linux/cache.h>
#include <linux/relay.h>

#define RING_SUBBUFS 8

struct ring {
	/* The writer's. Slots from next up to limit can be filled without another look. */
	union addrtrace_record *next;
	union addrtrace_record *limit;
	union addrtrace_record *subbuf_end;
	u64 subbuf_end_position;

	struct rchan *channel;
	struct rchan_buf *buffer;
	u32 subbuf_records;
	u32 capacity;

	u64 head ____cacheline_aligned;
	u64 tail ____cacheline_aligned;
};

int at_ring_open(struct ring *ring, size_t bytes);
void at_ring_close(struct ring *ring);

/* Writer */

static inline u64 at_ring_filled(const struct ring *ring)
{
	return ring->subbuf_end_position - (ring->subbuf_end - ring->next);
}

u64 at_ring_room(const struct ring *ring);
void at_ring_extend(struct ring *ring, u64 slots);
void at_ring_put(struct ring *ring, const union addrtrace_record *record);

static inline void at_ring_publish(struct ring *ring)
{
	/* Orders the records before the head that covers them. Pairs with at_ring_head(). */
	smp_store_release(&ring->head, at_ring_filled(ring));
}

/* Reader */

static inline u64 at_ring_head(const struct ring *ring)
{
	/* Pairs with at_ring_publish(). */
	return smp_load_acquire(&ring->head);
}

static inline u64 at_ring_unread(const struct ring *ring)
{
	u64 tail = READ_ONCE(ring->tail);

	return at_ring_head(ring) - tail;
}

const union addrtrace_record *at_ring_peek(const struct ring *ring, size_t *count);
void at_ring_consume(struct ring *ring, u64 count);
int at_ring_map(const struct ring *ring, struct vm_area_struct *vma);

#endif
