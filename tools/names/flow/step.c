// SPDX-License-Identifier: GPL-2.0
/* What one instruction does to the state, and what it accesses. */
#include "names/flow/function.h"

/*
 * After code has aligned the stack pointer, the distance to the top of the frame is not known. The
 * part below is then taken to lie this far down, where it cannot be confused with the part above.
 */
#define REALIGNED (-(1LL << 40))
/* A constant in 32 bits is extended with zeros. */
#define HALF_WORD_BYTES 4

void state_init(struct state *state)
{
	for (int i = 0; i < REGISTERS; i++)
		state->registers[i] = UNKNOWN_VALUE;
	state->nr_spills = 0;
}

static struct spill spilled(const struct state *state, __s64 offset)
{
	for (size_t i = 0; i < state->nr_spills; i++) {
		if (state->spills[i].offset == offset)
			return state->spills[i];
	}
	return (struct spill){ offset, UNKNOWN_VALUE };
}

static bool join_into(struct value *value, struct value other)
{
	struct value old = *value;

	if (!value_equal(old, other))
		*value = value_join(old, other);
	return !value_equal(old, *value);
}

bool state_join(struct state *state, const struct state *other)
{
	bool changed = false;
	size_t kept = 0;

	for (int i = 0; i < REGISTERS; i++)
		changed |= join_into(&state->registers[i], other->registers[i]);
	for (size_t i = 0; i < state->nr_spills; i++) {
		struct spill spill = state->spills[i], theirs = spilled(other, spill.offset);

		changed |= join_into(&spill.value, theirs.value);
		changed |= theirs.before_call && !spill.before_call;
		spill.before_call |= theirs.before_call;
		if (!value_is_unknown(spill.value))
			state->spills[kept++] = spill;
	}
	state->nr_spills = kept;
	return changed;
}

/* A constant is not kept, since a callee that was given the slot's address may well change it. */
static void spill(struct state *state, __s64 offset, unsigned int size, struct value value)
{
	size_t kept = 0;

	for (size_t i = 0; i < state->nr_spills; i++) {
		if ((__u64)state->spills[i].offset - offset + WORD_BYTES - 1 >=
		    size + WORD_BYTES - 1)
			state->spills[kept++] = state->spills[i];
	}
	if (size == WORD_BYTES && kept < MAX_SPILLS &&
	    (value.base != BASE_ZERO || value.stride > 1))
		state->spills[kept++] = (struct spill){ offset, value };
	state->nr_spills = kept;
}

static void add_hint(struct function *function, struct value value, struct type *type, __s64 offset)
{
	struct placed_hint hint;
	GArray *hints;

	if (!function->flow || !value.call || value.stride || !type)
		return;
	hints = function->flow->hints;
	hint = (struct placed_hint){ instruction_at(function, value.call - 1)->span,
				     { type, (__s64)(value.call_offset + (__u64)value.offset -
						     offset) } };
	for (guint i = hints->len - MIN(hints->len, REGISTERS); i < hints->len; i++) {
		if (!memcmp(&g_array_index(hints, struct placed_hint, i), &hint, sizeof(hint)))
			return;
	}
	g_array_append_val(hints, hint);
}

/* An address of a variable says more than the type of a pointer that holds it. */
static void declare(struct function *function, struct value *value, struct type *type, __s64 offset)
{
	add_hint(function, *value, type, offset);
	if (type && value->base < BASE_FRAME)
		value_declare(value, type, offset);
}

void state_bind(struct function *function, struct state *state, const struct binding *binding)
{
	struct value *value = &state->registers[binding->reg];

	if (!binding->is_location || value->base == BASE_ZERO || value->base == BASE_RESULT)
		declare(function, value, binding->type, binding->offset);
}

static struct value address_of(const struct state *state, const struct operand *operand)
{
	struct value address = value_at(operand->base == RIP ? BASE_IMAGE : BASE_ZERO, 0);
	/* "x + 4 * x" is a multiple of 5, which would be lost if the two were added. */
	bool doubled = operand->base == operand->index;

	if (operand->base < REGISTERS && !doubled)
		address = state->registers[operand->base];
	if (operand->index < REGISTERS)
		address = value_add(address, value_scale(state->registers[operand->index],
							 operand->scale + doubled));
	if (operand->thread_relative)
		address = value_add(value_at(BASE_THREAD, 0), address);
	return value_add(address, value_at(BASE_ZERO, operand->number));
}

