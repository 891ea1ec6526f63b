// SPDX-License-Identifier: GPL-2.0
/* Runs the basic blocks of a function until the states at their starts no longer change. */
#include <stdlib.h>

#include "names/flow/function.h"

/* A real function settles in ten. */
#define MAX_SWEEPS 64
/* Of bindings, each counted once for every instruction that it holds for. */
#define MAX_BOUND (1 << 23)
#define NO_BLOCK  G_MAXUINT32

struct block {
	__u32 from; /* these are indexes of instructions */
	__u32 to;
	bool is_case; /* a jump through a table may lead to it */
	bool is_due;
	struct state *state; /* NULL until a path has reached it */
};

struct solver {
	struct function *function;
	GArray *blocks;
	__u32 *block_of; /* by instruction; NO_BLOCK unless it begins one */
	/* The bindings of instruction i are bound[first_bound[i]] up to those of the next. */
	__u32 *first_bound;
	const struct binding **bound;
	Dwarf_CFI *cfi;
	struct block dispatch; /* its state is what holds at every jump through a table */
};

static size_t count_of(const struct solver *solver)
{
	return solver->function->instructions->len;
}

static struct block *block_at(const struct solver *solver, size_t index)
{
	return &g_array_index(solver->blocks, struct block, index);
}

static bool is_transfer(const struct instruction *instruction)
{
	return instruction->operation >= OPERATION_BRANCH;
}

/* The instruction that a jump leads to, or the number of instructions if it leaves the function. */
static size_t destination_of(const struct solver *solver, const struct instruction *jump)
{
	if (!is_transfer(jump) || jump->operation > OPERATION_JUMP ||
	    jump->to.kind != OPERAND_CONSTANT || !function_holds(solver->function, jump->to.number))
		return count_of(solver);
	return index_at(solver->function, jump->to.number);
}

/* A function may end in a call that does not return, and its cold part lie far behind. */
static bool falls_through(const struct solver *solver, size_t index)
{
	const struct instruction *instruction = instruction_at(solver->function, index);

	return index + 1 < count_of(solver) && instruction->operation < OPERATION_JUMP &&
	       (instruction[1].span.from == instruction->span.to ||
		function_holds(solver->function, instruction->span.to));
}

/* If no table can be read, as with a computed goto, the cases are where nothing else leads. */
static void find_blocks(struct solver *solver)
{
	size_t count = count_of(solver);
	bool *is_destination = g_new0(bool, count + 1), *is_case = g_new0(bool, count + 1);
	bool has_tables = function_find_cases(solver->function, is_case);

	for (size_t i = 0; i < count; i++)
		is_destination[destination_of(solver, instruction_at(solver->function, i))] = true;
	for (size_t i = 0; i < count; i++) {
		bool follows = i && falls_through(solver, i - 1);
		struct block block = { i, i,
				       has_tables ? is_case[i] : !follows && !is_destination[i] };

		solver->block_of[i] = NO_BLOCK;
		if (is_destination[i] || is_case[i] || !follows ||
		    is_transfer(instruction_at(solver->function, i - 1))) {
			solver->block_of[i] = solver->blocks->len;
			g_array_append_val(solver->blocks, block);
		}
		block_at(solver, solver->blocks->len - 1)->to++;
	}
	g_free(is_case);
	g_free(is_destination);
}

static bool index_bindings(struct solver *solver)
{
	const GArray *bindings = solver->function->bindings;
	const struct binding *first = (struct binding *)bindings->data;
	size_t count = count_of(solver), total = 0;

	for (guint i = 0; i < bindings->len; i++)
		total += first[i].to - first[i].from;
	if (total > MAX_BOUND)
		return false;
	solver->bound = g_new0(const struct binding *, total + 1);
	for (guint i = 0; i < bindings->len; i++) {
		for (size_t at = first[i].from; at < first[i].to; at++)
			solver->first_bound[at]++;
	}
	for (size_t at = 0; at < count; at++)
		solver->first_bound[at + 1] += solver->first_bound[at];
	for (guint i = bindings->len; i--;) {
		for (size_t at = first[i].from; at < first[i].to; at++)
			solver->bound[--solver->first_bound[at]] = &first[i];
	}
	return true;
}

