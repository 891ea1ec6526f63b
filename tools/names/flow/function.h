/* SPDX-License-Identifier: GPL-2.0 */
/* One function while it is analysed. This is private to flow/. */
#ifndef ADDRTRACE_FUNCTION_H
#define ADDRTRACE_FUNCTION_H

#include "names/flow/flow.h"
#include "names/flow/instruction.h"
#include "names/flow/value.h"

#define MAX_SPILLS 32

/* What holds before an instruction. */
struct state {
	struct value registers[REGISTERS];
	size_t nr_spills;
	struct spill {
		__s64 offset; /* in the frame */
		struct value value;
		bool before_call; /* a call has come since */
	} spills[MAX_SPILLS];
};

/* The DWARF says that a register points @offset bytes into a @type. */
struct binding {
	__u32 from; /* these are indexes of instructions */
	__u32 to;
	struct type *type;
	__s64 offset;
	__u8 reg;
	bool is_location; /* of a variable, which may merely equal what is there */
};

/* It says that a variable, or a piece of it, is in memory at a register plus @offset. */
struct local {
	__u32 from;
	__u32 to;
	Dwarf_Die die;
	struct type *type;
	__s64 offset;
	struct span piece; /* in the variable */
	__u8 reg; /* NO_REGISTER for the frame's address */
	bool indirect; /* what is there is the variable's address */
	bool lasting; /* it is there throughout its scope */
};

struct function {
	struct flows *flows;
	struct image *image;
	struct entry entry;
	GArray *ranges; /* struct span, in order */
	GArray *instructions; /* in order of address, without those that do nothing */
	GArray *bindings; /* smaller types first */
	GArray *locals;
	GHashTable *callees; /* DIEs, by return address */
	struct flow *flow; /* the result, once the states are final */
	__u64 steps_left; /* for work that grows with the product of two of the above */
};

struct flow {
	GArray *meanings; /* of struct placed_meaning, in order */
	GArray *hints; /* of struct placed_hint */
};

struct placed_meaning {
	struct span span;
	struct meaning meaning;
};

struct placed_hint {
	struct span call;
	struct hint hint;
};

static inline const struct instruction *instruction_at(const struct function *function,
						       size_t index)
{
	return &g_array_index(function->instructions, struct instruction, index);
}

/* Of the first instruction that ends after @address. */
static inline size_t index_at(const struct function *function, __u64 address)
{
	return span_search(function->instructions, sizeof(struct instruction), address);
}

static inline bool function_holds(const struct function *function, __u64 address)
{
	return span_find(function->ranges, sizeof(struct span), address);
}

static inline bool function_spend(struct function *function, __u64 steps)
{
	function->steps_left -= MIN(steps, function->steps_left);
	return function->steps_left;
}

/* cases.c: marks the instructions that the function's jump tables lead to. Returns whether any. */
bool function_find_cases(struct function *function, bool *is_case);

/* variables.c: reads the bindings, the locals and the callees. */
void function_read_variables(struct function *function);

/* solve.c: finds the state before each instruction, and from that fills in @flow. */
void function_solve(struct function *function, struct flow *flow);

/* step.c */
void state_init(struct state *state);
/* Returns whether @state has changed. */
bool state_join(struct state *state, const struct state *other);
void state_bind(struct function *function, struct state *state, const struct binding *binding);
void state_step(struct function *function, struct state *state, size_t index);
/* Leaves @meaning alone if the instruction accesses nothing that is known. */
void state_meaning(struct function *function, const struct state *state, size_t index,
		   struct meaning *meaning);

/* target.c */

/* What lies at an address. */
struct target {
	struct value value; /* normalized, if it has a type */
	struct leaf leaf; /* its type is NULL if it is not known */
	const struct local *local;
	struct entry *variable; /* a static or thread-local one */
	bool indirect; /* a pointer to the local's type */
};

struct target target_of(struct function *function, const struct state *state, size_t index,
			struct value address);
/* What a pointer that lies there is declared to point to, or NULL. */
struct type *target_pointee(struct function *function, const struct target *target);
bool callee_of(struct function *function, size_t index, struct entry *callee);

/* relocations.c: what the loader puts at @address, or an unknown value. */
struct value relocated_value(struct flows *flows, struct image *image, __u64 address);
/* The result of __tls_get_addr() for an argument at @address, or an unknown value. */
struct value tls_argument(struct flows *flows, struct image *image, __u64 address);
/* The first values of thread-local variables. An executable's copy ends at the thread pointer. */
struct span tls_template(const struct image *image);

#endif
