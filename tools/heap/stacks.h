/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each call stack a number, its site, without unwinding it again.
 *
 * A stack is unwound once, and kept with the places where its return addresses lay. A return address
 * fixes the shape of its frame, and so the place of the next. A later call is therefore compared with
 * a known stack word by word, and as long as they agree, the next word is there to be read. Where they
 * differ, the word that was found leads to another known stack with the same beginning, or to none.
 */
#ifndef ADDRTRACE_STACKS_H
#define ADDRTRACE_STACKS_H

#include "heap/log.h"
#include "heap/region.h"

#define STACK_BUCKET_BITS 17
#define NO_REBASE	  (-1)
#define NO_STEP		  (-2)
#define MAX_FRAME_WORDS	  (1 << 20)

/* Offsets are in words from a base, which begins as the frame pointer of the allocator's entry. */
struct step {
	uintptr_t address;
	__s32 rebase; /* if the frame's size varies: where its rbp lies, which is the next base */
	__u32 offset;
};

/* It never changes once it can be found. */
struct stack {
	__u64 branch; /* by stack_branch(): where it parts from the stack that leads to it */
	__u32 next; /* in its bucket */
	uintptr_t key; /* the word that it has there */
	struct step steps[HEAP_MAX_FRAMES + 1]; /* all past the last have NO_STEP */
};

#pragma GCC visibility push(hidden)
extern struct stacks {
	struct region region; /* of struct stack, by site */
	__u64 root; /* the branch before a first step; it changes when a library is unloaded */
	__u32 count;
	__u32 buckets[1 << STACK_BUCKET_BITS];
} stacks;
#pragma GCC visibility pop

bool stacks_init(void);
void stacks_after_fork(void);
/* Call it when a library has been unloaded, since another may take its addresses. */
void stacks_forget(void);
/* For stack_site(). */
__u32 stack_add(struct thread *thread, const uintptr_t *frame, __u64 branch, uintptr_t key);
/* The site of the ranges that are given this label from this stack. */
__u32 stack_with_label(struct thread *thread, __u32 site, const char *label);

static inline struct stack *stack_of(__u32 site)
{
	return (struct stack *)stacks.region.base + site;
}

static inline __u64 stack_branch(__u32 site, unsigned int step)
{
	return (__u64)site << 8 | step;
}

static inline __u32 *stack_bucket(__u64 branch, uintptr_t key)
{
	return &stacks.buckets[hash_bits(key + (branch << 20), STACK_BUCKET_BITS)];
}

static inline __u32 stack_find(__u64 branch, uintptr_t key)
{
	__u32 site = load_acquire(stack_bucket(branch, key));

	while (site && unlikely(stack_of(site)->key != key || stack_of(site)->branch != branch))
		site = stack_of(site)->next;
	return site;
}

/* Returns NULL if rbp is no frame pointer after all. */
static inline const uintptr_t *step_base(const struct step *step, const uintptr_t *base)
{
	const uintptr_t *next;

	if (step->rebase == NO_REBASE)
		return base;
	next = (const uintptr_t *)base[step->rebase];
	return (uintptr_t)next - (uintptr_t)base - 1 < MAX_FRAME_WORDS * sizeof(*base) ? next :
											 NULL;
}

/* @frame is the frame pointer of the function that the program has called. */
static inline __u32 stack_site(struct thread *thread, const uintptr_t *frame)
{
	__u64 branch = __atomic_load_n(&stacks.root, __ATOMIC_RELAXED);
	const uintptr_t *base = frame;
	uintptr_t found = frame[1];
	size_t depth = 0;

	for (;;) {
		__u32 site = stack_find(branch, found);
		const struct step *step = &stack_of(site)->steps[depth];

		if (unlikely(!site))
			return stack_add(thread, frame, branch, found);
		do {
			if (unlikely((++step)->rebase != NO_REBASE)) {
				if (step->rebase == NO_STEP)
					return site;
				base = step_base(step, base);
				if (unlikely(!base))
					return HEAP_SITE_UNKNOWN;
			}
			found = base[step->offset];
		} while (found == step->address);
		depth = step - stack_of(site)->steps;
		branch = stack_branch(site, depth);
	}
}

#endif
