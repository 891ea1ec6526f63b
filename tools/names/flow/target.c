// SPDX-License-Identifier: GPL-2.0
/* From what is known of an address to the variable, the type and the member there. */
#include "names/flow/function.h"

/*
 * An index near the end of a variable is as likely to be "next[i - 1]", and paths that have met may
 * have come from two variables.
 */
static bool may_leave(const struct type *type, struct value address, __u64 offset)
{
	if (!address.stride || !type->size || type->flexible)
		return false;
	if (address.below > offset || offset + address.above >= type->size)
		return true;
	return type->size - offset <= (type->kind == TYPE_ARRAY ? type->size / 2 : address.stride);
}

static struct value element_in(struct type *type, struct value address, __u64 offset)
{
	struct type *element = type && !may_leave(type, address, offset) ? type_element(type) :
									   NULL;
	struct value value = pointer_to(element && element->size ? element : NULL);

	if (value.type) {
		value.offset = (__s64)(type == element ? offset : offset % element->size);
		value.stride = address.stride;
	}
	return value;
}

/* An optimiser may say that a variable is wherever its value can be found, even within another. */
static bool outranks(const struct local *local, const struct local *other)
{
	if (!other || local->type->size != other->type->size)
		return !other || local->type->size > other->type->size;
	return local->lasting && !other->lasting;
}

static void find_local(struct target *target, struct function *function, const struct state *state,
		       size_t index, struct value address)
{
	if (!function_spend(function, function->locals->len))
		return;
	for (guint i = 0; i < function->locals->len; i++) {
		const struct local *local = &g_array_index(function->locals, struct local, i);
		__u64 size = local->indirect ? WORD_BYTES : local->piece.to - local->piece.from;
		struct value base = value_at(BASE_FRAME, 0);
		__u64 offset;

		if (index < local->from || index >= local->to)
			continue;
		if (local->reg != NO_REGISTER)
			base = state->registers[local->reg];
		offset = (__u64)address.offset - base.offset - local->offset;
		if (!value_is(base, BASE_FRAME) || offset >= size ||
		    !outranks(local, target->local))
			continue;
		target->local = local;
		target->indirect = local->indirect;
		target->value = element_in(local->indirect ? NULL : local->type, address,
					   local->piece.from + offset);
	}
}

static void find_static(struct target *target, struct function *function, struct value address)
{
	const struct symbol *symbol = image_symbol_at(function->image, SYMBOL_VARIABLE,
						      address.offset);

	if (symbol)
		target->value = element_in(flows_variable_type(function->flows, function->image,
							       symbol->span.from),
					   address, address.offset - symbol->span.from);
}

static void find_thread_local(struct target *target, struct function *function,
			      struct value address)
{
	const struct symbol *symbol = image_symbol_at(function->image, SYMBOL_THREAD_LOCAL,
						      address.offset);
	struct span template = tls_template(function->image);
	struct debug *debug = function->entry.unit->debug;

	if (!symbol)
		return;
	target->variable = debug_find(debug, BY_TLS_OFFSET, symbol->span.from);
	/* In split DWARF, gcc gives the address of the first value instead of the offset. */
	if (!target->variable)
		target->variable = debug_find(debug, BY_TLS_OFFSET,
					      symbol->span.from + template.from);
	if (target->variable)
		target->value = element_in(type_of(&function->flows->types, *target->variable),
					   address, address.offset - symbol->span.from);
}

bool callee_of(struct function *function, size_t index, struct entry *callee)
{
	const struct instruction *call = instruction_at(function, index);
	const Dwarf_Die *die = g_hash_table_lookup(function->callees,
						   GSIZE_TO_POINTER(call->span.to));

	if (die)
		*callee = (struct entry){ function->entry.unit, *die };
	return die || (call->to.kind == OPERAND_CONSTANT &&
		       debug_function_at(function->entry.unit->debug, call->to.number, callee));
}

static struct value declared_result(struct function *function, struct value address)
{
	struct types *types = &function->flows->types;
	struct type *type = NULL;
	struct entry callee;

	if (callee_of(function, address.call - 1, &callee))
		type = type_of(types, callee);
	if (!type || type->kind != TYPE_POINTER)
		return UNKNOWN_VALUE;
	address.base = BASE_ZERO;
	return value_add(pointer_to(type_target(types, type)), address);
}

/* Code that is not position-independent has the addresses of variables as plain numbers. */
static bool is_in_image(const struct image *image, struct value address)
{
	return address.base == BASE_IMAGE || (address.base == BASE_ZERO && image->span.from &&
					      span_holds(&image->span, address.offset));
}

struct target target_of(struct function *function, const struct state *state, size_t index,
			struct value address)
{
	struct target target = { UNKNOWN_VALUE };

	if (address.base == BASE_THREAD && address.offset < 0) {
		struct span template = tls_template(function->image);

		address.base = BASE_TLS;
		address.offset += (__s64)(template.to - template.from);
	}
	if (address.base == BASE_ELEMENT)
		target.value = address;
	else if (address.base == BASE_RESULT)
		target.value = declared_result(function, address);
	else if (address.base == BASE_FRAME)
		find_local(&target, function, state, index, address);
	else if (address.base == BASE_TLS)
		find_thread_local(&target, function, address);
	else if (is_in_image(function->image, address))
		find_static(&target, function, address);

	if (target.value.type && value_normalize(&target.value))
		target.leaf = type_leaf(target.value.type, target.value.offset,
					target.value.stride);
	if (target.leaf.stride)
		target.leaf.type = NULL;
	return target;
}

struct type *target_pointee(struct function *function, const struct target *target)
{
	const struct leaf *leaf = &target->leaf;
	struct type *pointee;

	if (target->indirect)
		return type_element(target->local->type)->size ? type_element(target->local->type) :
								 NULL;
	if (!leaf->type || leaf->type->kind != TYPE_POINTER || leaf->within)
		return NULL;
	pointee = type_target(&function->flows->types, (struct type *)leaf->type);
	return pointee && type_is_byte(pointee) && leaf->contents ? leaf->contents : pointee;
}
