// SPDX-License-Identifier: GPL-2.0
/* Reads where a function's variables are, those of the calls inlined in it too. */
#include "names/flow/function.h"

/* What one range of one variable is charged. */
#define LOCATION_STEPS 256

struct variable_reader {
	struct function *function;
	__u8 frame_register; /* the base of DW_OP_fbreg; NO_REGISTER for the frame's address */
	bool has_frame_base;
	const void *last; /* the entry that was visited last */
	/* The variable at hand, and the instructions for which its location is being read. */
	Dwarf_Die die;
	struct type *type;
	bool lasting;
	__u32 from;
	__u32 to;
};

static bool is_register(const Dwarf_Op *op)
{
	return op->atom >= DW_OP_reg0 && op->atom < DW_OP_reg0 + REGISTERS;
}

static bool is_register_relative(const Dwarf_Op *op)
{
	return op->atom >= DW_OP_breg0 && op->atom < DW_OP_breg0 + REGISTERS;
}

static void add_binding(struct variable_reader *reader, __u8 reg, struct type *type, __u64 offset,
			bool is_location)
{
	struct binding binding = {
		reader->from, reader->to, type, (__s64)offset, reg, is_location
	};

	if (type && type->size && reg != RSP && reg != NO_REGISTER)
		g_array_append_val(reader->function->bindings, binding);
}

/* The register plus @addend is the value of that piece of the variable. */
static void add_value(struct variable_reader *reader, struct span piece, __u8 reg, __u64 addend)
{
	struct target target = { .leaf = type_leaf(reader->type, piece.from, 0) };

	add_binding(reader, reg, target_pointee(reader->function, &target), -addend, false);
}

static void add_memory(struct variable_reader *reader, struct span piece, __u8 reg, __u64 offset,
		       bool indirect)
{
	struct local local = { reader->from, reader->to, reader->die, reader->type,   (__s64)offset,
			       piece,	     reg,	 indirect,    reader->lasting };

	if (reg == NO_REGISTER || reg == RSP || reg == RBP || reg == reader->frame_register)
		g_array_append_val(reader->function->locals, local);
	if (!offset && !indirect && !piece.from)
		add_binding(reader, reg, type_element(reader->type), 0, true);
}

static void add_piece(struct variable_reader *reader, struct span piece, const Dwarf_Op *ops,
		      size_t count)
{
	bool in_frame = count && ops->atom == DW_OP_fbreg && reader->has_frame_base;
	__u8 reg;

	if (count == 1 && is_register(ops))
		add_value(reader, piece, ops->atom - DW_OP_reg0, 0);
	if (!count || count > 2 || !(in_frame || is_register_relative(ops)))
		return;
	reg = in_frame ? reader->frame_register : ops->atom - DW_OP_breg0;
	if (count == 1 || ops[1].atom == DW_OP_deref)
		add_memory(reader, piece, reg, ops->number, count == 2);
	else if (ops[1].atom == DW_OP_stack_value)
		add_value(reader, piece, reg, ops->number);
}

static bool is_full(struct function *function)
{
	return !function_spend(function, LOCATION_STEPS);
}

static void add_location(struct variable_reader *reader, struct span code, const Dwarf_Op *ops,
			 size_t count)
{
	struct span piece = {};
	size_t first = 0;

	reader->from = index_at(reader->function, code.from);
	reader->to = index_at(reader->function, code.to);
	if (reader->from >= reader->to)
		return;
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return;
		if (ops[i].atom != DW_OP_piece)
			continue;
		piece = (struct span){ piece.to, piece.to + ops[i].number };
		add_piece(reader, piece, ops + first, i - first);
		first = i + 1;
	}
	if (!first)
		add_piece(reader, (struct span){ 0, reader->type->size }, ops, count);
}

static void add_lasting(struct variable_reader *reader, Dwarf_Die *scope, const Dwarf_Op *ops,
			size_t count)
{
	Dwarf_Addr base, from, to;
	ptrdiff_t next = 0;

	while (!is_full(reader->function) &&
	       (next = dwarf_ranges(scope, next, &base, &from, &to)) > 0)
		add_location(reader, (struct span){ from, to }, ops, count);
}

static void add_variable(struct variable_reader *reader, Dwarf_Die *scope, Dwarf_Die *die)
{
	struct function *function = reader->function;
	Dwarf_Addr base, from, to;
	Dwarf_Attribute location;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return;
	reader->die = *die;
	reader->type = type_of(&function->flows->types,
			       (struct entry){ function->entry.unit, *die });
	while (reader->type && !is_full(function) &&
	       (next = dwarf_getlocations(&location, next, &base, &from, &to, &ops, &count)) > 0) {
		reader->lasting = to == (Dwarf_Addr)-1;
		if (reader->lasting)
			add_lasting(reader, scope, ops, count);
		else
			add_location(reader, (struct span){ from, to }, ops, count);
	}
}

static void add_call(struct function *function, Dwarf_Die *die)
{
	bool is_gnu = dwarf_tag(die) == DW_TAG_GNU_call_site;
	Dwarf_Attribute attribute;
	Dwarf_Addr return_address;
	Dwarf_Die callee;

	if (!dwarf_formaddr(dwarf_attr(die, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc,
				       &attribute),
			    &return_address) &&
	    die_follow(die, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &callee))
		g_hash_table_insert(function->callees, GSIZE_TO_POINTER(return_address),
				    g_memdup2(&callee, sizeof(callee)));
}

/* NOLINTNEXTLINE(misc-no-recursion): it stops at MAX_NESTING. */
static void read_scope(struct variable_reader *reader, Dwarf_Die *scope, int nesting)
{
	Dwarf_Die die;

	for_each_child(die, scope) {
		int tag = dwarf_tag(&die);

		if (!die_is_next(&die, &reader->last))
			return;
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(reader, scope, &die);
		else if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
			add_call(reader->function, &die);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 nesting < MAX_NESTING)
			read_scope(reader, &die, nesting + 1);
	}
}

static int smaller_first(const void *left, const void *right)
{
	const struct binding *a = left, *b = right;

	return (a->type->size > b->type->size) - (a->type->size < b->type->size);
}

void function_read_variables(struct function *function)
{
	struct variable_reader reader = { function, NO_REGISTER };
	Dwarf_Attribute frame_base;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(&function->entry.die, DW_AT_frame_base, &frame_base) &&
	    !dwarf_getlocation(&frame_base, &ops, &count) && count == 1) {
		reader.has_frame_base = ops->atom == DW_OP_call_frame_cfa || is_register(ops);
		if (is_register(ops))
			reader.frame_register = ops->atom - DW_OP_reg0;
	}
	read_scope(&reader, &function->entry.die, 0);
	g_array_sort(function->bindings, smaller_first);
}