/* A variable that is always in memory may have had its address taken, so any call can change it. */
static struct value reloaded(const struct state *state, __s64 offset, const struct local *local)
{
	struct spill spill = spilled(state, offset);

	return spill.before_call && local && local->lasting ? UNKNOWN_VALUE : spill.value;
}

static struct value load(struct function *function, const struct state *state, size_t index,
			 struct value address)
{
	struct value value = UNKNOWN_VALUE;
	struct target target;

	/* The thread pointer points to a copy of itself. */
	if (value_is(address, BASE_THREAD) && !address.offset)
		return address;
	target = target_of(function, state, index, address);
	if (value_is(address, BASE_FRAME))
		value = reloaded(state, address.offset, target.local);
	else if (value_is(address, BASE_IMAGE))
		value = relocated_value(function->flows, function->image, address.offset);
	declare(function, &value, target_pointee(function, &target), 0);
	return value;
}

static struct value read_operand(struct function *function, const struct state *state, size_t index,
				 const struct operand *operand)
{
	if (operand->kind == OPERAND_CONSTANT)
		return value_at(BASE_ZERO, operand->number);
	if (operand->kind == OPERAND_MEMORY && operand->size == WORD_BYTES)
		return load(function, state, index, address_of(state, operand));
	if (operand->kind == OPERAND_REGISTER &&
	    (operand->size == WORD_BYTES || (operand->size == HALF_WORD_BYTES &&
					     state->registers[operand->base].base == BASE_ZERO)))
		return state->registers[operand->base];
	return UNKNOWN_VALUE;
}

/* The new value of the first operand. */
static struct value result_of(struct function *function, const struct state *state, size_t index)
{
	const struct instruction *instruction = instruction_at(function, index);
	const struct operand *to = &instruction->to, *from = &instruction->from;
	bool on_itself = from->kind == OPERAND_REGISTER && to->kind == from->kind &&
			 to->base == from->base;

#define READ(operand) read_operand(function, state, index, operand)
	switch (instruction->operation) {
	case OPERATION_MOVE:
		return READ(from);
	case OPERATION_MAYBE_MOVE:
		return value_join(READ(to), READ(from));
	case OPERATION_ADDRESS:
		return from->kind == OPERAND_MEMORY ? address_of(state, from) : UNKNOWN_VALUE;
	case OPERATION_ADD:
		return on_itself ? value_scale(READ(to), 2) : value_add(READ(to), READ(from));
	case OPERATION_SUBTRACT:
		return value_subtract(READ(to), READ(from));
	case OPERATION_SCALE:
		return value_scale(READ(from), instruction->factor);
	case OPERATION_MULTIPLY:
		return value_multiply(READ(to), READ(from));
	case OPERATION_MASK:
		if (to->kind == OPERAND_REGISTER && to->base == RSP)
			return value_at(BASE_FRAME, REALIGNED);
		return value_mask(READ(to), from->number);
	default:
		return UNKNOWN_VALUE;
	}
#undef READ
}

static void store(struct function *function, struct state *state, size_t index, struct value value)
{
	const struct operand *memory = &instruction_at(function, index)->memory;
	struct value address = address_of(state, memory);

	if (function->flow && value.call && memory->size == WORD_BYTES) {
		struct target target = target_of(function, state, index, address);

		add_hint(function, value, target_pointee(function, &target), 0);
	}
	if (value_is(address, BASE_FRAME))
		spill(state, address.offset, memory->size, value);
}

static struct type *pointee_of(struct function *function, struct entry entry)
{
	struct type *type = type_of(&function->flows->types, entry);
	struct target target = { .leaf = { type } };

	return target_pointee(function, &target);
}

/* "new T" passes the block to T's constructor, and may give it no variable. */
static void hint_argument(struct function *function, const struct state *state, size_t index)
{
	struct entry callee, parameter;

	if (!function->flow || !state->registers[RDI].call ||
	    !callee_of(function, index, &callee) ||
	    !die_follow(&callee.die, DW_AT_object_pointer, &parameter.die))
		return;
	parameter.unit = callee.unit;
	add_hint(function, state->registers[RDI], pointee_of(function, parameter), 0);
}

