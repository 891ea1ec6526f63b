// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "compat.h"
#include "stream/ring.h"

/*
 * A channel without a name has no file, and relay only tests this result for failure. A global
 * channel has a single buffer, so relay allocates nothing for other CPUs, now or at hotplug.
 */
static struct dentry *create_no_file(const char *name, struct dentry *parent, umode_t mode,
				     struct rchan_buf *buffer, int *is_global)
{
	struct ring *ring = buffer->chan->private_data;

	ring->buffer = buffer;
	*is_global = 1;
	return name ? NULL : (struct dentry *)ring;
}

static int remove_no_file(struct dentry *dentry)
{
	return 0;
}

static const struct rchan_callbacks relay_callbacks = {
	.create_buf_file = create_no_file,
	.remove_buf_file = remove_no_file,
};

/* The pages come from the calling CPU's node. */
int at_ring_open(struct ring *ring, size_t bytes)
{
	u32 subbuf_records = DIV_ROUND_UP(bytes, RING_SUBBUFS * ADDRTRACE_RECORD_SIZE);

	*ring = (struct ring){
		.subbuf_records = subbuf_records,
		.capacity = subbuf_records * RING_SUBBUFS,
	};
	ring->channel = relay_open(NULL, NULL, (size_t)subbuf_records * ADDRTRACE_RECORD_SIZE,
				   RING_SUBBUFS, &relay_callbacks, ring);
	return ring->channel ? 0 : -ENOMEM;
}

void at_ring_close(struct ring *ring)
{
	relay_close(ring->channel);
}

static u64 subbufs_read(const struct ring *ring)
{
	/* Orders the reader's use of a slot before our next write. Pairs with at_ring_consume(). */
	return smp_load_acquire(&ring->tail) / ring->subbuf_records;
}

/* Free slots. A sub-buffer becomes free only once all of it has been read. */
u64 at_ring_room(const struct ring *ring)
{
	return subbufs_read(ring) * ring->subbuf_records + ring->capacity - at_ring_filled(ring);
}

static void take_subbuf(struct ring *ring)
{
	/*
	 * Only the writer credits relay, and only now: relay drops credit for a sub-buffer that it
	 * does not yet count as finished.
	 */
	relay_subbufs_consumed(ring->channel, 0,
			       subbufs_read(ring) - ring->buffer->subbufs_consumed);
	ring->next = relay_reserve(ring->channel, ring->channel->subbuf_size);
	ring->subbuf_end = ring->next + ring->subbuf_records;
	ring->subbuf_end_position += ring->subbuf_records;
}

/* Moves limit past at least one slot and at most @slots, which at_ring_room() must cover. */
void at_ring_extend(struct ring *ring, u64 slots)
{
	if (ring->next == ring->subbuf_end)
		take_subbuf(ring);
	ring->limit = ring->next + min_t(u64, slots, ring->subbuf_end - ring->next);
}

/* There must be room. Leaves limit at next, since the caller's last count of room is stale. */
void at_ring_put(struct ring *ring, const union addrtrace_record *record)
{
	at_ring_extend(ring, 1);
	*ring->next++ = *record;
}

/* The unread records that lie side by side in memory. */
const union addrtrace_record *at_ring_peek(const struct ring *ring, size_t *count)
{
	const union addrtrace_record *records = ring->buffer->start;
	u32 index = ring->tail % ring->capacity;

	*count = min_t(u64, at_ring_unread(ring), ring->capacity - index);
	return records + index;
}

void at_ring_consume(struct ring *ring, u64 count)
{
	/* Pairs with subbufs_read(). */
	smp_store_release(&ring->tail, ring->tail + count);
}

int at_ring_map(const struct ring *ring, struct vm_area_struct *vma)
{
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	/* A child may have dropped the right to read, and a mapping cannot check for it. */
	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTDUMP | VM_DONTEXPAND, VM_MAYWRITE);
	return vm_map_pages(vma, ring->buffer->page_array, ring->buffer->page_count);
}
