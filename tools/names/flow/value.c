// SPDX-License-Identifier: GPL-2.0
/* The arithmetic wraps, as the processor's does. */
#include "names/flow/value.h"

static __u64 magnitude(__u64 number)
{
	return (__s64)number < 0 ? -number : number;
}

/* The greatest common divisor; or 1, which says least, if that is too large. */
static __u32 common_stride(__u64 a, __u64 b)
{
	while (b) {
		__u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a <= G_MAXUINT32 ? a : 1;
}

static struct value moved(struct value value, __u64 offset, __u64 stride)
{
	value.offset = (__s64)(value.offset + offset);
	value.stride = common_stride(value.stride, stride);
	return value_is_unknown(value) ? UNKNOWN_VALUE : value;
}

bool value_equal(struct value a, struct value b)
{
	return a.offset == b.offset && a.type == b.type && a.stride == b.stride &&
	       a.call == b.call && a.base == b.base && a.below == b.below && a.above == b.above;
}

struct value value_add(struct value a, struct value b)
{
	if (b.base == BASE_ZERO)
		return moved(a, b.offset, b.stride);
	if (a.base == BASE_ZERO)
		return moved(b, a.offset, a.stride);
	/* The linker gives a library's thread-local variable as its distance from that pointer. */
	if (a.base == BASE_THREAD && b.base == BASE_TLS)
		return moved(b, a.offset, a.stride);
	if (a.base == BASE_TLS && b.base == BASE_THREAD)
		return moved(a, b.offset, b.stride);
	return UNKNOWN_VALUE;
}

/* Two pointers into one array lie a multiple of the element's size apart. */
struct value value_subtract(struct value a, struct value b)
{
	if (b.base == BASE_ZERO && (b.stride != 1 || a.base == BASE_ZERO))
		return moved(a, -(__u64)b.offset, b.stride);
	if (a.base == BASE_ELEMENT && b.base == BASE_ELEMENT && a.type == b.type &&
	    a.type->size > 1)
		return moved((struct value){ .stride = common_stride(a.type->size, a.stride) },
			     (__u64)a.offset - b.offset, b.stride);
	return (struct value){ .stride = 1, .base = BASE_DIFFERENCE };
}

struct value value_scale(struct value value, __s64 factor)
{
	if (factor == 1)
		return value;
	if (value.base != BASE_ZERO) {
		if (factor == -1)
			return value_subtract(value_at(BASE_ZERO, 0), value);
		value = UNKNOWN_VALUE;
	}
	return moved(value_at(BASE_ZERO, 0), (__u64)value.offset * factor,
		     magnitude(factor) > G_MAXUINT32 ? 1 : value.stride * magnitude(factor));
}

static __s64 known_factor(struct value value)
{
	return value.base == BASE_ZERO ? common_stride(value.stride, magnitude(value.offset)) : 1;
}

struct value value_multiply(struct value a, struct value b)
{
	if (value_is(b, BASE_ZERO))
		return value_scale(a, b.offset);
	return value_scale(value_scale(UNKNOWN_VALUE, known_factor(a)), known_factor(b));
}

struct value value_mask(struct value value, __s64 mask)
{
	if (value_is(value, BASE_ZERO))
		return value_at(BASE_ZERO, value.offset & mask);
	return value_scale(UNKNOWN_VALUE, (__s64)(mask & -(__u64)mask));
}

bool value_normalize(struct value *value)
{
	const struct type *type = value->type;
	__s64 size = (__s64)type->size;

	if (type->flexible)
		return value->offset >= 0;
	if (type_is_scalar(type) || (value->stride && value->stride % size == 0)) {
		value->offset = (value->offset % size + size) % size;
		value->stride = 0;
	}
	return value->offset >= 0 && value->offset < size;
}

/* Whether @offset bytes before @outer, an @inner begins. */
static bool lies_in(struct value outer, const struct type *inner, __s64 offset)
{
	outer = moved(outer, -(__u64)offset, 0);
	return outer.type && value_normalize(&outer) &&
	       type_holds(outer.type, outer.offset, inner, 0) &&
	       (!outer.stride || !type_leaf(outer.type, outer.offset, outer.stride).stride);
}

static bool is_null(struct value value)
{
	return value_is(value, BASE_ZERO) && !value.offset;
}

/* Two addresses in the frame may be two steps of a loop, or two variables. The distance tells. */
static struct value join_alike(struct value a, struct value b)
{
	__u64 distance = magnitude((__u64)a.offset - b.offset);
	__u32 *side = b.offset < a.offset ? &a.below : &a.above;

	a.call = a.call == b.call ? a.call : 0;
	if (a.base >= BASE_FRAME) {
		a.below = MAX(a.below, b.below);
		a.above = MAX(a.above, b.above);
		*side = MAX(*side, MIN(distance, G_MAXUINT32));
	}
	return moved(a, 0, common_stride(b.stride, distance));
}

/* Of a pointer to a member and one to an object like that member, the second holds for both. */
struct value value_join(struct value a, struct value b)
{
	if (a.base == b.base && a.type == b.type && (a.call == b.call || a.base != BASE_RESULT))
		return join_alike(a, b);
	if (is_null(a) || is_null(b))
		return is_null(a) ? b : a;
	if (!a.type || !b.type)
		return UNKNOWN_VALUE;
	a.call = 0;
	b.call = 0;
	if (lies_in(b, a.type, a.offset))
		return a;
	return lies_in(a, b.type, b.offset) ? b : UNKNOWN_VALUE;
}

void value_declare(struct value *value, struct type *type, __s64 offset)
{
	struct value declared = moved(pointer_to(type), offset, 0);

	if (value->type && ((value->type == type && value->offset == offset && !value->stride) ||
			    lies_in(*value, type, offset) || type_is_byte(type)))
		return;
	if (value->call && !value->stride) {
		declared.call = value->call;
		declared.call_offset = (__s32)(value->call_offset + (__u64)value->offset - offset);
	}
	*value = declared;
}
