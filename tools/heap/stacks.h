/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each call stack a number, its site, without unwinding it again.
 *
 * A stack is unwound once, and kept with the places where its return addresses lay. A return
 * address fixes the shape of its frame, and so the place of the next. A later call is therefore
 * compared with a known stack word by word, and as long as they agree, the next word is there to be
 * read. Where they differ, the word that was found leads to another known stack with the same
 * beginning, or to none.
 *
 * Programs repeat themselves, so the first to be tried is the stack that came the last time that
 * the thread was at the same depth, had the same caller, and had last allocated at the same site.
 */
#ifndef ADDRTRACE_STACKS_H
#define ADDRTRACE_STACKS_H

#include "heap/log.h"
#include "heap/region.h"

#define STACK_BUCKET_BITS 17
#define HINT_BITS	  14
#define HINT_BANKS	  16
#define NO_REBASE	  (-1)
#define NO_STEP		  (-2)
#define MAX_FRAME_WORDS	  (1 << 20)

/*
 * A word that leads to no known code may lie past the end of a coroutine's stack, where the next
 * such stack has a guard. This turns its step's rebase into a value below NO_STEP, and back.
 */
#define DOUBTED(rebase) (-4 - (rebase))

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
	__u32 generation;
	uintptr_t key; /* the word that it has there */
	struct step steps[HEAP_MAX_FRAMES + 1]; /* all past the last have NO_STEP */
};

#pragma GCC visibility push(hidden)
extern struct stacks {
	struct region region; /* of struct stack, by site */
	__u32 generation; /* it changes when a library is unloaded */
	__u32 count;
	__u32 hints[HINT_BANKS][1 << HINT_BITS]; /* the banks keep threads off each other's lines */
	__u32 buckets[1 << STACK_BUCKET_BITS];
} stacks;
#pragma GCC visibility pop

bool stacks_init(void);
void stacks_after_fork(void);
/* Call it when a library has been unloaded, since another may take its addresses. */
void stacks_forget(void);
/* For stack_site(). */
__u32 stack_search(struct thread *thread, const uintptr_t *frame);
/* As step_base(), but also NULL if the step's word cannot be read. */
const uintptr_t *step_doubted_base(const struct step *step, const uintptr_t *base);
/* The site of the ranges that are given this label from this stack. */
__u32 stack_with_label(struct thread *thread, __u32 site, const char *label);

static inline struct stack *stack_of(__u32 site)
{
	return (struct stack *)stacks.region.base + site;
}

/* Returns NULL if rbp is no frame pointer after all. */
static inline const uintptr_t *step_base(__s32 rebase, const uintptr_t *base)
{
	const uintptr_t *next;

	if (rebase == NO_REBASE)
		return base;
	next = (const uintptr_t *)base[rebase];
	return (uintptr_t)next - (uintptr_t)base - 1 < MAX_FRAME_WORDS * sizeof(*base) ? next :
											 NULL;
}

/*
 * Compares the steps after @step. Returns the first that differs, which is one with NO_STEP if all
 * agree; or NULL as step_base() does.
 */
static inline const struct step *steps_compare(const struct step *step, const uintptr_t **base)
{
	do {
		if (unlikely((++step)->rebase != NO_REBASE)) {
			if (step->rebase == NO_STEP)
				break;
			*base = step->rebase < NO_STEP ? step_doubted_base(step, *base) :
							 step_base(step->rebase, *base);
			if (unlikely(!*base))
				return NULL;
		}
	} while ((*base)[step->offset] == step->address);
	return step;
}

static inline bool stack_is_current(const struct stack *stack, const uintptr_t *frame)
{
	const struct step *step;

	if (stack->steps->address != frame[1] ||
	    stack->generation != __atomic_load_n(&stacks.generation, __ATOMIC_RELAXED))
		return false;
	step = steps_compare(stack->steps, &frame);
	return step && step->rebase == NO_STEP;
}

/* @frame is the frame pointer of the function that the program has called. */
static inline __u32 stack_site(struct thread *thread, const uintptr_t *frame)
{
	__u64 situation = frame[1] + ((uintptr_t)frame << 20) + ((__u64)thread->site << 40);
	__u32 *hint = &stacks.hints[thread->number % HINT_BANKS][hash_bits(situation, HINT_BITS)];
	__u32 site = load_acquire(hint);

	if (unlikely(!stack_is_current(stack_of(site), frame))) {
		site = stack_search(thread, frame);
		store_release(hint, site);
	}
	thread->site = site;
	return site;
}

#endif