static struct value call(struct function *function, const struct state *state, size_t index)
{
	struct value argument = state->registers[RDI], result = UNKNOWN_VALUE;

	hint_argument(function, state, index);
	if (value_is(argument, BASE_IMAGE))
		result = tls_argument(function->flows, function->image, argument.offset);
	return value_is_unknown(result) ? (struct value){ .call = index + 1, .base = BASE_RESULT } :
					  result;
}

static void forget(struct state *state, unsigned int registers)
{
	for (; registers; registers &= registers - 1)
		state->registers[__builtin_ctz(registers)] = UNKNOWN_VALUE;
}

static void step_on_stack(struct function *function, struct state *state, size_t index)
{
	const struct instruction *instruction = instruction_at(function, index);
	struct value top = state->registers[instruction->operation == OPERATION_LEAVE ? RBP : RSP];
	__s64 moved = WORD_BYTES;

	if (instruction->operation == OPERATION_CALL) {
		struct value result = call(function, state, index);

		forget(state, CALLER_SAVED);
		state->registers[RAX] = result;
		for (size_t i = 0; i < state->nr_spills; i++)
			state->spills[i].before_call = true;
		return;
	}
	if (instruction->operation == OPERATION_PUSH)
		moved = -moved;
	if (instruction->operation == OPERATION_RETURN && state->registers[RAX].call)
		add_hint(function, state->registers[RAX], pointee_of(function, function->entry), 0);
	forget(state, instruction->written);
	state->registers[RSP] = value_add(top, value_at(BASE_ZERO, moved));
	if (moved < 0 && value_is(top, BASE_FRAME))
		spill(state, state->registers[RSP].offset, WORD_BYTES, UNKNOWN_VALUE);
}

void state_step(struct function *function, struct state *state, size_t index)
{
	const struct instruction *instruction = instruction_at(function, index);
	const struct operand *to = &instruction->to;
	struct value result;

	if (instruction->uses_stack) {
		step_on_stack(function, state, index);
		return;
	}
	result = result_of(function, state, index);
	if (instruction->stores && instruction->memory.kind == OPERAND_MEMORY)
		store(function, state, index, result);
	forget(state, instruction->written);
	if (to->kind != OPERAND_REGISTER || !(instruction->written & 1 << to->base))
		return;
	if (to->size == WORD_BYTES || (to->size == HALF_WORD_BYTES && result.base == BASE_ZERO))
		state->registers[to->base] = result;
}

/* An access that does not fit what is declared there shows that the code has made a cast. */
static bool fits(const struct target *target, unsigned int size)
{
	const struct leaf *leaf = &target->leaf;

	if (!leaf->type || !type_is_scalar(leaf->type) || leaf->within + size <= leaf->type->size)
		return leaf->type;
	if (leaf->type != target->value.type)
		return !leaf->within;
	return !leaf->within && !type_is_byte(leaf->type) && size % leaf->type->size == 0;
}

void state_meaning(struct function *function, const struct state *state, size_t index,
		   struct meaning *meaning)
{
	const struct instruction *instruction = instruction_at(function, index);
	bool is_explicit = instruction->memory.kind == OPERAND_MEMORY;
	struct value address = is_explicit ? address_of(state, &instruction->memory) :
					     state->registers[RSP];
	struct target target = is_explicit ? target_of(function, state, index, address) :
					     (struct target){};

	meaning->pushes = instruction->uses_stack && !instruction->stores;
	if (address.base == BASE_FRAME || !is_explicit)
		meaning->storage = STORAGE_FRAME;
	else if (address.base == BASE_THREAD || address.base == BASE_TLS)
		meaning->storage = STORAGE_THREAD;
	if (value_is(address, BASE_FRAME) && address.offset < 0 && address.offset > G_MININT32)
		meaning->below_frame = -address.offset;
	if (!fits(&target, instruction->memory.size))
		return;
	meaning->type = target.value.type;
	meaning->offset = target.value.offset;
	meaning->indexed = target.value.stride;
	if (target.local)
		meaning->variable = (struct entry){ function->entry.unit, target.local->die };
	else if (target.variable)
		meaning->variable = *target.variable;
}
