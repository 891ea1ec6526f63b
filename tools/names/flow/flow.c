// SPDX-License-Identifier: GPL-2.0
/* Analyses each function once, when it is first asked about. */
#include "names/flow/function.h"

/* The largest functions of real programs, such as an interpreter's loop, have a tenth as many. */
#define MAX_INSTRUCTIONS (1 << 17)
#define MAX_STEPS	 (1 << 27)
/* A jump through a table follows the load within this many instructions. */
#define MAX_DISPATCH 6

static void flow_free(void *data)
{
	struct flow *flow = data;

	g_array_unref(flow->meanings);
	g_array_unref(flow->hints);
	g_free(flow);
}

void flows_init(struct flows *flows)
{
	types_init(&flows->types);
	flows->by_function = g_hash_table_new_full(NULL, NULL, NULL, flow_free);
	flows->relocations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

void flows_clear(struct flows *flows)
{
	g_hash_table_unref(flows->relocations);
	g_hash_table_unref(flows->by_function);
	types_clear(&flows->types);
}

static bool decode_function(struct function *function)
{
	struct instruction instruction;
	int allowed = MAX_INSTRUCTIONS;
	Dwarf_Addr base, from, to;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(&function->entry.die, next, &base, &from, &to)) > 0) {
		g_array_append_vals(function->ranges, &(struct span){ from, to }, from < to);
		for (; from < to; from = instruction.span.to) {
			if (!allowed-- || !instruction_decode(&instruction, function->image, from))
				return false;
			if (instruction.operation != OPERATION_NOTHING)
				g_array_append_val(function->instructions, instruction);
		}
	}
	g_array_sort(function->ranges, span_compare);
	g_array_sort(function->instructions, span_compare);
	return function->instructions->len;
}

static struct flow *analyse(struct flows *flows, struct image *image, struct entry entry)
{
	g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	g_autoptr(GArray) bindings = g_array_new(FALSE, FALSE, sizeof(struct binding));
	g_autoptr(GArray) locals = g_array_new(FALSE, FALSE, sizeof(struct local));
	g_autoptr(GHashTable) callees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct span));
	struct function function = { flows,  image,	   entry,
				     ranges, instructions, bindings,
				     locals, callees,	   .steps_left = MAX_STEPS };
	struct flow *flow = g_new(struct flow, 1);

	flow->meanings = g_array_new(FALSE, FALSE, sizeof(struct placed_meaning));
	flow->hints = g_array_new(FALSE, FALSE, sizeof(struct placed_hint));
	if (decode_function(&function)) {
		function_read_variables(&function);
		function_solve(&function, flow);
	}
	/* What was found without all of the variables or cases may be wrong. */
	if (!function.steps_left) {
		g_array_set_size(flow->meanings, 0);
		g_array_set_size(flow->hints, 0);
	}
	g_hash_table_insert(flows->by_function, entry.die.addr, flow);
	return flow;
}

static const struct flow *flow_at(struct flows *flows, struct image *image, __u64 address)
{
	struct entry function;

	if (!debug_function_at(debug_of(image), address, &function))
		return NULL;
	return g_hash_table_lookup(flows->by_function, function.die.addr) ?:
		       analyse(flows, image, function);
}

/* Even without DWARF, the stack pointer and the thread pointer tell where an access goes. */
static struct meaning bare_meaning(const struct image *image, __u64 address)
{
	struct instruction instruction;
	struct meaning meaning = {};

	if (!instruction_decode(&instruction, image, address))
		return meaning;
	if (instruction.memory.kind == OPERAND_MEMORY ?
		    instruction.memory.base == RSP && instruction.memory.index == NO_REGISTER :
		    instruction.uses_stack)
		meaning.storage = STORAGE_FRAME;
	else if (instruction.memory.thread_relative)
		meaning.storage = STORAGE_THREAD;
	meaning.pushes = instruction.uses_stack && !instruction.stores;
	return meaning;
}

struct meaning flows_meaning(struct flows *flows, struct code code, bool is_first_byte)
{
	const struct placed_meaning *found;
	__u64 address;
	struct image *image = code_image(code, &address);
	const struct flow *flow = image ? flow_at(flows, image, address) : NULL;

	found = flow ? span_find(flow->meanings, sizeof(*found), address) : NULL;
	if (found)
		return found->meaning;
	return image && is_first_byte ? bare_meaning(image, address) : (struct meaning){};
}

bool reads_jump_table(struct code code)
{
	struct instruction load, next;
	__u64 address;
	struct image *image = code_image(code, &address);

	if (!image || !instruction_decode(&load, image, address) ||
	    load.memory.kind != OPERAND_MEMORY || load.memory.index == NO_REGISTER ||
	    load.memory.scale != load.memory.size || load.memory.size < sizeof(__u32))
		return false;
	next = load;
	for (int i = 0; i < MAX_DISPATCH && next.operation < OPERATION_CALL; i++) {
		if (!instruction_decode(&next, image, next.span.to))
			return false;
	}
	return next.operation == OPERATION_JUMP &&
	       (next.span.from == address ||
		(next.to.kind == OPERAND_REGISTER && load.written & 1 << next.to.base));
}

void flows_hints(struct flows *flows, struct code call, GArray *hints)
{
	__u64 address;
	struct image *image = code_image(call, &address);
	const struct flow *flow = image ? flow_at(flows, image, address) : NULL;

	for (guint i = 0; flow && i < flow->hints->len; i++) {
		const struct placed_hint *hint = &g_array_index(flow->hints, struct placed_hint, i);

		if (span_holds(&hint->call, address))
			g_array_append_val(hints, hint->hint);
	}
}

struct type *flows_variable_type(struct flows *flows, struct image *image, __u64 address)
{
	const struct entry *variable = NULL;

	if (image->with_lines->has_lines)
		variable = debug_find(debug_of(image), BY_ADDRESS, address);
	return variable ? type_of(&flows->types, *variable) : NULL;
}
