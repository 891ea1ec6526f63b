// SPDX-License-Identifier: GPL-2.0
#include "record/heap/heap.h"

#define DOUBT_WORDS (HEAP_LOST_BITS / 64)

struct heap *heap_new(struct allowance *allowance)
{
	struct heap *heap = g_new0(struct heap, 1);

	heap->blocks = blocks_new(allowance);
	ranges_init(&heap->named, allowance);
	stacks_init(&heap->stacks, allowance);
	heap->incomplete_from = G_MAXUINT64;
	return heap;
}

static bool is_doubted(const void *bits, __u64 start)
{
	return ((const __u64 *)bits)[heap_lost_bit(start) / 64] >> heap_lost_bit(start) % 64 & 1;
}

/* What was lost may have ended any named range. */
static void forget_doubted(struct heap *heap, const __u64 *doubted)
{
	blocks_remove_if(heap->blocks, is_doubted, doubted, heap->time);
	ranges_remove_overlaps(&heap->named, (struct block){ 0, G_MAXUINT64 }, heap->time);
}

struct heap *heap_fork(struct heap *heap)
{
	struct heap *copy = g_new0(struct heap, 1);

	copy->blocks = blocks_fork(heap->blocks);
	ranges_copy(&copy->named, &heap->named);
	stacks_copy(&copy->stacks, &heap->stacks);
	copy->time = heap->time;
	copy->incomplete_from = G_MAXUINT64;
	heap_inherit_losses(copy, heap);
	return copy;
}

void heap_inherit_losses(struct heap *copy, const struct heap *heap)
{
	if (heap->incomplete_from > heap->time)
		return;
	copy->incomplete_from = 0;
	if (heap->doubted)
		forget_doubted(copy, heap->doubted);
}

void heap_blur(struct heap *heap, struct block block, __u64 time)
{
	if (!block.site)
		return;
	heap_release(heap, block.start, time);
	block.site = HEAP_SITE_UNKNOWN;
	blocks_add(heap->blocks, block, time);
}

void heap_free(struct heap *heap)
{
	blocks_free(heap->blocks);
	ranges_clear(&heap->named);
	stacks_clear(&heap->stacks);
	g_free(heap->doubted);
	g_free(heap);
}

void heap_allocate(struct heap *heap, __u64 start, __u64 size, __u32 site, __u64 time)
{
	blocks_add(heap->blocks, (struct block){ start, size, site }, time);
	stacks_count(&heap->stacks, site, size);
}

struct block heap_release(struct heap *heap, __u64 start, __u64 time)
{
	struct block block = blocks_take(heap->blocks, start, time);

	if (heap->named.count)
		ranges_remove_overlaps(&heap->named, block, time);
	return block;
}

void heap_note_loss(struct heap *heap, __u64 from, __u64 until, const __u64 *frees)
{
	heap->incomplete_from = MIN(heap->incomplete_from, from);
	heap->doubt_until = until;
	heap->doubted = heap->doubted ?: g_new0(__u64, DOUBT_WORDS);
	for (size_t i = 0; i < DOUBT_WORDS; i++)
		heap->doubted[i] |= frees[i];
}

void heap_settle(struct heap *heap)
{
	if (!heap->doubted || heap->time < heap->doubt_until)
		return;
	forget_doubted(heap, heap->doubted);
	g_clear_pointer(&heap->doubted, g_free);
}

void heap_abandon(struct heap *heap)
{
	struct allowance *allowance = heap->named.allowance;

	blocks_free(heap->blocks);
	heap->blocks = blocks_new(allowance);
	ranges_clear(&heap->named);
	ranges_init(&heap->named, allowance);
	heap->incomplete_from = 0;
}

struct finding heap_find(const struct heap *heap, __u64 address, __u64 since)
{
	bool incomplete = heap->time >= heap->incomplete_from;
	struct finding finding = {};

	ranges_find(&heap->named, address, since, &finding);
	if (finding.block.site) {
		finding.in_doubt |= incomplete && heap->doubted;
		return finding;
	}
	blocks_find(heap->blocks, address, since, heap->time, &finding);
	if (incomplete)
		finding.in_doubt |= !finding.block.site ||
				    (heap->doubted &&
				     is_doubted(heap->doubted, finding.block.start));
	return finding;
}