/* The unwinding tables tell where the frame is, wherever the code itself has lost track. */
static void find_frame(const struct solver *solver, struct state *state, __u64 address)
{
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;

	if (value_is(state->registers[RSP], BASE_FRAME) ||
	    dwarf_cfi_addrframe(solver->cfi, address, &frame))
		return;
	if (!dwarf_frame_cfa(frame, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx &&
	    ops->number < REGISTERS)
		state->registers[ops->number] = value_at(BASE_FRAME, (__s64)-ops->number2);
	free(frame);
}

static void reach(struct block *block, const struct state *state)
{
	if (block->state) {
		block->is_due |= state_join(block->state, state);
	} else {
		block->state = g_memdup2(state, sizeof(*state));
		block->is_due = true;
	}
}

static void add_meaning(struct function *function, const struct state *state, size_t index)
{
	const struct instruction *instruction = instruction_at(function, index);
	struct placed_meaning placed = { instruction->span };

	if (instruction->memory.kind != OPERAND_MEMORY && !instruction->uses_stack)
		return;
	state_meaning(function, state, index, &placed.meaning);
	if (placed.meaning.type || placed.meaning.storage)
		g_array_append_val(function->flow->meanings, placed);
}

static void run_block(struct solver *solver, const struct block *block, struct state *state)
{
	struct function *function = solver->function;

	*state = *block->state;
	find_frame(solver, state, instruction_at(function, block->from)->span.from);
	for (size_t i = block->from; i < block->to; i++) {
		for (size_t at = solver->first_bound[i]; at < solver->first_bound[i + 1]; at++)
			state_bind(function, state, solver->bound[at]);
		if (function->flow)
			add_meaning(function, state, i);
		state_step(function, state, i);
	}
}

static void pass_on(struct solver *solver, const struct block *block, const struct state *state)
{
	const struct instruction *last = instruction_at(solver->function, block->to - 1);
	size_t destination = destination_of(solver, last);

	if (destination < count_of(solver))
		reach(block_at(solver, solver->block_of[destination]), state);
	else if (last->operation == OPERATION_JUMP && last->to.kind != OPERAND_CONSTANT)
		reach(&solver->dispatch, state);
	if (falls_through(solver, block->to - 1))
		reach(block_at(solver, solver->block_of[block->to]), state);
}

/* Returns whether any block was due. */
static bool sweep(struct solver *solver)
{
	struct state state;
	bool any = false;

	for (guint i = 0; i < solver->blocks->len; i++) {
		struct block *block = block_at(solver, i);

		if (!block->is_due)
			continue;
		any = true;
		block->is_due = false;
		run_block(solver, block, &state);
		pass_on(solver, block, &state);
	}
	return any;
}

/* The cases come first. What is still not reached, such as a handler, begins with nothing known. */
static bool reach_the_rest(struct solver *solver)
{
	bool any = false;
	struct state unknown;

	state_init(&unknown);
	for (guint i = 0; i < solver->blocks->len; i++) {
		struct block *block = block_at(solver, i);

		if (solver->dispatch.is_due ? block->is_case : !block->state)
			reach(block, solver->dispatch.is_due ? solver->dispatch.state : &unknown);
		any |= block->is_due;
	}
	any |= solver->dispatch.is_due;
	solver->dispatch.is_due = false;
	return any;
}

/* The first of a function's ranges holds its entry, though its cold part may lie lower. */
static void enter(struct solver *solver)
{
	Dwarf_Addr base, from = 0, to;
	struct state state;
	size_t index;

	dwarf_ranges(&solver->function->entry.die, 0, &base, &from, &to);
	index = index_at(solver->function, from);
	if (index == count_of(solver) || solver->block_of[index] == NO_BLOCK)
		return;
	state_init(&state);
	block_at(solver, solver->block_of[index])->is_case = false;
	reach(block_at(solver, solver->block_of[index]), &state);
}

static bool settle(struct solver *solver)
{
	enter(solver);
	for (int i = 0; i < MAX_SWEEPS && solver->function->steps_left; i++) {
		if (!sweep(solver) && !reach_the_rest(solver))
			return true;
	}
	return false;
}

static void clear_block(void *block)
{
	g_free(((struct block *)block)->state);
}

void function_solve(struct function *function, struct flow *flow)
{
	g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	struct solver solver = { function, blocks, .cfi = debug_cfi(function->image) };
	struct state state;

	solver.block_of = g_new0(__u32, count_of(&solver) + 1);
	solver.first_bound = g_new0(__u32, count_of(&solver) + 1);
	g_array_set_clear_func(blocks, clear_block);
	find_blocks(&solver);
	if (index_bindings(&solver) && settle(&solver)) {
		function->flow = flow;
		for (guint i = 0; i < blocks->len; i++)
			run_block(&solver, block_at(&solver, i), &state);
	}
	clear_block(&solver.dispatch);
	g_free(solver.bound);
	g_free(solver.first_bound);
	g_free(solver.block_of);
}
