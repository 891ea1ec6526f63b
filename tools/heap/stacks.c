// SPDX-License-Identifier: GPL-2.0
#include "heap/stacks.h"

#include <sys/mman.h>

#include "heap/frames.h"

#define LABEL_STEP HEAP_MAX_FRAMES

struct stacks stacks;

/* How far a stack has been unwound. */
struct cursor {
	const uintptr_t *base;
	__u32 top; /* of the latest frame, which is the next one's rsp */
	__s32 rbp; /* where the next frame's rbp is kept, or NO_REBASE */
};

static __u64 stack_branch(__u32 site, unsigned int step)
{
	return (__u64)site << 8 | step;
}

static __u32 *stack_bucket(__u64 branch, uintptr_t key)
{
	return &stacks.buckets[hash_bits(key + (branch << 20), STACK_BUCKET_BITS)];
}

static __u32 stack_find(__u64 branch, uintptr_t key)
{
	__u32 site = load_acquire(stack_bucket(branch, key));

	while (site && unlikely(stack_of(site)->key != key || stack_of(site)->branch != branch))
		site = stack_of(site)->next;
	return site;
}

bool stacks_init(void)
{
	size_t limit = (HEAP_SITE_LONG + 1) * sizeof(struct stack);

	stacks.count = HEAP_SITE_FIRST;
	if (!region_map(&stacks.region, REGION_STACKS, -1, limit))
		return false;
	/* This takes effect only once there are thousands of stacks, as in a compiler. */
	madvise(stacks.region.base, stacks.region.size, MADV_HUGEPAGE);
	return true;
}

/* Another thread may have been growing the region. If it got half way, it can grow no more. */
void stacks_after_fork(void)
{
	stacks.region.growing = false;
}

void stacks_forget(void)
{
	frames_forget();
	__atomic_add_fetch(&stacks.generation, 1, __ATOMIC_RELEASE);
}

/* Finds the return address of the frame that is running at @address. */
static bool unwind_frame(struct cursor *cursor, uintptr_t address, struct step *step)
{
	const uintptr_t *known = cursor->base + cursor->top - 1;
	struct frame_rule rule = frame_rule_at(address);

	if (!rule.top || (rule.from_rbp && (cursor->rbp == NO_REBASE ||
					    !frame_is_readable(cursor->base + cursor->rbp, known))))
		return false;
	step->rebase = rule.from_rbp ? cursor->rbp : NO_REBASE;
	if (rule.from_rbp)
		*cursor = (struct cursor){ step_base(step->rebase, cursor->base), 0, NO_REBASE };
	cursor->top += rule.top;
	step->offset = cursor->top - 1;
	if (!cursor->base || rule.saved_rbp > rule.top ||
	    !frame_is_readable(cursor->base + step->offset, known))
		return false;
	if (rule.saved_rbp)
		cursor->rbp = cursor->top - rule.saved_rbp;
	step->address = cursor->base[step->offset];
	return true;
}

static void unwind(struct stack *stack, const uintptr_t *frame)
{
	struct cursor cursor = { frame, 2, 0 };
	struct step *step = stack->steps, *last = step + HEAP_MAX_FRAMES;

	*step = (struct step){ frame[1], NO_REBASE, 1 };
	while (++step < last && unwind_frame(&cursor, step[-1].address, step))
		;
	if (step - 1 > stack->steps && !frame_is_described(step[-1].address))
		step[-1].rebase = DOUBTED(step[-1].rebase);
	while (step <= last)
		*step++ = (struct step){ .rebase = NO_STEP };
}

COLD const uintptr_t *step_doubted_base(const struct step *step, const uintptr_t *base)
{
	const uintptr_t *next = step_base(DOUBTED(step->rebase), base);

	return next && frame_is_readable(next + step->offset, base + step[-1].offset) ? next : NULL;
}

static void describe(struct heap_stack *description, const struct stack *stack)
{
	__u64 *next = description->returns;

	for (size_t i = 0; stack->steps[i].rebase != NO_STEP; i++) {
		if (!is_own_code(stack->steps[i].address))
			*next++ = stack->steps[i].address;
	}
}

/* The recorder hears of a site before any thread can find it. Two threads may both add one. */
static __u32 publish(struct thread *thread, const struct stack *new, struct heap_stack *description)
{
	__u32 *bucket = stack_bucket(new->branch, new->key);
	struct stack *stack;
	__u32 site;

	if (load_acquire(&stacks.count) >= HEAP_SITE_LONG || !log_has_room_for_site(thread))
		return HEAP_SITE_UNKNOWN;
	site = __atomic_fetch_add(&stacks.count, 1, __ATOMIC_RELAXED);
	if (site >= HEAP_SITE_LONG || !region_reach(&stacks.region, (site + 1) * sizeof(*stack)))
		return HEAP_SITE_UNKNOWN;
	describe(description, new);
	log_site(thread, site, description);
	stack = stack_of(site);
	*stack = *new;
	stack->next = load_acquire(bucket);
	while (!exchange_if(bucket, &stack->next, site))
		;
	return site;
}

static COLD __u32 stack_add(struct thread *thread, const uintptr_t *frame, __u64 branch,
			    uintptr_t key)
{
	struct stack stack = { branch, .generation = load_acquire(&stacks.generation), .key = key };
	struct heap_stack description = {};

	KEEP_ERRNO;
	unwind(&stack, frame);
	return publish(thread, &stack, &description);
}

/* Each generation has a root of its own, which lies above every stack_branch(). */
__u32 stack_search(struct thread *thread, const uintptr_t *frame)
{
	__u64 branch = (__u64)load_acquire(&stacks.generation) << 32;
	const uintptr_t *base = frame;
	uintptr_t found = frame[1];
	size_t depth = 0;

	for (__u32 site; (site = stack_find(branch, found));) {
		const struct step *step = steps_compare(&stack_of(site)->steps[depth], &base);

		if (!step || step->rebase == NO_STEP)
			return step ? site : HEAP_SITE_UNKNOWN;
		found = base[step->offset];
		depth = step - stack_of(site)->steps;
		branch = stack_branch(site, depth);
	}
	return stack_add(thread, frame, branch, found);
}

__u32 stack_with_label(struct thread *thread, __u32 site, const char *label)
{
	struct heap_stack description = {};
	struct stack stack;
	uintptr_t hash = 0;
	__u32 known;

	KEEP_ERRNO;
	if (site == HEAP_SITE_UNKNOWN)
		return site;
	for (size_t i = 0; i < HEAP_LABEL_SIZE - 1 && label[i]; i++) {
		description.label[i] = label[i];
		hash = (hash ^ hash >> 32 ^ (unsigned char)label[i]) * GOLDEN_RATIO;
	}
	known = stack_find(stack_branch(site, LABEL_STEP), hash);
	if (known)
		return known;
	stack = *stack_of(site);
	stack.branch = stack_branch(site, LABEL_STEP);
	stack.key = hash;
	return publish(thread, &stack, &description);
}
