// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing in the code marks a case of a switch into which the one before falls through. So every
 * address that the function takes is tried as a jump table, and read for as long as its entries
 * lead into the function. One entry too many only makes the analysis more careful.
 */
#include <string.h>

#include "names/flow/function.h"

/* Position-independent code has offsets from the table, and other code has addresses. */
static bool read_entry(const struct image *image, __u64 table, size_t index, size_t size,
		       __u64 *target)
{
	size_t available = size;
	const void *bytes = image_bytes_at(image, table + index * size, &available);
	__s32 offset;

	if (!bytes || available < size)
		return false;
	memcpy(size == WORD_BYTES ? (void *)target : &offset, bytes, size);
	if (size != WORD_BYTES)
		*target = table + offset;
	return true;
}

static bool read_table(struct function *function, __u64 table, size_t size, bool *is_case)
{
	size_t count = 0;
	__u64 target;

	while (function_spend(function, 1) &&
	       read_entry(function->image, table, count, size, &target) &&
	       function_holds(function, target)) {
		is_case[index_at(function, target)] = true;
		count++;
	}
	return count;
}

bool function_find_cases(struct function *function, bool *is_case)
{
	bool dispatches = false, found = false;

	for (guint i = 0; i < function->instructions->len; i++) {
		const struct instruction *next = instruction_at(function, i);

		dispatches |= next->operation == OPERATION_JUMP &&
			      next->to.kind != OPERAND_CONSTANT;
	}
	for (guint i = 0; dispatches && i < function->instructions->len; i++) {
		const struct instruction *next = instruction_at(function, i);
		const struct operand *memory = &next->memory;

		if (next->operation == OPERATION_ADDRESS && next->from.base == RIP)
			found |= read_table(function, next->from.number, sizeof(__s32), is_case);
		else if (memory->kind == OPERAND_MEMORY && memory->base == NO_REGISTER &&
			 memory->scale == WORD_BYTES)
			found |= read_table(function, memory->number, WORD_BYTES, is_case);
	}
	return found;
}
