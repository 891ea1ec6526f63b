/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a register's value without running the code: a base, plus an offset, plus some
 * multiple of a stride. In a loop over an array of 200-byte structs, a pointer to the member at
 * 128 is "an element, plus 128, plus a multiple of 200", whatever the compiler made of the index.
 */
#ifndef ADDRTRACE_VALUE_H
#define ADDRTRACE_VALUE_H

#include "names/types/type.h"

enum base {
	BASE_ZERO, /* it is a number, or a pointer of which nothing is known */
	BASE_DIFFERENCE, /* of two pointers, so adding it to one leads to another object */
	BASE_ELEMENT, /* the start of an object of the value's type */
	BASE_RESULT, /* what the value's call returned */
	BASE_FRAME, /* the stack pointer before the function was called */
	BASE_IMAGE, /* the linker's address 0 */
	BASE_THREAD, /* the thread pointer */
	BASE_TLS, /* the start of the binary's thread-local variables */
};

struct value {
	__s64 offset; /* with a stride: that of the first iteration, or of index 0 */
	struct type *type; /* NULL unless the base is an element */
	__u32 stride;
	__u32 call : 28; /* if it derives from a call's result: that instruction's index, plus 1 */
	__u32 base : 4;
	__s32 call_offset; /* of the element in that result */
	/* Where paths have met, the others' offsets were at most this far below and above. */
	__u32 below;
	__u32 above;
};

#define UNKNOWN_VALUE ((struct value){ .stride = 1 })

static inline struct value value_at(enum base base, __s64 offset)
{
	return (struct value){ offset, .base = base };
}

static inline struct value pointer_to(struct type *type)
{
	return type ? (struct value){ .type = type, .base = BASE_ELEMENT } : UNKNOWN_VALUE;
}

static inline bool value_is(struct value value, enum base base)
{
	return value.base == base && !value.stride;
}

static inline bool value_is_unknown(struct value value)
{
	return value.base == BASE_ZERO && value.stride == 1;
}

bool value_equal(struct value a, struct value b);
struct value value_add(struct value a, struct value b);
struct value value_subtract(struct value a, struct value b);
struct value value_scale(struct value value, __s64 factor);
struct value value_multiply(struct value a, struct value b);
struct value value_mask(struct value value, __s64 mask);
/* What holds where it may be either. */
struct value value_join(struct value a, struct value b);

/* For BASE_ELEMENT: makes the offset one within an element. Fails if it may lie outside. */
bool value_normalize(struct value *value);
/* Takes in that it points @offset bytes into a @type, unless it is known to lie in a larger one. */
void value_declare(struct value *value, struct type *type, __s64 offset);

#endif
