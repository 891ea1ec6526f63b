// SPDX-License-Identifier: GPL-2.0
#include "record/heap/stacks.h"

#include <string.h>

#define FIRST_COUNT 64
/* A line's totals are over all its stacks, so those that no sample has hit are of use too. */
#define FREE_UNSAMPLED	      1024
#define SAMPLES_PER_UNSAMPLED 256

struct stack {
	__u32 users;
	__u32 id; /* 0 until it is in the trace */
	__u32 pid;
	__u64 time;
	struct heap_stack description;
};

void stacks_init(struct stacks *stacks, struct allowance *allowance)
{
	*stacks = (struct stacks){ allowance };
}

static void grow(struct stacks *stacks, __u32 count)
{
	stacks->uses = g_renew(struct site_use, stacks->uses, count);
	stacks->allowance->left -= (count - stacks->count) * sizeof(*stacks->uses);
	while (stacks->count < count)
		stacks->uses[stacks->count++] = (struct site_use){};
}

void stacks_copy(struct stacks *copy, const struct stacks *stacks)
{
	stacks_init(copy, stacks->allowance);
	grow(copy, stacks->count);
	for (__u32 i = 0; i < stacks->count; i++) {
		copy->uses[i].stack = stacks->uses[i].stack;
		if (copy->uses[i].stack)
			copy->uses[i].stack->users++;
	}
}

static void drop_stack(const struct stacks *stacks, struct stack *stack)
{
	if (!stack || --stack->users)
		return;
	stacks->allowance->left += sizeof(*stack);
	g_free(stack);
}

void stacks_clear(struct stacks *stacks)
{
	for (__u32 i = 0; i < stacks->count; i++)
		drop_stack(stacks, stacks->uses[i].stack);
	stacks->allowance->left += stacks->count * sizeof(*stacks->uses);
	g_free(stacks->uses);
}

void stacks_describe(struct stacks *stacks, __u64 number, const struct heap_stack *description,
		     __u32 pid, __u64 time)
{
	struct stack stack = { .users = 1, .pid = pid, .time = time, .description = *description };

	if (number < HEAP_SITE_FIRST || number >= HEAP_SITE_LONG || stacks->allowance->left < 0)
		return;
	if (number >= stacks->count)
		grow(stacks, CLAMP(number + number / 2, FIRST_COUNT, HEAP_SITE_LONG));
	/* A child may give a number again that its parent gave just after the fork. */
	drop_stack(stacks, stacks->uses[number].stack);
	stack.description.label[HEAP_LABEL_SIZE - 1] = 0;
	stacks->uses[number].stack = g_memdup2(&stack, sizeof(stack));
	stacks->allowance->left -= sizeof(stack);
}

/* A call may be the last instruction of its function, so its own last byte stands for it. */
static void write_stack(struct stack *stack, struct catalogue *catalogue)
{
	struct addrtrace_sideband entry = { stack->time, ADDRTRACE_SIDEBAND_SITE, stack->pid,
					    stack->pid, .offset = ++catalogue->nr_sites };
	const struct heap_stack *description = &stack->description;
	g_autoptr(GString) frames = g_string_new(NULL);

	for (size_t i = 0; i < HEAP_MAX_FRAMES && description->returns[i]; i++)
		g_string_append_printf(frames, "%s%llx", i ? " " : "", description->returns[i] - 1);
	stack->id = entry.offset;
	entry.name = frames->str;
	catalogue->write(catalogue->context, &entry);
	entry.type = ADDRTRACE_SIDEBAND_SITE_LABEL;
	entry.name = description->label;
	if (*entry.name)
		catalogue->write(catalogue->context, &entry);
}

__u32 stacks_id(const struct stacks *stacks, __u32 number, struct catalogue *catalogue)
{
	struct stack *stack = number < stacks->count ? stacks->uses[number].stack : NULL;

	if (stack && !stack->id)
		write_stack(stack, catalogue);
	return stack ? stack->id : 0;
}

static int by_bytes(const void *left, const void *right)
{
	const struct site_use *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void write_largest_unsampled(const struct stacks *stacks, struct catalogue *catalogue)
{
	__u64 most = FREE_UNSAMPLED + catalogue->nr_samples / SAMPLES_PER_UNSAMPLED;
	g_autoptr(GPtrArray) unsampled = g_ptr_array_new();

	for (__u32 i = 0; i < stacks->count && catalogue->nr_unsampled < most; i++) {
		if (stacks->uses[i].blocks && stacks->uses[i].stack && !stacks->uses[i].stack->id)
			g_ptr_array_add(unsampled, &stacks->uses[i]);
	}
	g_ptr_array_sort(unsampled, by_bytes);
	for (guint i = 0; i < unsampled->len && catalogue->nr_unsampled < most; i++) {
		const struct site_use *use = unsampled->pdata[i];

		write_stack(use->stack, catalogue);
		catalogue->nr_unsampled++;
	}
}

static bool any_is_written(const struct stacks *stacks)
{
	for (__u32 i = 0; i < stacks->count; i++) {
		if (stacks->uses[i].stack && stacks->uses[i].stack->id)
			return true;
	}
	return false;
}

void stacks_write_totals(const struct stacks *stacks, __u32 pid, __u64 time,
			 struct catalogue *catalogue)
{
	struct addrtrace_sideband entry = { 0, ADDRTRACE_SIDEBAND_SITE_TOTALS, pid, pid,
					    .name = "" };

	if (!any_is_written(stacks))
		return;
	write_largest_unsampled(stacks, catalogue);
	for (__u32 i = 0; i < stacks->count; i++) {
		const struct site_use *use = &stacks->uses[i];

		if (!use->blocks || !use->stack || !use->stack->id)
			continue;
		entry.time = MAX(time, use->stack->time);
		entry.offset = use->stack->id;
		entry.start = use->blocks;
		entry.length = use->bytes;
		catalogue->write(catalogue->context, &entry);
	}
}
