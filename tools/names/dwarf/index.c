// SPDX-License-Identifier: GPL-2.0
/* Indexes a unit's functions, static variables and classes. */
#include "names/dwarf/debug.h"

/* Code that a compiler has split has a few. */
#define MAX_FUNCTION_RANGES 4096

struct function_range {
	struct span span;
	Dwarf_Die die;
};

static void add_function(struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Addr base, from, to;
	ptrdiff_t next = 0;

	for (int i = 0;
	     i < MAX_FUNCTION_RANGES && (next = dwarf_ranges(die, next, &base, &from, &to)) > 0;
	     i++) {
		struct function_range range = { { from, to }, *die };

		if (from && from < to)
			g_array_append_val(unit->functions, range);
	}
}

static void add_entry(struct unit *unit, enum debug_index index, __u64 key, Dwarf_Die *die)
{
	struct debug *debug = unit->debug;
	struct entry entry = { unit, *die };

	if (!g_hash_table_contains(debug->indexes[index], GSIZE_TO_POINTER(key)))
		g_hash_table_insert(debug->indexes[index], GSIZE_TO_POINTER(key),
				    arena_copy(&debug->arena, &entry, sizeof(entry)));
}

/* Split DWARF keeps the number in a table of its own. */
static bool operand_of(Dwarf_Attribute *location, const Dwarf_Op *op, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	switch (op->atom) {
	case DW_OP_addr:
	case DW_OP_const4u:
	case DW_OP_const8u:
		*number = op->number;
		return true;
	case DW_OP_addrx:
	case DW_OP_constx:
	case DW_OP_GNU_addr_index:
	case DW_OP_GNU_const_index:
		return !dwarf_getlocation_attr(location, op, &attribute) &&
		       (!dwarf_formaddr(&attribute, number) ||
			!dwarf_formudata(&attribute, number));
	default:
		return false;
	}
}

static void add_variable(struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute location;
	Dwarf_Word number;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || !count ||
	    !operand_of(&location, ops, &number))
		return;
	if (count == 1)
		add_entry(unit, BY_ADDRESS, number, die);
	else if (count == 2 && (ops[1].atom == DW_OP_form_tls_address ||
				ops[1].atom == DW_OP_GNU_push_tls_address))
		add_entry(unit, BY_TLS_OFFSET, number, die);
}

static bool is_namespace(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

static bool is_class_definition(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_byte_size) && dwarf_hasattr(die, DW_AT_name);
}

/* NOLINTNEXTLINE(misc-no-recursion): it stops at MAX_NESTING. */
static void walk(struct unit *unit, Dwarf_Die *parent, __u64 scope, int nesting, const void **last)
{
	Dwarf_Die die;

	for_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (!die_is_next(&die, last))
			return;
		if (tag == DW_TAG_subprogram)
			add_function(unit, &die);
		else if (tag == DW_TAG_variable)
			add_variable(unit, &die);
		else if (tag_is_record(tag) && unit->depth == INDEX_NAMESPACES &&
			 unit->language != LANGUAGE_RUST && is_class_definition(&die))
			add_entry(unit, BY_SCOPED_NAME, hash_in_scope(scope, dwarf_diename(&die)),
				  &die);
		if (nesting < MAX_NESTING && (is_namespace(tag) || unit->depth == INDEX_ALL) &&
		    dwarf_haschildren(&die) > 0)
			walk(unit, &die,
			     is_namespace(tag) ? hash_in_scope(scope, dwarf_diename(&die)) : 0,
			     nesting + 1, last);
	}
}

static void index_unit(struct unit *unit, enum index_depth depth)
{
	if (!unit->functions) {
		unit_open(unit);
		unit->functions = g_array_new(FALSE, FALSE, sizeof(struct function_range));
	}
	while (unit->depth < depth) {
		unit->depth++;
		g_array_set_size(unit->functions, 0);
		walk(unit, &unit->die, 0, 0, &(const void *){ NULL });
		g_array_sort(unit->functions, span_compare);
	}
}

bool debug_function_at(struct debug *debug, Dwarf_Addr address, struct entry *function)
{
	struct unit *unit = debug_unit_at(debug, address);
	const struct function_range *range = NULL;

	for (int depth = INDEX_NAMESPACES; unit && !range && depth < INDEX_DEPTHS; depth++) {
		index_unit(unit, depth);
		range = span_find(unit->functions, sizeof(*range), address);
	}
	if (range)
		*function = (struct entry){ unit, range->die };
	return range;
}

struct entry *debug_find(struct debug *debug, enum debug_index index, __u64 key)
{
	struct entry *entry = g_hash_table_lookup(debug->indexes[index], GSIZE_TO_POINTER(key));
	int deepest = index == BY_SCOPED_NAME ? INDEX_NAMESPACES : INDEX_ALL;

	for (int depth = INDEX_NAMESPACES; depth <= deepest; depth++) {
		while (!entry && debug->nr_indexed[depth] < debug->units->len) {
			index_unit(debug->units->pdata[debug->nr_indexed[depth]++], depth);
			entry = g_hash_table_lookup(debug->indexes[index], GSIZE_TO_POINTER(key));
		}
	}
	return entry;
}
